#include <opencv2/imgproc.hpp>

#include "tests/engine/shape/shape_cases.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

/// Compares all four steps with OpenCV, whose default border is ours. It does not reflect the element by itself.
void expect_like_opencv(const std::string& parameters, const cv::Mat& element) {
    SCOPED_TRACE(parameters);
    cv::Mat reflected;
    cv::flip(element, reflected, -1);
    const cv::Point reflected_origin((element.cols - 1) / 2, (element.rows - 1) / 2);
    for_each_case([&](Device& device, const Bitmap& bitmap) {
        // OpenCV's time grows with the element's area.
        if (bitmap.size().area() * element.total() > 20'000'000) return;
        cv::Mat eroded;
        cv::Mat dilated;
        cv::erode(mat_of(bitmap), eroded, element);
        cv::dilate(mat_of(bitmap), dilated, element);
        EXPECT_TRUE(same_bitmap(shaped(device, bitmap, "erode:" + parameters), bitmap_of(eroded)));
        EXPECT_TRUE(same_bitmap(shaped(device, bitmap, "dilate:" + parameters), bitmap_of(dilated)));
        if (simulated() || bitmap.size().width % 32 != 1) return;
        cv::dilate(eroded, eroded, reflected, reflected_origin);
        cv::erode(dilated, dilated, reflected, reflected_origin);
        EXPECT_TRUE(same_bitmap(shaped(device, bitmap, "open:" + parameters), bitmap_of(eroded)));
        EXPECT_TRUE(same_bitmap(shaped(device, bitmap, "close:" + parameters), bitmap_of(dilated)));
    });
}

cv::Mat disc_element(int width, int height) {
    return mat_of(bitmap_of({{width, height}}, [=](int x, int y) {
        return std::hypot((x - (width - 1) / 2.0) / (width / 2.0 - 0.25),
                          (y - (height - 1) / 2.0) / (height / 2.0 - 0.25)) <= 1;
    }));
}

Bitmap lone_pixel(int side) {
    return bitmap_of({{side, side}}, [side](int x, int y) { return x == side / 2 && y == side / 2; });
}

TEST(Morphology, RectanglesMatchOpenCv) {
    expect_like_opencv("size=3", cv::Mat::ones(3, 3, CV_8U));
    if (simulated()) return;
    for (const Size size :
         {Size{1, 1}, {2, 2}, {15, 15}, {6, 1}, {1, 40}, {32, 3}, {33, 2}, {34, 5}, {101, 4}, {1000, 1}}) {
        expect_like_opencv(fmt::format("size={},height={}", size.width, size.height),
                           cv::Mat::ones(size.height, size.width, CV_8U));
    }
}

TEST(Morphology, DiscsMatchOpenCv) {
    expect_like_opencv("shape=disc", cv::getStructuringElement(cv::MORPH_CROSS, {3, 3}));
    if (simulated()) return;
    for (const Size size : {Size{1, 1}, {4, 4}, {5, 5}, {16, 16}, {37, 37}, {121, 3}, {3, 9}}) {
        expect_like_opencv(fmt::format("shape=disc,size={},height={}", size.width, size.height),
                           disc_element(size.width, size.height));
    }
}

TEST(Morphology, LinesMatchOpenCv) {
    SKIP_IF_SIMULATED();
    expect_like_opencv("shape=line,size=70", cv::Mat::ones(1, 70, CV_8U));
    expect_like_opencv("shape=line,size=8,angle=90", cv::Mat::ones(8, 1, CV_8U));
    expect_like_opencv("shape=line,size=95,angle=135", cv::Mat::eye(67, 67, CV_8U));
    expect_like_opencv("shape=line,size=7.4,angle=19", mat_of(drawn_bitmap({".....##", "..###..", "##....."})));
}

TEST(Morphology, OpeningOnlyRemovesAndClosingOnlyAddsAndTwiceIsOnce) {
    SKIP_IF_SIMULATED();
    const Bitmap bitmap = random_blobs({530, 90}, 5);
    for (const std::string element :
         {"size=4", "shape=disc,size=10", "shape=disc,size=2,height=30", "shape=line,size=12,angle=63"}) {
        const Bitmap opened = bitmap_after(bitmap, {"open:" + element});
        const Bitmap closed = bitmap_after(bitmap, {"close:" + element});
        EXPECT_EQ(cv::countNonZero(mat_of(opened) > mat_of(bitmap)), 0) << element;
        EXPECT_EQ(cv::countNonZero(mat_of(closed) < mat_of(bitmap)), 0) << element;
        EXPECT_TRUE(same_bitmap(bitmap_after(opened, {"open:" + element}), opened)) << element;
        EXPECT_TRUE(same_bitmap(bitmap_after(closed, {"close:" + element}), closed)) << element;
    }
}

