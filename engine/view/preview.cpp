#include "engine/view/preview.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "engine/ops/fourier/filtering.hpp"
#include "engine/ops/restore/descreen.hpp"
#include "engine/ops/threshold/background.hpp"
#include "engine/ops/threshold/threshold.hpp"
#include "engine/pipeline/stand_in.hpp"
#include "engine/view/coarse_filter.hpp"
#include "engine/view/preview_window.hpp"
#include "engine/view/tone_pyramids.hpp"

namespace wavelens {
namespace {

constexpr std::size_t kLeastSaving = 4;

/// What a step needs of the picture, from least to most.
enum class Reach { Neighbours, Outline, EveryPixel };

Reach reach_of(const Step& step) {
    const Operation& operation = step.operation();
    const auto names_operand = [&](const Parameter& parameter) {
        return parameter.type == ParameterType::Operand && step.is_set(parameter.name) && step.applies(parameter);
    };
    if (operation.runs_code || std::ranges::any_of(operation.parameters, names_operand)) return Reach::EveryPixel;
    if (operation.name == "segment") return Reach::EveryPixel;
    // What counts as ink depends on the whole page's strokes, grain and margins.
    if (operation.name == "threshold" && step.text("method") == "document") return Reach::EveryPixel;
    if (operation.family == Family::Geometry || operation.name == "window") return Reach::Outline;
    return operation.family == Family::Fourier && operation.name != "deconvolve" ? Reach::EveryPixel
                                                                                 : Reach::Neighbours;
}

Step held_to(Step threshold, const ThresholdChoice& choice, bool sees_everything) {
    if (threshold.text("foreground") == "auto")
        threshold.set_text("foreground", choice.foreground == Foreground::Dark ? "dark" : "light");
    const bool given =
        threshold.text("method") == "fixed" || (threshold.text("method") == "auto" && threshold.is_set("level"));
    if (has_one_level(threshold) && !given && choice.level && !sees_everything) {
        threshold.set_text("method", "fixed");
        threshold.set("level", *choice.level);
    }
    return threshold;
}

enum class Cells {
    Averaged,
    /// Values of the luminance, on a sampled_window().
    Sampled,
    /// The same on any other window.
    Picked,
};

/// Runs steps on a window of one stage.
class WindowRun {
public:
    WindowRun(Session& session, const Document& document, Stage input, const Viewport& window, Cells cells)
        : session_(session),
          device_(session.device()),
          document_(document),
          stored_(std::move(input)),
          input_(stand_in(session, stored_, AlphaForm::FilledIn)),
          image_(tone_pyramids(session, input_).image),
          window_(window),
          cells_(cells) {}

    Frame input() { return frame_of(seen("input", image_.planes)); }

    /// The first steps, which have the stage itself to work from.
    Frame run_first(StepSpan span) {
        const Step& step = document_.recipe[span.first];
        if (step.operation().is_filter()) return frame_of(filter_input(span));
        if (step.operation().name == "descreen" && (step.number("strength") <= 1 || reduced()))
            return frame_of(blend_input(span.first));
        return run_next(span, input());
    }

    Frame run_next(StepSpan span, const Frame& frame) {
        const Step& step = document_.recipe[span.first];
        if (step.operation().is_filter()) {
            const DeviceImage image = as_image(device_, frame);
            const Gain gain = gain_for_window(session_, document_, span, {image.size(), {}, window_.step});
            return image.with(session_.fft().filter(image.planes, gain, image.size()));
        }
        // A reduced picture has none of the patterns left that the step would find.
        if (step.operation().name == "descreen" && reduced()) return frame;
        Document scaled = document_;
        scaled.recipe[span.first] = step_for_window(step, image_.metadata.calibration, window_);
        if (step.operation().name == "flatten" && step.text("background") == "auto")
            scaled.recipe[span.first].set_text("background", has_dark_details() ? "light" : "dark");
        return session_.run_afresh(scaled, span, frame).frame;
    }

private:
    bool reduced() const { return window_.step != Point{1, 1}; }

    /// Judged from the whole picture, of which the window may hold an unusual part.
    bool has_dark_details() {
        return session_.context_of(input_).cached("preview: dark details", [&] {
            const Frame look = stand_in(session_, stored_, AlphaForm::AsItLooks).frame;
            return tone_of_details(device_, luminance(device_, as_image(device_, look))) == Foreground::Dark;
        });
    }

    /// Keeps one value under each name, so that those of earlier drags do not pile up.
    template <typename Maker>
    auto for_this_window(const std::string& name, const Maker& make) {
        using Latest = std::optional<std::pair<Viewport, decltype(make())>>;
        const auto latest = session_.context_of(input_).cached(
            fmt::format("preview: {} {}", name, static_cast<int>(cells_)), [] { return std::make_shared<Latest>(); });
        if (!*latest || (*latest)->first != window_) {
            latest->reset();
            latest->emplace(window_, make());
        }
        return (*latest)->second;
    }

    /// `planes` are on the window.
    Frame frame_of(const Planes& planes) {
        DeviceImage image = image_.with(planes);
        image.format.channels = planes.count;
        if (const std::optional<Pyramid> alpha = tone_pyramids(session_, stored_).alpha) {
            image.format.alpha = true;
            image.alpha = for_this_window("alpha", [&] {
                return cells_ == Cells::Averaged ? alpha->view(device_, window_) : grey_samples(alpha->base(), window_);
            });
        }
        return image;
    }

    Planes grey_samples(const Planes& planes, const Viewport& grid) const {
        return luminance(device_, image_.with(resample(device_, planes, Reduction::Nearest, grid)));
    }

