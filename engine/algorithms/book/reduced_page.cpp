#include "engine/algorithms/book/reduced_page.hpp"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "engine/algorithms/geometry/resizing.hpp"
#include "engine/algorithms/sheet/paper.hpp"
#include "engine/algorithms/transparency.hpp"
#include "engine/compute/bands.hpp"

namespace wavelens {
namespace {

/// With square pixels, as a fax's are not.
Size reduced_size(Size size, const Calibration& calibration, double most_pixels) {
    const double aspect = calibration.dpi ? std::clamp(calibration.dpi->x / calibration.dpi->y, 0.25, 4.0) : 1;
    const double width = size.width / std::max(aspect, 1.0);
    const double height = size.height * std::min(aspect, 1.0);
    const double scale = std::min(1.0, std::sqrt(most_pixels / (width * height)));
    return {std::max(1, cvRound(width * scale)), std::max(1, cvRound(height * scale))};
}

std::vector<cv::Mat> reduced_values(Device& device, const DevicePicture& picture, double most_pixels) {
    const DeviceImage image = as_it_looks(device, as_image(device, picture));
    require_picture(image);
    if (image.planes.count > CV_CN_MAX) throw StepError("this takes at most {} channels", CV_CN_MAX);
    const Size size = reduced_size(image.size(), image.metadata.calibration, most_pixels);
    const Planes planes = on_device(
        device, size == image.size() ? image.planes : std::get<DeviceImage>(resized(device, image, size)).planes);
    std::vector<cv::Mat> channels;
    for (int plane = 0; plane < planes.count; ++plane) {
        cv::Mat1f channel(size.height, size.width);
        device.download_bytes(planes.buffer, std::as_writable_bytes(std::span(channel[0], size.area())),
                              plane * size.area() * sizeof(float));
        if (!std::isfinite(cv::sum(channel)[0]))
            std::replace_if(
                channel[0], channel[0] + size.area(), [](float value) { return !std::isfinite(value); }, 0);
        channels.push_back(channel);
    }
    return channels;
}

/// Colour as it is, and any other channels as their mean.
std::vector<cv::Mat> grey_or_colour(const std::vector<cv::Mat>& planes) {
    if (planes.size() == 1 || planes.size() == 3) return planes;
    cv::Mat mean = cv::Mat::zeros(planes[0].size(), CV_32F);
    for (const cv::Mat& plane : planes) cv::scaleAdd(plane, 1 / static_cast<double>(planes.size()), mean, mean);
    return {mean};
}

}  // namespace

ReducedPage::ReducedPage(Device& device, const DevicePicture& picture, double most_pixels,
                         const std::vector<Outline>& outlines)
    : device_(device),
      size_(size_of(picture)),
      values_(reduced_values(device, picture, most_pixels)),
      cells_(values_[0].size()),
      survey_(grey_or_colour(values_), within_all(outlines)) {}

Rect ReducedPage::in_picture(cv::Rect area) const {
    const auto along = [](int first, int end, std::int64_t pixels, std::int64_t cells) {
        const auto start = static_cast<int>(first * pixels / cells);
        return std::pair(start, static_cast<int>(divide_up(end * pixels, cells)) - start);
    };
    const auto [x, width] = along(area.x, area.br().x, size_.width, cells_.width);
    const auto [y, height] = along(area.y, area.br().y, size_.height, cells_.height);
    return {x, y, width, height};
}

cv::Rect ReducedPage::in_survey(Rect area) const {
    const double across = double(cells_.width) / size_.width;
    const double down = 1 / scale();
    const cv::Rect cells(cv::Point(cvFloor(area.x * across), cvFloor(area.y * down)),
                         cv::Point(cvCeil((area.x + area.width) * across), cvCeil((area.y + area.height) * down)));
    return cells & cv::Rect({}, cells_);
}

sheet::Mask ReducedPage::mask_of(const Outline& outline) const {
    constexpr int kFractionBits = 4;
    std::vector<cv::Point> corners;
    for (const auto [x, y] : outline) {
        const cv::Point2d cell((x + 0.5) * cells_.width / size_.width - 0.5, (y + 0.5) / scale() - 0.5);
        corners.emplace_back(cell * (1 << kFractionBits));
    }
    sheet::Mask mask(cells_, 0);
    cv::fillConvexPoly(mask, corners, 255, cv::LINE_8, kFractionBits);
    return mask;
}

sheet::Mask ReducedPage::within_all(const std::vector<Outline>& outlines) const {
    sheet::Mask mask(cells_, 255);
    for (const Outline& outline : outlines) mask &= mask_of(outline);
    // The pixels along an outline are partly what was filled in.
    return sheet::shrunk(mask, 2);
}

Planes ReducedPage::paper(const sheet::Mask& known) const {
    return grid_of(device_, sheet::paper_colour(survey_, known, values_));
}

Planes grid_of(Device& device, const cv::Mat& values) {
    const Planes planes = device.allocate_planes({values.cols, values.rows}, values.channels());
    std::vector<cv::Mat> channels;
    cv::split(values, channels);
    for (int plane = 0; plane < planes.count; ++plane) {
        cv::Mat1f cells = channels[plane];
        // A division, so that 255 gives exactly 1.
        if (values.depth() == CV_8U) cv::divide(cells, 255, cells);
        device.write_bytes(planes.buffer, std::as_bytes(std::span(cells[0], cells.total())),
                           plane * cells.total() * sizeof(float));
    }
    return planes;
}

}  // namespace wavelens
