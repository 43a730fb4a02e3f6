#include "engine/pipeline/preview/cell_run.hpp"

#include <memory>
#include <utility>

#include "engine/ops/preview_context.hpp"
#include "engine/pipeline/preview/coarse_filter.hpp"
#include "engine/pipeline/preview/grid.hpp"
#include "engine/pipeline/preview/tone_pyramids.hpp"
#include "engine/pipeline/stand_in.hpp"

namespace wavelens {

CellRun::CellRun(Session& session, const Document& document, const Preview& preview, Stage exact)
    : session_(session),
      device_(session.device()),
      document_(document),
      preview_(preview),
      stored_(std::move(exact)),
      input_(stand_in(session, stored_, AlphaForm::FilledIn)),
      image_(tone_pyramids(session, input_).image) {}

/// Keeps one value under each name, so that those of earlier drags do not pile up.
template <typename Maker>
auto CellRun::for_this_grid(const std::string& name, const Maker& make) {
    using Latest = std::optional<std::pair<Viewport, decltype(make())>>;
    const auto latest =
        session_.context_of(input_).cached(fmt::format("preview: {} {}", name, static_cast<int>(preview_.sampling)),
                                           [] { return std::make_shared<Latest>(); });
    if (!*latest || (*latest)->first != preview_.grid) {
        latest->reset();
        latest->emplace(preview_.grid, make());
    }
    return (*latest)->second;
}

/// `planes` are on the grid.
DevicePicture CellRun::picture_of(const Planes& planes) {
    DeviceImage image = image_.with(planes);
    image.format.channels = planes.count;
    if (const std::optional<Pyramid> alpha = tone_pyramids(session_, stored_).alpha) {
        image.format.alpha = true;
        image.alpha = for_this_grid("alpha", [&] {
            return preview_.sampling == Sampling::Averaged ? alpha->view(device_, preview_.grid)
                                                           : grey_samples(alpha->base(), preview_.grid);
        });
    }
    return image;
}

Planes CellRun::grey_samples(const Planes& planes, const Viewport& grid) const {
    return luminance(device_, image_.with(resample(device_, planes, Reduction::Nearest, grid)));
}

/// `planes` are at the stage's size.
Planes CellRun::cells_of(const Planes& planes) {
    if (preview_.sampling != Sampling::Averaged) return grey_samples(planes, preview_.grid);
    const bool own = planes.buffer.handle() == image_.planes.buffer.handle();
    return (own ? tone_pyramids(session_, input_).planes : Pyramid(planes, Reduction::Average))
        .view(device_, preview_.grid);
}

Planes CellRun::input_cells() {
    return for_this_grid("input", [&] { return cells_of(image_.planes); });
}

Planes CellRun::filter_input(StepSpan masks) {
    Fft& fft = session_.fft();
    if (preview_.sampling != Sampling::Sampled || preview_.grid.step == Point{1, 1}) {
        const Spectrum spectrum = for_this_grid("spectrum", [&] { return fft.forward(input_cells()); });
        const Gain gain = gain_for_grid(session_, document_, masks, preview_.grid);
        return fft.inverse(spectrum, &gain, preview_.grid.size);
    }
    // Samples of the input would have a screen at some other frequency, where its notch would miss it.
    const Viewport pixels = pixels_under(preview_.grid);
    const SampledFilter filter = for_this_grid("sampled filter", [&] {
        Planes grey = luminance(device_, image_);
        if (pixels != Viewport{grey.size}) grey = resample(device_, grey, Reduction::Nearest, pixels);
        return SampledFilter(device_, fft.forward(grey), preview_.grid.size);
    });
    // It is taken out while in use, so that an interrupted move leaves nothing behind that is not 1.
    const auto unit = for_this_grid("unit gain", [] { return std::make_shared<Gain>(); });
    const Gain gain = unit->buffer ? std::exchange(*unit, {}) : unit_gain(device_, pixels.size);
    Planes samples = filter.apply(device_, fft, gain, multiply_by_masks(session_, document_, masks, gain));
    *unit = gain;
    return samples;
}

DevicePicture CellRun::filter_cells(StepSpan masks, const Stage& cells) {
    const DeviceImage image = as_image(device_, cells.picture);
    const Gain gain = gain_for_grid(session_, document_, masks, {image.size(), {}, cells.cells->grid.step});
    return image.with(session_.fft().filter(image.planes, gain, image.size()));
}

DevicePicture CellRun::run_step(int index, const Step& step, const Stage& cells,
                                const std::function<Stage(const Document&)>& run) {
    const auto& [layout, grid] = *cells.cells;
    const auto scaled = [&](const Step& given) {
        return step_for_grid(given, cells.cells->layout.calibration, cells.cells->grid);
    };
    const auto run_scaled = [&](const Step& given) {
        Document changed = document_;
        changed.recipe[index] = scaled(given);
        return run(changed).picture;
    };
    if (step.operation().preview == nullptr) return run_scaled(step);

    // The share of the picture from which a grid has the same statistics as all of it.
    constexpr double kNearlyAll = 0.99;
    const Stage whole = stand_in(session_, stored_, plan_of(step).alpha);
    const auto exact = preview_.exact.find(index);
    PreviewContext context{.whole = StepContext(session_.context_of(whole), step, layout.calibration),
                           .picture = whole.picture,
                           .is_first = index == preview_.steps.first,
                           .cell = grid.step,
                           .area = area_under(preview_.grid, size_of(whole.picture), 0),
                           .covers_picture = double(grid.size.area()) * grid.step.x * grid.step.y >=
                                             kNearlyAll * double(layout.size.area()),
                           .exact = exact != preview_.exact.end() ? exact->second.results : Results(),
                           .scaled = scaled,
                           .run = run_scaled,
                           .cells_of = [&](const std::string& name, const std::function<Planes()>& planes) {
                               return for_this_grid("made " + name, [&] { return cells_of(planes()); });
                           }};
    return step.operation().preview(context, cells.picture);
}

Stage CellRun::input() {
    return {.picture = picture_of(input_cells()), .cells = Stage::Cells{layout_of(stored_.picture), preview_.grid}};
}

Stage CellRun::run(StepSpan span, const Stage& cells, const std::function<Stage(const Document&)>& run) {
    const bool is_first = span.first == preview_.steps.first;
    // Cells are too few to measure a skew on, unless that is what is being changed.
    const Step& step =
        is_first ? document_.recipe[span.first] : settled_step(document_.recipe.steps(), span.first, preview_.exact);
    const Plan plan = plan_of(step, cells.cells->layout);
    if (!step.enabled || plan.only_measures) return cells;
    const DevicePicture picture = !step.operation().is_filter() ? run_step(span.first, step, cells, run)
                                  : is_first                    ? picture_of(filter_input(span))
                                                                : filter_cells(span, cells);
    const Viewport grid =
        plan.placement.moves_pixels() ? Viewport::covering(plan.output.size, size_of(picture)) : cells.cells->grid;
    return {.picture = picture, .cells = Stage::Cells{plan.output, grid}};
}

}  // namespace wavelens
