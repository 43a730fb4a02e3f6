#include "engine/view/image_view.hpp"

#include <algorithm>
#include <cmath>

#include "engine/view/colouring.hpp"

namespace wavelens {
namespace {

constexpr double kMostAmplification = 64;
/// Lets a grey picture show through the bitmap that was made from it.
constexpr float kOverlayOpacity = 0.55F;

/// A stage made ready to be looked at.
struct TonePyramids {
    Pyramid planes;
    std::optional<Pyramid> alpha;
    PixelFormat format;
};

TonePyramids tone_pyramids(Session& session, const Stage& stage) {
    return session.context_of(stage).cached("view: tones", [&] {
        const DeviceImage image = as_image(session.device(), stage.frame);
        TonePyramids pyramids{{image.planes, Reduction::Average}, {}, image.format};
        if (image.format.alpha) pyramids.alpha.emplace(image.alpha, Reduction::Average);
        return pyramids;
    });
}

std::vector<float> samples_of(Session& session, const Stage& stage) {
    return session.context_of(stage).cached("view: samples", [&] {
        const Planes planes = tone_pyramids(session, stage).planes.base();
        return session.device().download<float>(
            resample(session.device(), planes, Reduction::Nearest, sampling_grid(planes.size)).buffer);
    });
}

ToneRange own_range(Session& session, const Stage& stage, bool stretch) {
    const auto* image = std::get_if<DeviceImage>(&stage.frame);
    if (image == nullptr || (image->format.type == SampleType::U8 && !stretch)) return {0, 255};
    return session.context_of(stage).cached(fmt::format("view: range {}", stretch), [&] {
        return tone_range(samples_of(session, stage), image->format, stretch);
    });
}

/// The source's range for as long as it suits the stage, so that a filter does not seem to change the contrast.
ToneRange shown_range(Session& session, const Document& document, const Stage& stage, bool stretch) {
    const ToneRange own = own_range(session, stage, stretch);
    const auto* source = std::get_if<Image>(&document.source.picture());
    const auto* image = std::get_if<DeviceImage>(&stage.frame);
    if (source == nullptr || image == nullptr || source->format() != image->format) return own;
    if (image->format.type == SampleType::U8 && !stretch) return own;
    const ToneRange first = own_range(session, session.evaluate(document, 0), stretch);
    const float span = first.white - first.black;
    const bool suits =
        own.black > first.black - span / 2 && own.white < first.white + span / 2 && own.white - own.black > span / 8;
    return suits || (image->format.type != SampleType::F32 && !stretch) ? first : own;
}

Raster stage_raster(Session& session, const Document& document, const Stage& stage, const ImageRequest& request) {
    Device& device = session.device();
    const ToneRange range = shown_range(session, document, stage, request.stretch);
    const TonePyramids pyramids = tone_pyramids(session, stage);
    return colour_tones(device, request.viewport, pyramids.planes.view(device, request.viewport),
                        pyramids.alpha ? pyramids.alpha->view(device, request.viewport) : Planes(), pyramids.format,
                        range);
}

ImageView plain_view(Session& session, const Document& document, const Stage& stage, const ImageRequest& request,
                     ImageObstacle obstacle = ImageObstacle::None) {
    ImageView view{size_of(stage.frame), metadata_of(stage.frame), stage_raster(session, document, stage, request)};
    view.obstacle = obstacle;
    if (const auto* bitmap = std::get_if<DeviceBitmap>(&stage.frame)) view.foreground = bitmap->foreground;
    return view;
}

ImageView split_view(Session& session, const Document& document, const ImageRequest& request) {
    const Stage result = session.evaluate(document);
    if (size_of(result.frame) != size_of(document.source.picture())) {
        return plain_view(session, document, result, request, ImageObstacle::ShapeDiffers);
    }
    ImageView view = plain_view(session, document, result, request);
    view.second = stage_raster(session, document, session.evaluate(document, 0), request);
    return view;
}

/// The result, where every stage is a bitmap.
Stage last_tone_stage(Session& session, const Document& document) {
    for (int count = document.recipe.size(); count >= 0; --count) {
        Stage stage = session.evaluate(document, count);
        if (std::holds_alternative<DeviceImage>(stage.frame)) return stage;
    }
    return session.evaluate(document);
}

/// A power of two, so that it holds still while a mask is dragged.
double amplification_for(std::vector<float> before, const std::vector<float>& after, float span) {
    for (std::size_t i = 0; i < before.size(); ++i) before[i] = std::abs(before[i] - after[i]);
    const double large = quantile(std::move(before), 0.99);
    if (large < span * 1e-5) return 1;
    return std::clamp(std::exp2(std::floor(std::log2(span / 2 / large))), 1.0, kMostAmplification);
}

ImageView removed_view(Session& session, const Document& document, const ImageRequest& request) {
    const Stage source = session.evaluate(document, 0);
    const Stage result = last_tone_stage(session, document);
    const TonePyramids before = tone_pyramids(session, source);
    const TonePyramids after = tone_pyramids(session, result);
    if (before.planes.base().size != after.planes.base().size || before.format.channels != after.format.channels) {
        return plain_view(session, document, result, request, ImageObstacle::ShapeDiffers);
    }
    const ToneRange range = own_range(session, source, request.stretch);
    const float span = range.white - range.black;
    ImageView view{.size = size_of(source.frame), .metadata = {metadata_of(source.frame).calibration}};
    view.amplification = session.context_of(result).cached(fmt::format("view: amplification {}", span), [&] {
        return amplification_for(samples_of(session, source), samples_of(session, result), span);
    });
    Device& device = session.device();
    const auto reach = static_cast<float>(span / 2 / view.amplification);
    view.picture = colour_tones(device, request.viewport, before.planes.view(device, request.viewport), {},
                                before.format, {-reach, reach}, after.planes.view(device, request.viewport));
    return view;
}

ImageView bitmap_view(Session& session, const Document& document, const ImageRequest& request) {
    const Stage result = session.evaluate(document);
    if (std::holds_alternative<DeviceBitmap>(result.frame)) return plain_view(session, document, result, request);
    Document trial = document;
    trial.recipe.append(parse_step("threshold"));
    ImageView view = plain_view(session, trial, session.evaluate(trial), request);
    view.trial_threshold = true;
    return view;
}

/// The first of the chosen step and the last one that is switched on and ends in a bitmap.
std::optional<int> bitmap_step(Session& session, const Document& document, std::optional<int> chosen) {
    int last = document.recipe.size() - 1;
    while (last >= 0 && !document.recipe[last].enabled) --last;
    for (const int index : {chosen.value_or(last), last}) {
        if (index < 0 || index > last || !document.recipe[index].enabled) continue;
        if (document.recipe[index].operation().multiply_gain != nullptr) continue;
        if (std::holds_alternative<DeviceBitmap>(session.evaluate(document, index + 1).frame)) return index;
    }
    return std::nullopt;
}

Pyramid change_map(Device& device, const DeviceBitmap* before, const DeviceBitmap& after) {
    const Size size = after.size();
    const Planes changes = device.allocate_planes(size, 1);
    device.launch({"view/colour.cl", "bitmap_changes"}, device.cover(size), changes.bytes() + 2 * after.words.bytes(),
                  {changes, before != nullptr ? before->words : Buffer(), after.words, size.width, size.height,
                   before != nullptr ? before->layout.depth : 1, after.layout.depth});
    // Peaks keep a lost full stop in sight on a whole page.
    return {changes, before != nullptr ? Reduction::Peak : Reduction::Average};
}

ImageView changes_view(Session& session, const Document& document, const ImageRequest& request) {
    const std::optional<int> step = bitmap_step(session, document, request.step);
    if (!step) return plain_view(session, document, session.evaluate(document), request, ImageObstacle::NoBitmapStep);
    const Stage input = session.evaluate(document, *step);
    const Stage output = session.evaluate(document, *step + 1);
    if (size_of(input.frame) != size_of(output.frame)) {
        return plain_view(session, document, output, request, ImageObstacle::ShapeDiffers);
    }
    const auto* before = std::get_if<DeviceBitmap>(&input.frame);
    const auto& after = std::get<DeviceBitmap>(output.frame);
    ImageView view = plain_view(session, document, before != nullptr ? output : input, request);
    view.step = step;
    view.foreground = after.foreground;
    Colour added = kAddedColour;
    if (before == nullptr) added.alpha = kOverlayOpacity;
    const Pyramid changes =
        session.context_of(output).cached("view: changes", [&] { return change_map(session.device(), before, after); });
    view.second = render_tint(session.device(), changes, view.size, request.viewport, added, kRemovedColour);
    return view;
}

}  // namespace

ImageView render_image(Session& session, const Document& document, const ImageRequest& request) {
    const Device::StepLabel label(session.device(), "image view");
    switch (request.mode) {
        case ImageMode::Original: return plain_view(session, document, session.evaluate(document, 0), request);
        case ImageMode::Split: return split_view(session, document, request);
        case ImageMode::Removed: return removed_view(session, document, request);
        case ImageMode::Bitmap: return bitmap_view(session, document, request);
        case ImageMode::Changes: return changes_view(session, document, request);
        case ImageMode::Result: break;
    }
    return plain_view(session, document, session.evaluate(document), request);
}

}  // namespace wavelens
