#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <tiffio.h>

#include "engine/io/codecs/codec.hpp"

namespace wavelens {

/// An open libtiff handle, and what libtiff has said on this thread since one was last opened there.
class TiffFile {
public:
    struct Message {
        bool is_error = false;
        std::string text;
    };

    /// For reading. `content` must outlive this.
    explicit TiffFile(Bytes content);
    /// For writing.
    TiffFile(AtomicFile& file, bool big_tiff);
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;

    TIFF* handle() const { return tiff_.get(); }
    Bytes content() const { return content_; }

    /// The tag's value, or else TIFF's default for it, or else `absent`. `Value` must be libtiff's type for the tag.
    template <typename Value>
    Value field(ttag_t tag, Value absent = {}) const {
        TIFFGetFieldDefaulted(handle(), tag, &absent);
        return absent;
    }

    /// Whether a read since take_messages() began in the file and met its end, as opposed to following a wild offset.
    bool ran_into_end() const { return ran_into_end_; }

    /// Those since the last call.
    std::vector<Message> take_messages();
    /// libtiff's reason for the call that has just failed.
    std::string failure();
    /// The same as an Error, for a file that is being read.
    [[noreturn]] void throw_unreadable();

private:
    Bytes content_;
    std::uint64_t position_ = 0;
    bool read_past_end_ = false;
    bool ran_into_end_ = false;
    std::unique_ptr<TIFF, decltype(&TIFFCleanup)> tiff_{nullptr, TIFFCleanup};
};

/// Writes one page after another.
class TiffPages {
public:
    /// The file is a BigTIFF if `big_tiff` is set, or if `page_count` pages like the first might need that.
    TiffPages(AtomicFile& output, int page_count, std::string compression, bool big_tiff = false)
        : output_(output), page_count_(page_count), compression_(std::move(compression)), big_tiff_(big_tiff) {}

    void append(const Picture& picture, const std::string& mark, Notes& notes);

private:
    AtomicFile& output_;
    int page_count_;
    std::string compression_;
    bool big_tiff_;
    int written_ = 0;
    bool first_has_pixel_size_ = false;
    std::optional<TiffFile> file_;
};

LoadedPicture decode_tiff(Bytes content, int page);
std::vector<PagePlace> list_tiff_pages(Bytes content);
/// Its pages, or more: a large ImageJ stack has one page for all of its pictures.
int count_tiff_pictures(Bytes content);
std::string unread_tiff_part(Bytes content);
/// The page whose directory is at `offset`.
LoadedPicture decode_tiff_at(Bytes content, std::uint64_t offset);
void encode_tiff(const Picture& picture, const std::string& mark, const WriteOptions& options, AtomicFile& file,
                 Notes& notes);

}  // namespace wavelens
