// Morphology and labelling on a 33-megapixel page, with the data on the device.

#include <opencv2/imgproc.hpp>
#ifdef WAVELENS_HAVE_LEPTONICA
#include <allheaders.h>
#endif

#include "engine/ops/particles/measure.hpp"
#include "tests/bench/benchmark.hpp"
#include "tests/support/bitmaps.hpp"
#include "tests/support/files.hpp"
#include "tests/support/mazes.hpp"

namespace wavelens {
namespace {

constexpr Size kShapePage{5056, 6600};

#ifdef WAVELENS_HAVE_LEPTONICA
using OwnedPix = std::shared_ptr<PIX>;

OwnedPix own_pix(PIX* pix) {
    if (pix == nullptr) throw Error("Leptonica failed");
    return {pix, [](PIX* done) { pixDestroy(&done); }};
}

Bitmap tiled_from(const OwnedPix& pix, Size size) {
    const Size tile{pixGetWidth(pix.get()), pixGetHeight(pix.get())};
    const l_uint32* words = pixGetData(pix.get());
    const int pitch = pixGetWpl(pix.get());
    return bitmap_of({size},
                     [&](int x, int y) { return GET_DATA_BIT(words + y % tile.height * pitch, x % tile.width); });
}

OwnedPix pix_from(const Bitmap& bitmap) {
    OwnedPix pix = own_pix(pixCreate(bitmap.size().width, bitmap.size().height, 1));
    for (int y = 0; y < bitmap.size().height; ++y) {
        for (int x = 0; x < bitmap.size().width; ++x) pixSetPixel(pix.get(), x, y, bitmap.pixel(x, y));
    }
    return pix;
}
#endif

/// Lines of text beside a halftone.
Bitmap generated_magazine_page() {
    cv::Mat_<uchar> page(kShapePage.height, kShapePage.width, uchar{0});
    for (int y = 60; y < page.rows; y += 48) {
        for (int x = 0; x < page.cols; x += 900) {
            cv::putText(page, "The quick brown fox jumps over the lazy dog.", {x, y}, cv::FONT_HERSHEY_COMPLEX, 1.1, 1,
                        3);
        }
    }
    return bitmap_of({kShapePage}, [&](int x, int y) -> unsigned {
        if (x > page.cols / 2 || y > page.rows / 2) return page(y, x);
        return std::sin(0.9 * x) * std::sin(0.9 * y) > std::sin(x / 200.0) * std::cos(y / 300.0);
    });
}

Bitmap magazine_page() {
#ifdef WAVELENS_HAVE_LEPTONICA
    const std::filesystem::path file = shared_data("periodic/halftone_1bit_magazine_page.png");
    if (std::filesystem::exists(file)) {
        fmt::print("\nThe page is {}, two by two.\n", file.filename().string());
        return tiled_from(own_pix(pixRead(file.c_str())), kShapePage);
    }
#endif
    fmt::print("\nThe page is GENERATED: the real one needs ../shared/data and Leptonica.\n");
    return generated_magazine_page();
}

cv::Mat ink_of(const Bitmap& bitmap) {
    Image grey = bitmap.to_grey();
    return cv::Mat(bitmap.size().height, bitmap.size().width, CV_8U, grey.row<uchar>(0)) == 0;
}

/// Runs the step itself, and keeps nothing from one run to the next.
Contender step_contender(Session& session, const std::string& text, const Frame& input, Frame& output) {
    return {text, [&, step = parse_step(text)] {
                const auto uncached = [](const std::string& /*what*/, const StageContext::Make& make) {
                    return make();
                };
                StepContext context({session.device(), session.fft(), uncached}, step, {}, {});
                output = step.operation().run(context, input);
            }};
}

void race_openings(Session& session) {
    const Bitmap page = magazine_page();
    const Frame input = upload(session.device(), page);
    const cv::Mat ink = ink_of(page);
    for (const int side : {3, 15}) {
        Frame ours;
        cv::Mat opencv;
        const cv::Mat square = cv::Mat::ones(side, side, CV_8U);
        std::vector<Contender> contenders = {
            step_contender(session, fmt::format("open:size={}", side), input, ours),
            {"cv::morphologyEx", [&] { cv::morphologyEx(ink, opencv, cv::MORPH_OPEN, square); }}};
#ifdef WAVELENS_HAVE_LEPTONICA
        const OwnedPix pix = pix_from(page);
        OwnedPix leptonica;
        contenders.push_back({"Leptonica pixOpenBrickDwa",
                              [&] { leptonica = own_pix(pixOpenBrickDwa(nullptr, pix.get(), side, side)); }});
#endif
        race(fmt::format("Opening {0}x{0}, {1}x{2}", side, kShapePage.width, kShapePage.height), contenders);
        if (cv::norm(ink_of(std::get<Bitmap>(download(session.device(), ours))), opencv, cv::NORM_INF) != 0) {
            throw Error("our opening and OpenCV's differ");
        }
#ifdef WAVELENS_HAVE_LEPTONICA
        // Leptonica erodes from the edge.
        const cv::Rect inside(side, side, ink.cols - 2 * side, ink.rows - 2 * side);
        if (cv::norm(ink_of(tiled_from(leptonica, kShapePage))(inside), opencv(inside), cv::NORM_INF) != 0) {
            throw Error("our opening and Leptonica's differ");
        }
#endif
    }
}

void check_same_components(const std::vector<Particle>& ours, const cv::Mat_<int>& stats) {
    std::vector<std::array<int, 5>> first;
    std::vector<std::array<int, 5>> second;
    first.reserve(ours.size());
    for (const Particle& own : ours) first.push_back({own.box.x, own.box.y, own.box.width, own.box.height, own.area});
    for (int row = 1; row < stats.rows; ++row) std::copy_n(stats[row], 5, second.emplace_back().begin());
    std::ranges::sort(first);
    std::ranges::sort(second);
    if (first != second) throw Error("our components and OpenCV's differ");
}

void race_components_of(Session& session, const std::string& name, const Bitmap& bitmap) {
    Device& device = session.device();
    const Frame input = upload(device, bitmap);
    const auto& words = std::get<DeviceBitmap>(input);
    const cv::Mat ink = ink_of(bitmap);
    const auto label = [&] { return label_components(device, words, Connectivity::Eight); };
    std::vector<Particle> ours;
    Frame filled;
    cv::Mat labels;
    cv::Mat stats;
    cv::Mat centroids;
    race(fmt::format("Components with area, box and centroid: {}, {}x{}", name, ink.cols, ink.rows),
         {{"label and locate", [&] { ours = locate_particles(device, label()); }},
          {"cv::connected...WithStats", [&] { cv::connectedComponentsWithStats(ink, labels, stats, centroids, 8); }},
          {"ours, every measurement", [&] { measure_particles(device, words, label(), Connectivity::Eight, nullptr); }},
          step_contender(session, "fill-holes", input, filled)});
    check_same_components(ours, stats);
    fmt::print("  components: {}\n", ours.size());
}

void race_components(Session& session) { race_components_of(session, "page", magazine_page()); }

void race_mazes(Session& session) {
    race_components_of(session, "spiral", spiral_bitmap(kShapePage));
    race_components_of(session, "checkerboard", checkerboard_bitmap(kShapePage));
}

void time_shape_steps(Session& session) {
    const Bitmap page = magazine_page();
    const Frame input = upload(session.device(), page);
    const cv::Mat ink = ink_of(page);
    Frame output;
    cv::Mat opencv;
    race("Exact distance map",
         {step_contender(session, "distance", input, output),
          {"cv::distanceTransform", [&] { cv::distanceTransform(ink, opencv, cv::DIST_L2, cv::DIST_MASK_PRECISE); }}});
    // OpenCV squares coordinates in floats, so it is exact only in the first 4096 rows and columns.
    const cv::Rect exact(0, 0, 4000, 4000);
    Image ours = std::get<Image>(download(session.device(), output));
    if (cv::norm(cv::Mat(ink.size(), CV_32F, ours.row<float>(0))(exact), opencv(exact), cv::NORM_INF) > 1e-3) {
        throw Error("our distance map and OpenCV's differ");
    }

    std::vector<Contender> steps;
    for (const char* step : {"dilate", "dilate:size=101", "dilate:shape=disc,size=15", "dilate:shape=disc,size=101",
                             "outline", "despeckle", "skeleton", "watershed"}) {
        steps.push_back(step_contender(session, step, input, output));
    }
    race("Other steps", steps);
}

const Registered<Benchmark> kOpening([] { return Benchmark{"opening", "beside Leptonica and OpenCV", race_openings}; });
const Registered<Benchmark> kComponents([] {
    return Benchmark{"components", "labelling a page, beside OpenCV", race_components};
});
const Registered<Benchmark> kMazes([] {
    return Benchmark{"mazes", "labelling and filling a spiral and a checkerboard", race_mazes};
});
const Registered<Benchmark> kShapes([] {
    return Benchmark{"shapes", "distance map, skeleton, watershed and others", time_shape_steps};
});

}  // namespace
}  // namespace wavelens
