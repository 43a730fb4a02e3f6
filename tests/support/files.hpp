#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

namespace wavelens {

/// A file of the repository. The root is $WAVELENS_SOURCE_DIR, or else two folders above the test program's.
std::filesystem::path source_path(const std::filesystem::path& relative);

/// A file under ../shared/data, which may be absent.
std::filesystem::path shared_data(const std::filesystem::path& relative = {});

#define SKIP_WITHOUT_SHARED_DATA() \
    if (!std::filesystem::exists(shared_data())) GTEST_SKIP() << "../shared/data is not here"

/// A new empty folder, removed with its content on destruction.
class TemporaryFolder {
public:
    TemporaryFolder();
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

std::string file_content(const std::filesystem::path& path);
void put_file(const std::filesystem::path& path, std::string_view content);

}  // namespace wavelens
