#pragma once

#include <QUrl>
#include <functional>

#include "engine/formats/picture_file.hpp"

class QMimeData;

// What a drop or the clipboard holds.
namespace wavelens {

/// On the clipboard: a TIFF of ours, which holds more than the PNG beside it.
constexpr const char* kExactPictureType = "application/x-wavelens-picture";

/// Whether a drop should be taken, if only to say why it cannot be opened.
bool may_hold_images(const QMimeData& data);

/// Text counts where each line is a link or an absolute path, as a terminal or an address bar gives them.
QList<QUrl> links_in(const QMimeData& data);

/// Holds a copy of the image data, so it can run on any thread. Empty where there is none. `title` is for its errors.
std::function<LoadedPicture()> decoder_of(const QMimeData& data, const QString& title);

}  // namespace wavelens
