#include "engine/ops/frame.hpp"

#include "engine/compute/device.hpp"

namespace wavelens {
namespace {

Kernel interleaving_kernel(const char* name, const PixelFormat& format) {
    const char* sample = format.type == SampleType::U8 ? "uchar" : format.type == SampleType::U16 ? "ushort" : "float";
    return {"image/interleave.cl", name,
            fmt::format("-DSAMPLE={} -DINTEGER={:d} -DCHANNELS={} -DALPHA={:d}", sample, format.type != SampleType::F32,
                        format.channels, format.alpha)};
}

DeviceImage upload_image(Device& device, const Image& image) {
    const Size size = image.size();
    const PixelFormat& format = image.format();
    const Buffer samples = device.upload_bytes(image.bytes());
    DeviceImage uploaded{device.allocate_planes(size, format.channels), {}, format, image.metadata};
    if (format.alpha) uploaded.alpha = device.allocate_planes(size, 1);
    device.launch(interleaving_kernel("unpack_samples", format), device.cover(size),
                  samples.bytes() + uploaded.planes.bytes() + uploaded.alpha.bytes(),
                  {uploaded.planes, uploaded.alpha, samples, size.width, size.height});
    return uploaded;
}

Image download_image(Device& device, const DeviceImage& source) {
    const Size size = source.size();
    Image image(size, source.format);
    image.metadata = source.metadata;
    const Buffer samples = device.allocate(image.bytes().size());
    device.launch(interleaving_kernel("pack_samples", source.format), device.cover(size),
                  samples.bytes() + source.planes.bytes() + source.alpha.bytes(),
                  {samples, source.planes, source.alpha, size.width, size.height, source.format.white()});
    device.download_bytes(samples, image.bytes());
    return image;
}

}  // namespace

Size size_of(const Frame& frame) {
    return std::visit([](const auto& held) { return held.size(); }, frame);
}

const Metadata& metadata_of(const Frame& frame) {
    return std::visit([](const auto& held) -> const Metadata& { return held.metadata; }, frame);
}

Frame upload(Device& device, const Picture& picture) {
    if (const auto* image = std::get_if<Image>(&picture)) return upload_image(device, *image);
    const auto& bitmap = std::get<Bitmap>(picture);
    return DeviceBitmap{device.upload_bytes(std::as_bytes(bitmap.words())), bitmap.layout(), bitmap.foreground(),
                        bitmap.metadata};
}

Picture download(Device& device, const Frame& frame) {
    if (const auto* image = std::get_if<DeviceImage>(&frame)) return download_image(device, *image);
    const auto& source = std::get<DeviceBitmap>(frame);
    Bitmap bitmap(source.layout, source.foreground);
    bitmap.metadata = source.metadata;
    device.download_bytes(source.words, std::as_writable_bytes(bitmap.words()));
    return bitmap;
}

DeviceImage as_image(Device& device, const Frame& frame) {
    if (const auto* image = std::get_if<DeviceImage>(&frame)) return *image;
    const auto& bitmap = std::get<DeviceBitmap>(frame);
    const Size size = bitmap.size();
    const Planes grey = device.allocate_planes(size, 1);
    device.launch({"image/tones.cl", "bitmap_tones"}, device.cover(size), grey.bytes() + bitmap.words.bytes(),
                  {grey, bitmap.words, size.width, size.height, bitmap.layout.words_per_row(), bitmap.layout.depth,
                   int{bitmap.foreground == Foreground::Dark}});
    return {grey, {}, PixelFormat{}, bitmap.metadata};
}

DeviceImage float_image(Planes planes, const Calibration& calibration) {
    const PixelFormat format{.type = SampleType::F32, .channels = planes.count};
    return {std::move(planes), {}, format, {.calibration = calibration}};
}

Planes luminance(Device& device, const DeviceImage& image) {
    if (image.format.complex) throw StepError("this needs a picture, and its input is a complex spectrum");
    if (image.planes.count == 1) return image.planes;
    const Size size = image.size();
    Planes grey = device.allocate_planes(size, 1);
    device.launch({"image/tones.cl", "rgb_luminance"}, device.cover(size), grey.bytes() + image.planes.bytes(),
                  {grey, image.planes, size.width, size.height});
    return grey;
}

}  // namespace wavelens
