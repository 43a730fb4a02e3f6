// The distance map, and the two steps that find the middle of things: skeleton and watershed.

#include <opencv2/imgproc.hpp>

#include "tests/engine/shape/shape_cases.hpp"

namespace wavelens {
namespace {

int count_pieces(const cv::Mat& mat) {
    cv::Mat labels;
    return cv::connectedComponents(mat, labels, 8) - 1;
}

int count_holes(const cv::Mat& mat) {
    cv::Mat padded;
    cv::Mat labels;
    cv::copyMakeBorder(mat, padded, 1, 1, 1, 1, cv::BORDER_CONSTANT, 0);
    return cv::connectedComponents(padded == 0, labels, 4) - 2;
}

/// Looks through ever larger squares until none can hold anything nearer.
int plain_squared_distance(const cv::Mat& mat, int x, int y, bool edge_is_background) {
    int nearest = std::numeric_limits<int>::max();
    for (int reach = 0; reach * reach < nearest; ++reach) {
        for (int j = y - reach; j <= y + reach; ++j) {
            for (int i = x - reach; i <= x + reach; i += std::abs(j - y) == reach ? 1 : 2 * reach) {
                const bool inside = i >= 0 && j >= 0 && i < mat.cols && j < mat.rows;
                if (inside ? mat.at<uchar>(j, i) != 0 : !edge_is_background) continue;
                nearest = std::min(nearest, (i - x) * (i - x) + (j - y) * (j - y));
            }
        }
    }
    return nearest;
}

TEST(DistanceMap, IsExact) {
    for_each_case([](Device& device, const Bitmap& bitmap) {
        const cv::Mat mat = mat_of(bitmap);
        const bool full = cv::countNonZero(mat) == mat.rows * mat.cols;
        for (const std::string edge : {"ignore", "background"}) {
            const auto distances = std::get<Image>(after_step(device, bitmap, "distance:edge=" + edge));
            for (int y = 0; y < mat.rows; ++y) {
                for (int x = 0; x < mat.cols; ++x) {
                    const double distance = distances.sample(x, y);
                    ASSERT_EQ(std::lround(distance * distance),
                              plain_squared_distance(mat, x, y, full || edge != "ignore"))
                        << x << ", " << y << ", edge=" << edge;
                }
            }
        }
    });
}

TEST(DistanceMap, MatchesOpenCvOverLongDistances) {
    SKIP_IF_SIMULATED();
    const Bitmap bitmap = random_bitmap({{1201, 700}}, 4, 0.99998);
    cv::Mat expected;
    cv::distanceTransform(mat_of(bitmap), expected, cv::DIST_L2, cv::DIST_MASK_PRECISE);
    Image distances = filtered(bitmap, {"distance"});
    EXPECT_LT(cv::norm(cv::Mat(700, 1201, CV_32F, distances.row<float>(0)), expected, cv::NORM_INF), 1e-3);
}

TEST(DistanceMap, ReachesAcrossTheWidestRow) {
    SKIP_IF_SIMULATED();
    const Bitmap bitmap = bitmap_of({{kMaxImageSide, 2}}, [](int x, int y) { return x + y > 0; });
    EXPECT_NEAR(filtered(bitmap, {"distance"}).sample(kMaxImageSide - 1, 1), kMaxImageSide - 1, 0.05);
}

/// Guo and Hall's rule, a pixel at a time.
bool thinning_removes(const cv::Mat_<uchar>& mat, int x, int y, bool odd_pass) {
    const std::array<int, 8> around = {mat(y - 1, x), mat(y - 1, x + 1), mat(y, x + 1), mat(y + 1, x + 1),
                                       mat(y + 1, x), mat(y + 1, x - 1), mat(y, x - 1), mat(y - 1, x - 1)};
    const auto at = [&](int index) { return around[index % 8] != 0; };
    int pieces = 0;
    int pairs_before = 0;
    int pairs_after = 0;
    for (int side = 0; side < 8; side += 2) {
        pieces += !at(side) && (at(side + 1) || at(side + 2));
        pairs_before += at(side) || at(side + 7);
        pairs_after += at(side) || at(side + 1);
    }
    const int pairs = std::min(pairs_before, pairs_after);
    const int from = odd_pass ? 0 : 4;
    const bool on_the_far_side = (at(from) || at(from + 1) || !at(from + 3)) && at(from + 2);
    return pieces == 1 && pairs >= 2 && pairs <= 3 && !on_the_far_side;
}

cv::Mat plain_skeleton(const cv::Mat& mat) {
    cv::Mat_<uchar> current;
    cv::copyMakeBorder(mat, current, 1, 1, 1, 1, cv::BORDER_CONSTANT, 0);
    for (int pass = 1, last_change = 0; pass <= last_change + 2; ++pass) {
        const cv::Mat_<uchar> before = current.clone();
        for (int y = 1; y <= mat.rows; ++y) {
            for (int x = 1; x <= mat.cols; ++x) {
                if (before(y, x) == 0 || !thinning_removes(before, x, y, pass % 2 == 1)) continue;
                current(y, x) = 0;
                last_change = pass;
            }
        }
    }
    return current(cv::Rect(1, 1, mat.cols, mat.rows));
}

TEST(Skeleton, MatchesAPlainThinningAndKeepsPiecesAndHoles) {
    for_each_case([](Device& device, const Bitmap& bitmap) {
        const Bitmap skeleton = shaped(device, bitmap, "skeleton");
        EXPECT_TRUE(same_bitmap(skeleton, bitmap_of(plain_skeleton(mat_of(bitmap)))));
        EXPECT_EQ(count_pieces(mat_of(skeleton)), count_pieces(mat_of(bitmap)));
        EXPECT_EQ(count_holes(mat_of(skeleton)), count_holes(mat_of(bitmap)));
    });
}

TEST(Watershed, OnlyRemovesPixelsAndIsTheSameInBothShapes) {
    for_each_case([](Device& device, const Bitmap& bitmap) {
        const Bitmap split = shaped(device, bitmap, "watershed:tolerance=0.3");
        EXPECT_EQ(cv::countNonZero(mat_of(split) > mat_of(bitmap)), 0);
        EXPECT_GE(count_pieces(mat_of(split)), count_pieces(mat_of(bitmap)));
        if (simulated()) return;
        EXPECT_TRUE(same_bitmap(split, shaped(device_shaped(!device.gpu_shape()), bitmap, "watershed:tolerance=0.3")));
        EXPECT_TRUE(same_bitmap(shaped(device, bitmap, "watershed:tolerance=1000"), bitmap));
    });
}

TEST(Watershed, CutsTwoDiscsAtTheirNeckInAnyDirection) {
    SKIP_IF_SIMULATED();
    for (int degrees = 0; degrees < 180; degrees += 7) {
        // These circles cross 18.4 px from the first's centre.
        const cv::Point2d along(std::cos(degrees * CV_PI / 180), std::sin(degrees * CV_PI / 180));
        const auto from_first = [](int x, int y) { return cv::Point2d(x - 55.3, y - 30.1); };
        const Bitmap pair = bitmap_of({{111, 90}}, [&](int x, int y) {
            return cv::norm(from_first(x, y)) <= 21 || cv::norm(from_first(x, y) - 30 * along) <= 15.4;
        });
        const cv::Mat split = mat_of(bitmap_after(pair, {"watershed"}));
        EXPECT_EQ(count_pieces(split), 2) << degrees;
        std::vector<cv::Point> cut;
        cv::findNonZero(mat_of(pair) - split, cut);
        for (const cv::Point pixel : cut) ASSERT_NEAR(from_first(pixel.x, pixel.y).dot(along), 18.4, 3) << degrees;
    }
}

TEST(Watershed, WithAShareJudgesANeckAlikeAtAnySize) {
    SKIP_IF_SIMULATED();
    for (const double radius : {30.0, 90.0}) {
        const auto pieces = [&](double neck, const std::string& step) {
            const double apart = radius * std::sqrt(1 - neck * neck);
            const Bitmap pair = bitmap_of(
                {{367, 191}}, [&](int x, int y) { return std::hypot(std::abs(x - 183) - apart, y - 95) <= radius; });
            return count_pieces(mat_of(bitmap_after(pair, {step})));
        };
        EXPECT_EQ(pieces(0.7, "watershed:share=0.2"), 2) << radius;
        EXPECT_EQ(pieces(0.87, "watershed:share=0.2"), 1) << radius;
        EXPECT_EQ(pieces(0.87, "watershed"), 2) << radius;
    }
}

TEST(Watershed, LeavesConvexParticlesWhole) {
    SKIP_IF_SIMULATED();
    cv::Mat mat = cv::Mat::zeros(100, 1300, CV_8U);
    for (int index = 0; index < 13; ++index) {
        cv::ellipse(mat, {50 + 100 * index, 50}, {45, 5 + 3 * index}, 14 * index, 0, 360, 1, cv::FILLED);
    }
    EXPECT_TRUE(same_bitmap(bitmap_after(bitmap_of(mat), {"watershed"}), bitmap_of(mat)));
}

TEST(Watershed, SeparatesAPackOfDiscsWithoutCrumbs) {
    SKIP_IF_SIMULATED();
    cv::Mat mat = cv::Mat::zeros(200, 300, CV_8U);
    for (int index = 0; index < 48; ++index) {
        cv::circle(mat, {30 + index % 8 * 30 + index / 8 % 2 * 15, 30 + index / 8 * 26}, 16, 1, cv::FILLED);
    }
    EXPECT_EQ(count_pieces(mat), 1);
    EXPECT_EQ(count_pieces(mat_of(bitmap_after(bitmap_of(mat), {"watershed"}))), 48);
}

}  // namespace
}  // namespace wavelens
