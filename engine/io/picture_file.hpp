#pragma once

#include <filesystem>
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
    /// A 1-bit black-and-white file is a Bitmap with a dark foreground, however the file codes it.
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

/// Whether the file starts as one of the known formats does. Throws nothing.
bool holds_picture(const std::filesystem::path& path);

struct WriteOptions {
    /// Empty for the format's default.
    std::string compression;
    bool overwrite = false;
    /// For lossy compression, from 1 to 100.
    int quality = 95;
};

/// Writes in the format that the suffix names, all or nothing. Returns one sentence for each thing that the format
/// could not hold.
std::vector<std::string> write_picture(const std::filesystem::path& path, const Picture& picture,
                                       const WriteOptions& options = {});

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

}  // namespace wavelens
