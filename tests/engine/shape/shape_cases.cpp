#include "tests/engine/shape/shape_cases.hpp"

#include <random>

#include <opencv2/imgproc.hpp>

namespace wavelens {

cv::Mat mat_of(const Bitmap& bitmap) {
    cv::Mat mat(bitmap.size().height, bitmap.size().width, CV_8U);
    for (int y = 0; y < mat.rows; ++y) {
        for (int x = 0; x < mat.cols; ++x) mat.at<uchar>(y, x) = bitmap.pixel(x, y);
    }
    return mat;
}

Bitmap bitmap_of(const cv::Mat& mat) {
    return bitmap_of({{mat.cols, mat.rows}}, [&](int x, int y) { return mat.at<uchar>(y, x) != 0; });
}

Bitmap random_blobs(Size size, unsigned seed) {
    std::mt19937 random(seed);
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    cv::Mat mat = cv::Mat::zeros(size.height, size.width, CV_8U);
    for (std::size_t count = 0; count < 2 + size.area() / 900; ++count) {
        const cv::Point centre{below(size.width), below(size.height)};
        const int radius = 1 + below(20);
        cv::circle(mat, centre, radius, 1, cv::FILLED);
        if (count % 3 == 0) cv::circle(mat, centre, radius / 3, 0, cv::FILLED);
        if (count % 4 == 0) cv::line(mat, centre, centre + cv::Point{below(60) - 30, below(60) - 30}, 1, 1 + below(3));
    }
    return bitmap_of(mat);
}

void for_each_case(const std::function<void(Device&, const Bitmap&)>& check) {
    // 545 pixels are a vector of words and a remainder, and 131 rows are more than one band.
    std::vector<Bitmap> cases = {random_bitmap({{33, 7}}, 1, 0.7), random_bitmap({{545, 2}}, 2, 0.8),
                                 random_bitmap({{5, 131}}, 3, 0.7)};
    if (!simulated()) {
        unsigned seed = 2;
        for (const int width : kAwkwardWidths) {
            for (const double density : {0.1, 0.55, 0.95}) {
                ++seed;
                cases.push_back(random_bitmap({{width, 1 + static_cast<int>(seed * 7 % 23)}}, seed, density));
            }
        }
        cases.insert(cases.end(), {random_bitmap({{40, 9}}, 0, 0), random_bitmap({{512, 5}}, 0, 1),
                                   random_bitmap({{481, 131}}, 1, 0.55), random_blobs({673, 270}, 2),
                                   spiral_bitmap({263, 259}), checkerboard_bitmap({65, 130})});
    }
    for (const bool gpu_shape : {false, true}) {
        for (std::size_t index = 0; index < cases.size() && !testing::Test::HasFailure(); ++index) {
            const Size size = cases[index].size();
            SCOPED_TRACE(fmt::format("case {}, {}×{}, GPU shape {}", index, size.width, size.height, gpu_shape));
            check(device_shaped(gpu_shape), cases[index]);
        }
    }
}

Picture after_step(Device& device, const Bitmap& bitmap, const std::string& step) {
    const Step parsed = parse_step(step);
    const auto uncached = [](const std::string& /*what*/, const StageContext::Make& make) { return make(); };
    StepContext context({device, test_session().fft(), uncached}, parsed, bitmap.metadata.calibration, {});
    return download(device, parsed.operation().run(context, upload(device, bitmap)));
}

}  // namespace wavelens
