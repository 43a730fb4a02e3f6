#include <algorithm>
#include <array>
#include <cmath>

#include "engine/ops/context.hpp"
#include "engine/ops/threshold/background.hpp"
#include "engine/ops/threshold/window.hpp"
#include "engine/ops/transparency.hpp"

namespace wavelens {
namespace {

constexpr const char* kDeskewKernels = "geometry/deskew.cl";

DeviceBitmap ink_of(Device& device, const Frame& frame) {
    if (const auto* bitmap = std::get_if<DeviceBitmap>(&frame); bitmap != nullptr && bitmap->layout.depth == 1) {
        return *bitmap;
    }
    const DeviceImage image = as_it_looks(device, as_image(device, frame));
    const Planes grey = luminance(device, image);
    DeviceBitmap ink = allocate_bitmap_for(device, image, 1, tone_of_details(device, grey));
    const int window = std::max(25, static_cast<int>(std::sqrt(grey.size.area()) / 100));
    threshold_wolf(device, ink, grey, {window, window}, 0.3);
    return ink;
}

/// Postl's method: along the true slope, the ink in one line of pixels differs most from that in the next.
class SkewSearch {
public:
    /// `aspect` is a pixel's height over its width.
    SkewSearch(Device& device, const DeviceBitmap& ink, double aspect)
        : device_(device),
          height_(ink.size().height),
          strips_(divide_up(ink.size().width, 16)),
          aspect_(aspect),
          counts_(device.allocate(round_up<std::size_t>(std::size_t(strips_) * height_, 4))) {
        device.launch(depth_kernel(kDeskewKernels, "count_strips", ink.layout), device.cover({height_, strips_}),
                      ink.words.bytes() + counts_.bytes(), {counts_, ink.words, ink.size().width, height_});
    }

    /// In degrees anticlockwise. None where no angle stands out.
    std::optional<double> find(double limit) const {
        constexpr double kCoarseStep = 0.1;
        constexpr double kFineStep = 0.01;
        // Looking past a tight limit shows what an ordinary score is.
        const int coarse_reach = static_cast<int>(std::ceil(std::max(limit, 10.0) / kCoarseStep));
        const std::vector<double> coarse = scores(0, kCoarseStep, coarse_reach);
        const auto best = std::ranges::max_element(coarse);
        const double rough = static_cast<double>(best - coarse.begin() - coarse_reach) * kCoarseStep;
        std::vector<double> sorted = coarse;
        std::ranges::sort(sorted);
        if (*best <= 1.6 * sorted[sorted.size() / 2] || std::abs(rough) > limit + kCoarseStep / 2) return std::nullopt;

        // Lines move by whole pixels, so the peak is ragged or flat: take the middle of its top.
        constexpr int kFineReach = 40;
        const std::vector<double> fine = scores(rough, kFineStep, kFineReach);
        const auto [least, most] = std::ranges::minmax(fine);
        double weights = 0;
        double moment = 0;
        for (int trial = -kFineReach; trial <= kFineReach; ++trial) {
            const double weight = std::max(0.0, fine[trial + kFineReach] - (least + 0.6 * (most - least)));
            weights += weight;
            moment += weight * trial;
        }
        return rough + (weights > 0 ? std::round(moment / weights) * kFineStep : 0);
    }

private:
    /// For the angles from `reach` steps below `middle` to as many above.
    std::vector<double> scores(double middle, double step, int reach) const {
        std::vector<float> slopes;
        for (int trial = -reach; trial <= reach; ++trial) {
            slopes.push_back(static_cast<float>(std::tan(to_radians(middle + trial * step)) / aspect_));
        }
        const int trials = 2 * reach + 1;
        const int stride = round_up(height_, 16);
        const Buffer sums = device_.allocate(sizeof(std::int32_t) * stride * trials);
        device_.launch(depth_kernel(kDeskewKernels, "sum_along_slopes", {}), device_.cover({stride / 16, trials}),
                       counts_.bytes() * trials, {sums, counts_, device_.upload(slopes), strips_, height_, trials});
        const std::vector<std::int32_t> lines = device_.download<std::int32_t>(sums);
        std::vector<double> found(trials);
        for (int trial = 0; trial < trials; ++trial) {
            const std::int32_t* line = lines.data() + std::size_t(trial) * stride;
            for (int y = 1; y < height_; ++y) found[trial] += std::pow(line[y] - line[y - 1], 2);
        }
        return found;
    }

