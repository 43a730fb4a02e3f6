#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/image/picture.hpp"

// Reading and writing pictures. Safe on any thread; opens no OpenCL device. Failures are FileErrors that name the
// file and the cause.
namespace wavelens {

struct ReadOptions {
    /// Counted from 1.
    int page = 1;
};

struct LoadedPicture {
    /// A 1-bit black-and-white file is a Bitmap with a dark foreground, however the file codes it, unless it was
    /// written here with a light one.
    Picture picture;
    /// "TIFF", "PNG".
    std::string format;
    int page_count = 1;
    /// One sentence for each thing that was converted or left out.
    std::vector<std::string> notes;
};

LoadedPicture read_picture(const std::filesystem::path& path, const ReadOptions& options = {});

/// The same for a file's content. `name` stands for it in errors.
LoadedPicture decode_picture(std::span<const std::byte> content, const std::string& name,
                             const ReadOptions& options = {});

/// Where a page is in its file.
struct PagePlace {
    /// Counted from 1.
    int page = 1;
    /// Of a TIFF's directory, which spares the walk past all others. 0 where the page is found by its number.
    std::uint64_t offset = 0;
};

/// Every page of a file, but not the thumbnails and reduced copies that a TIFF may hold beside them.
std::vector<PagePlace> list_pages(const std::filesystem::path& path);

/// For reading one page after another: neither the notes nor `page_count` say anything of the others.
LoadedPicture read_page(const std::filesystem::path& path, const PagePlace& place);

/// Whether the file starts as one of the known formats does. Throws nothing.
bool holds_picture(const std::filesystem::path& path);

struct WriteOptions {
    /// Empty for the format's default.
    std::string compression;
    /// Even so, not by less than the file held: see replacing.hpp.
    bool overwrite = false;
    /// For lossy compression, from 1 to 100.
    int quality = 95;
    /// Where given, setting it on any thread makes write_picture() throw Cancelled, and leave no file.
    const std::atomic<bool>* stop = nullptr;
};

/// Writes in the format that the suffix names, all or nothing. Returns one sentence for each thing that the format
/// could not hold.
std::vector<std::string> write_picture(const std::filesystem::path& path, const Picture& picture,
                                       const WriteOptions& options = {});

/// A many-page TIFF, written a page at a time. It appears, whole, at commit(). Used by one thread at a time.
class BookWriter {
public:
    BookWriter(const std::filesystem::path& path, int page_count, const WriteOptions& options);
    ~BookWriter();

    /// Returns notes, as write_picture() does. After a failure, the book can only be given up.
    std::vector<std::string> append(const Picture& picture);
    void commit();

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Throws UsageError if the suffix or the options cannot be written, so that this is known before any work is done.
void check_write_options(const std::filesystem::path& path, const WriteOptions& options);

struct FileFormat {
    std::string name;
    /// Lower case, with the dot; the usual one first.
    std::vector<std::string> suffixes;
    bool writable = false;
    /// What WriteOptions::compression may be, besides empty.
    std::vector<std::string> compressions;
};

const std::vector<FileFormat>& file_formats();

/// By the suffix alone. Null for none.
const FileFormat* format_with_suffix(const std::filesystem::path& path);

/// Whether a BookWriter can write a file of this name.
bool names_book(const std::filesystem::path& path);
/// Throws UsageError if not.
void check_book_name(const std::filesystem::path& path);

}  // namespace wavelens
