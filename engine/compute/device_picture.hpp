#pragma once

#include <variant>

#include "engine/compute/buffer.hpp"
#include "engine/image/picture.hpp"

namespace wavelens {

class Device;

/// An Image on the device. Values keep the file's units, and are neither rounded nor clamped until download().
struct DeviceImage {
    /// `format.channels` of them.
    Planes planes;
    /// One plane where `format.alpha`, else none. Filters pass it on untouched.
    Planes alpha;
    /// What download() makes.
    PixelFormat format;
    Metadata metadata;

    Size size() const { return planes.size; }
    /// The same image with other values.
    DeviceImage with(Planes other) const { return {std::move(other), alpha, format, metadata}; }
};

/// A Bitmap on the device.
struct DeviceBitmap {
    Buffer words;
    BitmapLayout layout;
    Foreground foreground = Foreground::Dark;
    Metadata metadata;

    Size size() const { return layout.size; }
};

/// What flows from step to step.
using DevicePicture = std::variant<DeviceImage, DeviceBitmap>;

Size size_of(const DevicePicture& picture);
const Metadata& metadata_of(const DevicePicture& picture);

DevicePicture upload(Device& device, const Picture& picture);
/// An image whose planes are banded: each area is uploaded when it is read.
DeviceImage upload_banded(Device& device, const Image& image);
/// With no banded planes.
DevicePicture on_device(Device& device, const DevicePicture& picture);
bool is_banded(const DevicePicture& picture);
/// Integer samples are rounded to nearest and clamped.
Picture download(Device& device, const DevicePicture& picture);

/// An image as it is; a bitmap as the 8-bit grey that it looks like.
DeviceImage as_image(Device& device, const DevicePicture& picture);

/// Float planes that are no longer a picture in the file's units, such as a correlation. Only `calibration` is kept.
DeviceImage float_image(Planes planes, const Calibration& calibration = {});

/// Throws StepError for a complex spectrum.
void require_picture(const DeviceImage& image);

/// One plane: grey as it is, colour by the Rec. 601 weights, and else the mean. Throws StepError for complex values.
Planes luminance(Device& device, const DeviceImage& image);

/// A copy of `count` planes from `first` on, and the way back. Both sides are banded, or neither.
Planes read_channels(Device& device, const Planes& planes, int first, int count);
void write_channels(Device& device, const Planes& planes, int first, const Planes& some);

}  // namespace wavelens