    Device& device_;
    int height_;
    int strips_;
    double aspect_;
    Buffer counts_;
};

using TurnMatrix = std::array<float, 4>;

Planes resampled(Device& device, const Planes& planes, const TurnMatrix& turn) {
    if (planes.count == 0) return planes;
    const Size size = planes.size;
    Planes result = device.allocate_planes(size, planes.count);
    device.launch(depth_kernel(kDeskewKernels, "turn_planes", {}), device.cover(size, planes.count), 2 * planes.bytes(),
                  {result, planes, size.width, size.height, turn});
    return result;
}

Frame levelled(Device& device, const Frame& frame, double skew, double aspect) {
    const double cosine = std::cos(to_radians(skew));
    const double sine = std::sin(to_radians(skew));
    const TurnMatrix turn = {float(cosine), float(sine * aspect), float(-sine / aspect), float(cosine)};
    if (const auto* image = std::get_if<DeviceImage>(&frame)) {
        DeviceImage result = image->with(resampled(device, filled_in(device, *image).planes, turn));
        result.alpha = resampled(device, image->alpha, turn);
        return result;
    }
    const auto& bitmap = std::get<DeviceBitmap>(frame);
    DeviceBitmap result = allocate_like(device, bitmap);
    device.launch(depth_kernel(kDeskewKernels, "turn_words", bitmap.layout), cover_words(device, bitmap.layout),
                  2 * bitmap.words.bytes(),
                  {result.words, bitmap.words, bitmap.size().width, bitmap.size().height, turn});
    return result;
}

Frame run_deskew(StepContext& context, const Frame& input) {
    Device& device = context.device;
    const std::optional<PerAxis> pixel = context.calibration.metres_per_pixel();
    const double aspect = pixel ? std::clamp(pixel->y / pixel->x, 0.01, 100.0) : 1;
    const double limit = context.step.number("max-angle");
    const std::optional<double> skew = context.step.is_set("angle")
                                           ? context.step.number("angle")
                                           : SkewSearch(device, ink_of(device, input), aspect).find(limit);
    if (!skew) {
        context.note(fmt::format("No lines were found within {}° of level, so the picture is unchanged", limit));
        return input;
    }
    // Resampling would blur the page for a turn that moves nothing by half a pixel.
    const Size size = size_of(input);
    if (to_radians(std::abs(*skew)) * std::max(size.width, size.height) < 1) {
        context.note("The page is level, so it is unchanged");
        return input;
    }
    context.note(fmt::format("Turned {:.2f}° {}", std::abs(*skew), *skew > 0 ? "clockwise" : "anticlockwise"));
    return levelled(device, input, *skew, aspect);
}

Operation declare_deskew() {
    return {.name = "deskew",
            .title = "Deskew",
            .family = Family::Geometry,
            .help =
                "Turns a page about its centre so that its lines are level. The size stays the same. Edges stay "
                "smoother when this comes before threshold.",
            .parameters = {{.name = "angle",
                            .help = "How far anticlockwise the lines lie. Without it, that is measured.",
                            .unit = "°",
                            .minimum = -45,
                            .maximum = 45},
                           {.name = "max-angle",
                            .help = "The largest skew to correct when it is measured.",
                            .default_text = "10",
                            .unit = "°",
                            .minimum = 0.1,
                            .maximum = 45}},
            .run = run_deskew,
            .footprint = Footprint{.planes_per_channel = 1, .result = Footprint::Result::LikeInput}};
}

const Registered<Operation> kDeskew(declare_deskew);

}  // namespace
}  // namespace wavelens
