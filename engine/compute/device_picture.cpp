#include "engine/compute/device_picture.hpp"

#include "engine/compute/bands.hpp"

namespace wavelens {
namespace {

Kernel interleaving_kernel(const char* name, const PixelFormat& format) {
    const char* sample = format.type == SampleType::U8 ? "uchar" : format.type == SampleType::U16 ? "ushort" : "float";
    return {"image/interleave.cl", name,
            fmt::format("-DSAMPLE={} -DINTEGER={:d} -DCHANNELS={} -DALPHA={:d}", sample, format.type != SampleType::F32,
                        format.channels, format.alpha)};
}

DeviceImage unpacked(Device& device, const Buffer& samples, Size size, const PixelFormat& format) {
    DeviceImage image{device.allocate_planes(size, format.channels), {}, format, {}};
    if (format.alpha) image.alpha = device.allocate_planes(size, 1);
    device.launch(interleaving_kernel("unpack_samples", format), device.cover(size),
                  samples.bytes() + image.planes.bytes() + image.alpha.bytes(),
                  {image.planes, image.alpha, samples, size.width, size.height});
    return image;
}

DeviceImage upload_area(Device& device, const Image& image, Rect area) {
    const std::size_t pixel_bytes = image.row_bytes() / image.size().width;
    const std::size_t row_bytes = pixel_bytes * area.width;
    if (area.width == image.size().width) {
        const Buffer rows = device.view_bytes(image.bytes().subspan(row_bytes * area.y, row_bytes * area.height));
        return unpacked(device, rows, area.size(), image.format());
    }
    std::vector<Piece<const std::byte>> rows(area.height);
    for (int y = 0; y < area.height; ++y) {
        rows[y] = {{image.row<std::byte>(area.y + y) + pixel_bytes * area.x, row_bytes}, row_bytes * y};
    }
    const Buffer samples = device.allocate(row_bytes * area.height);
    device.write_pieces(samples, rows);
    return unpacked(device, samples, area.size(), image.format());
}

DeviceImage upload_image(Device& device, const Image& image) {
    DeviceImage uploaded = unpacked(device, device.view_bytes(image.bytes()), image.size(), image.format());
    uploaded.metadata = image.metadata;
    return uploaded;
}

Image download_image(Device& device, const DeviceImage& source) {
    Image image(source.size(), source.format);
    image.metadata = source.metadata;
    for (const Band& band : bands_of(device, source.planes)) {
        const Size size = band.size();
        const Planes planes = band.read(source.planes);
        const Planes alpha = source.format.alpha ? band.read(source.alpha) : Planes();
        device.produce_bytes(
            {image.row<std::byte>(band.top), image.row_bytes() * size.height}, [&](const Buffer& samples) {
                device.launch(interleaving_kernel("pack_samples", source.format), device.cover(size),
                              samples.bytes() + planes.bytes() + alpha.bytes(),
                              {samples, planes, alpha, size.width, size.height, source.format.white()});
            });
    }
    return image;
}

void copy_planes(Device& device, const Planes& to, int to_first, const Planes& from, int from_first, int count) {
    device.launch({"image/tones.cl", "copy_planes"}, device.cover(to.size, count),
                  2 * sizeof(float) * to.size.area() * count,
                  {to, to_first, from, from_first, to.size.width, to.size.height});
}

}  // namespace

Size size_of(const DevicePicture& picture) {
    return std::visit([](const auto& held) { return held.size(); }, picture);
}

const Metadata& metadata_of(const DevicePicture& picture) {
    return std::visit([](const auto& held) -> const Metadata& { return held.metadata; }, picture);
}

DevicePicture upload(Device& device, const Picture& picture) {
    if (const auto* image = std::get_if<Image>(&picture)) return upload_image(device, *image);
    const auto& bitmap = std::get<Bitmap>(picture);
    return DeviceBitmap{device.upload_bytes(std::as_bytes(bitmap.words())), bitmap.layout(), bitmap.foreground(),
                        bitmap.metadata};
}

DeviceImage upload_banded(Device& device, const Image& image) {
    const auto banded = [&](Planes DeviceImage::*part, int count) {
        return computed_planes(image.size(), count,
                               [&device, image, part](Rect area) { return upload_area(device, image, area).*part; });
    };
    const PixelFormat& format = image.format();
    return {banded(&DeviceImage::planes, format.channels), format.alpha ? banded(&DeviceImage::alpha, 1) : Planes(),
            format, image.metadata};
}

DevicePicture on_device(Device& device, const DevicePicture& picture) {
    if (!is_banded(picture)) return picture;
    const auto& image = std::get<DeviceImage>(picture);
    return DeviceImage{on_device(device, image.planes), on_device(device, image.alpha), image.format, image.metadata};
}

bool is_banded(const DevicePicture& picture) {
    const auto* image = std::get_if<DeviceImage>(&picture);
    return image != nullptr && image->planes.banded;
}

Picture download(Device& device, const DevicePicture& picture) {
    if (const auto* image = std::get_if<DeviceImage>(&picture)) return download_image(device, *image);
    const auto& source = std::get<DeviceBitmap>(picture);
    Bitmap bitmap(source.layout, source.foreground);
    bitmap.metadata = source.metadata;
    device.download_bytes(source.words, std::as_writable_bytes(bitmap.words()));
    return bitmap;
}

DeviceImage as_image(Device& device, const DevicePicture& picture) {
    if (const auto* image = std::get_if<DeviceImage>(&picture)) return *image;
    const auto& bitmap = std::get<DeviceBitmap>(picture);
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

void require_picture(const DeviceImage& image) {
    if (image.format.complex) throw StepError("this needs a picture, and its input is a complex spectrum");
}

Planes luminance(Device& device, const DeviceImage& image) {
    require_picture(image);
    if (image.planes.count == 1) return image.planes;
    return map_pixels(device, image.planes, 1, [&device, colour = image.format.is_colour()](const Planes& planes) {
        Planes grey = device.allocate_planes(planes.size, 1);
        const auto [width, height] = grey.size;
        if (colour) {
            device.launch({"image/tones.cl", "rgb_luminance"}, device.cover(grey.size), 4 * grey.bytes(),
                          {grey, planes, width, height});
        } else {
            device.launch({"image/tones.cl", "mean_of_planes"}, device.cover(grey.size), grey.bytes() + planes.bytes(),
                          {grey, planes, width, height, planes.count});
        }
        return grey;
    });
}

Planes read_channels(Device& device, const Planes& planes, int first, int count) {
    Planes some = allocate_like(device, planes, planes.size, count);
    for (const Band& band : bands_of(device, planes)) {
        const Planes part = band.blank(some);
        copy_planes(device, part, 0, band.read(planes), first, count);
        band.store(some, part);
    }
    return some;
}

void write_channels(Device& device, const Planes& planes, int first, const Planes& some) {
    for (const Band& band : bands_of(device, planes)) {
        const Planes part = band.blank(planes);
        copy_planes(device, part, first, band.read(some), 0, some.count);
        for (int channel = first; channel < first + some.count; ++channel) band.store(planes, part, channel);
    }
}

}  // namespace wavelens