TEST(Morphology, TakesTheWidestRowThereIs) {
    SKIP_IF_SIMULATED();
    const Bitmap bitmap = random_bitmap({{kMaxImageSide, 3}}, 3, 0.001);
    cv::Mat expected;
    cv::dilate(mat_of(bitmap), expected, cv::Mat::ones(1, 1000, CV_8U));
    EXPECT_TRUE(same_bitmap(bitmap_after(bitmap, {"dilate:shape=line,size=1000"}), bitmap_of(expected)));
}

TEST(Morphology, ASizeWithAUnitFollowsEachAxisAndMetadataStays) {
    Bitmap fax = lone_pixel(9);
    fax.metadata.calibration.dpi = PerAxis{500, 300};
    const Bitmap grown = bitmap_after(fax, {"dilate:size=0.01in"});
    EXPECT_EQ(cv::boundingRect(mat_of(grown)), cv::Rect(2, 3, 5, 3));
    EXPECT_EQ(grown.metadata.calibration, fax.metadata.calibration);
}

TEST(Morphology, TheWindowStartsShapeStepsAtTheirDefaults) {
    for (const char* name : {"dilate", "despeckle", "fill-holes", "keep-particles"}) {
        EXPECT_EQ(to_text(Step::suggested(find_operation(name))), name);
    }
}

TEST(Morphology, AsksForAThresholdWhenGivenGrey) {
    EXPECT_THAT(error_of([] { run_steps(noise_image({4, 4}, {}, 1), {"erode"}); }), HasSubstr("threshold"));
}

TEST(Outline, IsWhatErosionRemoves) {
    for_each_case([](Device& device, const Bitmap& bitmap) {
        for (const auto& [step, shape] :
             {std::pair{"outline", cv::MORPH_CROSS}, {"outline:connectivity=4", cv::MORPH_RECT}}) {
            cv::Mat interior;
            cv::erode(mat_of(bitmap), interior, cv::getStructuringElement(shape, {3, 3}), {-1, -1}, 1,
                      cv::BORDER_CONSTANT, 0);
            EXPECT_TRUE(same_bitmap(shaped(device, bitmap, step), bitmap_of(mat_of(bitmap) - interior))) << step;
        }
    });
}

TEST(HitOrMiss, MatchesOpenCvWithBackgroundBeyondTheEdge) {
    for_each_case([](Device& device, const Bitmap& bitmap) {
        cv::Mat padded;
        cv::copyMakeBorder(mat_of(bitmap) * 255, padded, 1, 1, 1, 1, cv::BORDER_CONSTANT, 0);
        const cv::Rect inside(1, 1, bitmap.size().width, bitmap.size().height);
        cv::Mat pattern = (cv::Mat_<int>(3, 3) << 0, -1, 0, -1, 1, 1, 0, 0, 1);
        cv::Mat any = cv::Mat::zeros(padded.size(), CV_8U);
        for (int turn = 0; turn < 4; ++turn) {
            cv::Mat matches;
            cv::morphologyEx(padded, matches, cv::MORPH_HITMISS, pattern);
            any |= matches;
            if (turn == 0) {
                EXPECT_TRUE(
                    same_bitmap(shaped(device, bitmap, "hit-or-miss:pattern=x0x/011/xx1"), bitmap_of(any(inside))));
            }
            cv::rotate(pattern.clone(), pattern, cv::ROTATE_90_CLOCKWISE);
        }
        EXPECT_TRUE(
            same_bitmap(shaped(device, bitmap, "hit-or-miss:pattern=x0x/011/xx1,rotate=true"), bitmap_of(any(inside))));
    });
}

TEST(HitOrMiss, RefusesBadPatterns) {
    const auto refusal = [](const std::string& pattern) {
        return error_of<UsageError>([&] { parse_step("hit-or-miss:pattern=" + pattern); });
    };
    EXPECT_THAT(refusal("010/1"), HasSubstr("row 2 has 1"));
    EXPECT_THAT(refusal("012"), HasSubstr("such as"));
    EXPECT_THAT(refusal("xx/xx"), HasSubstr("not all x"));
    EXPECT_THAT(refusal(std::string(32, '1')), HasSubstr("up to 31"));
}

}  // namespace
}  // namespace wavelens
