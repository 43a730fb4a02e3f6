#include "tests/support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace wavelens {

namespace fs = std::filesystem;

fs::path source_path(const fs::path& relative) {
    const char* root = std::getenv("WAVELENS_SOURCE_DIR");
    return (root != nullptr ? fs::path(root) : fs::canonical("/proc/self/exe").parent_path() / "../..") / relative;
}

fs::path shared_data(const fs::path& relative) { return (source_path("../shared/data") / relative).lexically_normal(); }

TemporaryFolder::TemporaryFolder() {
    std::string pattern = fs::temp_directory_path() / "wavelens-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
    path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

std::string file_content(const fs::path& path) {
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    return content.str();
}

void put_file(const fs::path& path, std::string_view content) { std::ofstream(path, std::ios::binary) << content; }

}  // namespace wavelens
