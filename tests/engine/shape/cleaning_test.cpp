#include <opencv2/imgproc.hpp>

#include "tests/engine/shape/shape_cases.hpp"

namespace wavelens {
namespace {

/// The components of `mat` for which `wanted(area, touches_edge)` holds.
cv::Mat components_where(const cv::Mat& mat, int connectivity, const std::function<bool(int, bool)>& wanted) {
    cv::Mat_<int> labels;
    cv::Mat_<int> stats;
    cv::Mat centroids;
    cv::connectedComponentsWithStats(mat, labels, stats, centroids, connectivity);
    return mat_of(bitmap_of({{mat.cols, mat.rows}}, [&](int x, int y) {
        const int* own = stats[labels(y, x)];
        const bool touches = own[0] == 0 || own[1] == 0 || own[0] + own[2] == mat.cols || own[1] + own[3] == mat.rows;
        return labels(y, x) != 0 && wanted(own[cv::CC_STAT_AREA], touches);
    }));
}

class Cleaning : public testing::TestWithParam<int> {
protected:
    static std::string step(const std::string& start) { return fmt::format("{}connectivity={}", start, GetParam()); }
};

TEST_P(Cleaning, DespeckleRemovesUpToTheArea) {
    for_each_case([](Device& device, const Bitmap& bitmap) {
        const cv::Mat large = components_where(mat_of(bitmap), GetParam(), [](int area, bool) { return area > 3; });
        EXPECT_TRUE(same_bitmap(shaped(device, bitmap, step("despeckle:max-area=3,")), bitmap_of(large)));
    });
}

TEST_P(Cleaning, ClearBorderRemovesWhatTouchesIt) {
    for_each_case([](Device& device, const Bitmap& bitmap) {
        const cv::Mat inner = components_where(mat_of(bitmap), GetParam(), [](int, bool touches) { return !touches; });
        EXPECT_TRUE(same_bitmap(shaped(device, bitmap, step("clear-border:")), bitmap_of(inner)));
    });
}

TEST_P(Cleaning, FillHolesFillsWhatAFloodFromOutsideMisses) {
    for_each_case([](Device& device, const Bitmap& bitmap) {
        const cv::Mat mat = mat_of(bitmap);
        const int of_background = 12 - GetParam();
        cv::Mat flooded;
        cv::copyMakeBorder(mat, flooded, 1, 1, 1, 1, cv::BORDER_CONSTANT, 0);
        cv::floodFill(flooded, {0, 0}, 2, nullptr, 0, 0, of_background);
        const cv::Mat filled = flooded(cv::Rect(1, 1, mat.cols, mat.rows)) != 2;
        EXPECT_TRUE(same_bitmap(shaped(device, bitmap, step("fill-holes:")), bitmap_of(filled)));

        const cv::Mat pinholes =
            components_where(mat == 0, of_background, [](int area, bool touches) { return area <= 2 && !touches; });
        EXPECT_TRUE(same_bitmap(shaped(device, bitmap, step("fill-holes:max-area=2,")), bitmap_of(mat | pinholes)));
    });
}

INSTANTIATE_TEST_SUITE_P(Connectivity, Cleaning, testing::Values(8, 4));

TEST(FillHoles, TakesAsManyLaunchesOnASpiralAsOnADot) {
    SKIP_IF_SIMULATED();
    const auto launches = [](const Bitmap& bitmap) {
        test_log().clear();
        bitmap_after(bitmap, {"fill-holes"});
        return std::ranges::count(test_log(), LogType::Kernel, &LogRecord::type);
    };
    EXPECT_EQ(launches(spiral_bitmap({1001, 1001})), launches(drawn_bitmap({"...", ".#.", "..."})));
}

}  // namespace
}  // namespace wavelens
