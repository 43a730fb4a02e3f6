#include "gui/shell/files/mime_data.hpp"

#include <QImageReader>
#include <QMimeData>
#include <cstring>

#include "engine/base/error.hpp"

namespace wavelens {
namespace {

/// The type that our own codecs should read, the lossless ones first.
QString encoded_image_type(const QMimeData& data) {
    for (const char* type :
         {kExactPictureType, "image/png", "image/tiff", "image/bmp", "image/webp", "image/jpeg", "image/gif"}) {
        if (data.hasFormat(type)) return type;
    }
    return {};
}

/// A type that only Qt reads, such as XPM. QMimeData::imageData() would decode it on the GUI thread.
QString rare_image_type(const QMimeData& data) {
    for (const QByteArray& type : QImageReader::supportedMimeTypes()) {
        if (data.hasFormat(type)) return type;
    }
    return {};
}

/// Qt gives every image a resolution, so none is taken from it.
Image image_from_qt(const QImage& given) {
    const bool alpha = given.hasAlphaChannel();
    const bool grey = !alpha && given.isGrayscale();
    const bool deep = given.depth() == 64 || given.format() == QImage::Format_Grayscale16;
    const PixelFormat format{.type = deep ? SampleType::U16 : SampleType::U8, .channels = grey ? 1 : 3, .alpha = alpha};
    Image image(checked_size(given.width(), given.height()), format);
    const QImage four = given.convertToFormat(deep ? QImage::Format_RGBA64 : QImage::Format_RGBA8888);
    if (four.isNull()) throw std::bad_alloc();
    const std::size_t pixel_bytes = image.row_bytes() / four.width();
    for (int y = 0; y < four.height(); ++y) {
        for (int x = 0; x < four.width(); ++x) {
            std::memcpy(image.row<uchar>(y) + x * pixel_bytes, four.constScanLine(y) + x * four.depth() / 8,
                        pixel_bytes);
        }
    }
    return image;
}

}  // namespace

bool may_hold_images(const QMimeData& data) {
    return data.hasUrls() || data.hasImage() || !encoded_image_type(data).isEmpty() || data.hasText();
}

QList<QUrl> links_in(const QMimeData& data) {
    if (data.hasUrls()) return data.urls();
    QList<QUrl> links;
    for (const QString& line : data.text().split('\n', Qt::SkipEmptyParts)) {
        if (!line.startsWith('/') && !line.contains("://")) return {};
        links << (line.startsWith('/') ? QUrl::fromLocalFile(line.trimmed()) : QUrl(line.trimmed()));
    }
    return links;
}

std::function<LoadedPicture()> decoder_of(const QMimeData& data, const QString& title) {
    if (const QString type = encoded_image_type(data); !type.isEmpty()) {
        return [content = data.data(type), title] {
            return decode_picture(std::as_bytes(std::span(content.data(), content.size())), title.toStdString());
        };
    }
    if (const QString rare = rare_image_type(data); !rare.isEmpty()) {
        return [content = data.data(rare), rare] {
            const QImage image = QImage::fromData(content);
            if (image.isNull()) throw FileError("the {} data is damaged, and cannot be read", rare.toStdString());
            return LoadedPicture{image_from_qt(image)};
        };
    }
    if (!data.hasImage()) return {};
    // It comes from this process, and is decoded already.
    return [image = data.imageData().value<QImage>()] { return LoadedPicture{image_from_qt(image)}; };
}

}  // namespace wavelens
