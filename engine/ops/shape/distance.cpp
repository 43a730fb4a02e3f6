#include "engine/ops/shape/distance.hpp"

#include "engine/ops/bitmap/packed.hpp"
#include "engine/ops/particles/rows.hpp"

namespace wavelens {

Buffer squared_distances(StepContext& context, const DeviceBitmap& bitmap, bool edge_is_background) {
    Device& device = context.device;
    if (!edge_is_background && count_values(device, bitmap).front() == 0) {
        context.note("There is no background, so distances are to the picture's edge");
        edge_is_background = true;
    }
    const auto [width, height] = bitmap.size();
    const int words = bitmap.layout.words_per_row();
    const int strip_bytes = device.gpu_shape() ? 1 : 64;
    const Buffer heights = device.allocate(bitmap.layout.word_count() * 32 * sizeof(std::uint16_t));
    device.launch({"shape/distance.cl", "column_distances"}, long_tasks(device, divide_up(4 * words, strip_bytes)),
                  3 * heights.bytes(), {heights, bitmap.words, words, height, strip_bytes, int{edge_is_background}});
    Buffer squares = device.allocate(bitmap.size().area() * sizeof(std::uint32_t));
    device.launch({"shape/distance.cl", "row_distances"}, long_tasks(device, height), heights.bytes() + squares.bytes(),
                  {squares, heights, width, height, int{edge_is_background}});
    return squares;
}

namespace {

Frame run_distance(StepContext& context, const Frame& input) {
    const DeviceBitmap& bitmap = require_binary(input);
    const Size size = bitmap.size();
    const Buffer squares = squared_distances(context, bitmap, context.step.text("edge") == "background");
    const Planes distances = context.device.allocate_planes(size, 1);
    context.device.launch({"shape/distance.cl", "distances_from_squares"}, context.device.cover(size),
                          2 * distances.bytes(), {distances, squares, size.width, size.height});
    return float_image(distances, context.calibration);
}

Plan plan_distance(const Step& /*step*/, const Layout& input) {
    Plan plan = packed_plan(input, std::nullopt, {.planes = 2});
    plan.output = input.as_map();
    return plan;
}

Operation declare_distance() {
    return {
        .name = "distance",
        .title = "Distance map",
        .group = MenuGroup::Shape,
        .help = "A float image of each pixel's exact Euclidean distance to the nearest background pixel, in pixels.",
        .parameters = {{.name = "edge",
                        .type = ParameterType::Choice,
                        .help = "Whether what lies beyond the picture's edge counts as background.",
                        .default_text = "ignore",
                        .choices = {"ignore", "background"}}},
        .plan = plan_distance,
        .run = run_distance};
}

const Registered<Operation> kDistance(declare_distance);

}  // namespace
}  // namespace wavelens