    /// `planes` are at the stage's size.
    Planes seen(const std::string& name, const Planes& planes) {
        return for_this_window(name, [&] {
            if (cells_ != Cells::Averaged) return grey_samples(planes, window_);
            const bool own = planes.buffer.handle() == image_.planes.buffer.handle();
            return (own ? tone_pyramids(session_, input_).planes : Pyramid(planes, Reduction::Average))
                .view(device_, window_);
        });
    }

    Planes filter_input(StepSpan masks) {
        Fft& fft = session_.fft();
        if (cells_ != Cells::Sampled || !reduced()) {
            const Spectrum spectrum =
                for_this_window("spectrum", [&] { return fft.forward(seen("input", image_.planes)); });
            const Gain gain = gain_for_window(session_, document_, masks, window_);
            return fft.inverse(spectrum, &gain, window_.size);
        }
        // Samples of the input would have a screen at some other frequency, where its notch would miss it.
        const Viewport pixels = pixels_under(window_);
        const SampledFilter filter = for_this_window("sampled filter", [&] {
            Planes grey = luminance(device_, image_);
            if (pixels != Viewport{grey.size}) grey = resample(device_, grey, Reduction::Nearest, pixels);
            return SampledFilter(device_, fft.forward(grey), window_.size);
        });
        // It is taken out while in use, so that an interrupted move leaves nothing behind that is not 1.
        const auto unit = for_this_window("unit gain", [] { return std::make_shared<Gain>(); });
        const Gain gain = unit->buffer ? std::exchange(*unit, {}) : unit_gain(device_, pixels.size);
        multiply_by_masks(session_, document_, masks, gain);
        Planes samples = filter.apply(device_, fft, gain);
        *unit = gain;
        return samples;
    }

    Planes blend_input(int index) {
        const Step& step = document_.recipe[index];
        StepContext context(session_.context_of(input_), step, image_.metadata.calibration, {});
        const Planes restored = seen(descreen_choice(step), fully_descreened(context, image_));
        return blend_descreened(device_, step_for_window(step, context.calibration, window_), restored,
                                seen("input", image_.planes), window_.step.x);
    }

    Session& session_;
    Device& device_;
    const Document& document_;
    Stage stored_;
    /// Without hidden colour, which a reduction would mix into the visible. frame_of() puts alpha back.
    Stage input_;
    DeviceImage image_;
    Viewport window_;
    Cells cells_;
};

}  // namespace

std::optional<ThresholdChoice> threshold_choice(const Stage& stage) {
    for (const auto& [index, report] : stage.reports) {
        if (const auto* finding = std::any_cast<ThresholdFinding>(&report.finding))
            return ThresholdChoice{finding->level, finding->foreground};
    }
    return std::nullopt;
}

int first_bitmap_step(const Recipe& recipe, int from) {
    for (int index = from; index < recipe.size(); ++index) {
        const Operation& operation = recipe[index].operation();
        if (recipe[index].enabled && operation.family == Family::Threshold && operation.name != "flatten") return index;
    }
    return recipe.size();
}

bool has_one_level(const Step& step) {
    if (step.operation().name != "threshold") return false;
    return !step.applies(step.operation().parameter("window")) && step.text("method") != "document";
}

std::optional<Preview> preview_steps(Session& session, const Document& document, StepSpan span, Size result_size,
                                     const Viewport& viewport, const std::optional<ThresholdChoice>& threshold) {
    std::vector<StepSpan> runs;
    Reach reach = Reach::Neighbours;
    for (int index = span.first; index < span.last; ++index) {
        const Step& step = document.recipe[index];
        if (!step.enabled) continue;
        reach = std::max(reach, reach_of(step));
        if (runs.empty() || index >= runs.back().last) runs.push_back(filter_run_around(document.recipe, index));
    }
    if (runs.empty() || reach == Reach::EveryPixel) return std::nullopt;
    // The run may have begun before the edited step.
    for (int index = runs.front().first; index < span.first; ++index) {
        if (document.recipe[index].operation().runs_code) return std::nullopt;
    }

    const Stage input = session.evaluate(document, runs.front().first);
    if (is_paged(input.frame)) return std::nullopt;
    const Size size = size_of(input.frame);
    const Step& first = document.recipe[runs.front().first];
    // Steps on packed bits are quick as they are, and mean little on a few of them.
    const auto* image = std::get_if<DeviceImage>(&input.frame);
    if (image == nullptr && !first.operation().is_filter()) return std::nullopt;
    const int cut = first_bitmap_step(document.recipe, span.first);
    const bool sampled = cut < span.last;
    const Viewport window = reach == Reach::Outline ? whole_window(size)
                            : sampled               ? sampled_window(viewport, size)
                                                    : averaged_window(viewport);
    if (size.area() < kLeastSaving * window.size.area()) return std::nullopt;
    StageContext context = session.context_of(input);
    if (image != nullptr && (image->format.complex || finite_planes(context, *image).replaced > 0)) return std::nullopt;

    Document held = document;
    if (threshold && sampled && document.recipe[cut].operation().name == "threshold") {
        const bool sees_everything =
            double(window.size.area()) * window.step.x * window.step.y >= 0.99 * double(size.area());
        held.recipe[cut] = held_to(document.recipe[cut], *threshold, sees_everything);
    }

    const Cells cells = !sampled ? Cells::Averaged : reach == Reach::Outline ? Cells::Picked : Cells::Sampled;
    WindowRun run(session, held, input, window, cells);
    Preview preview{input, run.input(), run.run_first(runs.front()), window};
    for (std::size_t i = 1; i < runs.size(); ++i) {
        preview.before = preview.after;
        preview.after = run.run_next(runs[i], preview.before);
    }
    preview.in_place = reach == Reach::Neighbours;
    if (!preview.in_place) preview.window = Viewport::covering(result_size, size_of(preview.after));
    return preview;
}

}  // namespace wavelens
