#pragma once

#include <functional>
#include <string>

#include <opencv2/core.hpp>

#include "tests/support/bitmaps.hpp"
#include "tests/support/device.hpp"
#include "tests/support/mazes.hpp"

// What the tests of shapes and particles share.
namespace wavelens {

/// Each pixel's value in 8 bits.
cv::Mat mat_of(const Bitmap& bitmap);
Bitmap bitmap_of(const cv::Mat& mat);

/// Random discs and bars that overlap each other and the edges, with holes.
Bitmap random_blobs(Size size, unsigned seed);

/// Calls `check` with the device in both of its shapes, and bitmaps of every awkward width, sparse to full.
/// Under Oclgrind there are only three small ones.
void for_each_case(const std::function<void(Device&, const Bitmap&)>& check);

/// One step, on a device that need not be the test session's.
Picture after_step(Device& device, const Bitmap& bitmap, const std::string& step);
inline Bitmap shaped(Device& device, const Bitmap& bitmap, const std::string& step) {
    return std::get<Bitmap>(after_step(device, bitmap, step));
}

}  // namespace wavelens
