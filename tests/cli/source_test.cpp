// Rules for the source that no compiler checks.
#include <map>

#include <gtest/gtest.h>

#include "engine/base/text.hpp"
#include "tests/support/files.hpp"

namespace wavelens {
namespace {

/// Empty unless the line begins the definition of a type outside any other.
std::string_view type_defined_on(std::string_view line) {
    if (line.find('{') == std::string_view::npos) return {};
    for (const std::string_view keyword : {"struct ", "class ", "enum class "}) {
        if (line.starts_with(keyword)) return split(line.substr(keyword.size()), ' ').front();
    }
    return {};
}

// Two types of one name would share their inline functions at run time, though no file includes both.
TEST(Headers, DefineEachNameOnce) {
    std::map<std::string, std::filesystem::path> homes;
    for (const char* folder : {"engine", "gui"}) {
        for (const std::filesystem::path& path : std::filesystem::recursive_directory_iterator(source_path(folder))) {
            if (path.extension() != ".hpp") continue;
            const std::string text = file_content(path);
            for (const std::string_view line : split(text, '\n')) {
                const std::string_view name = type_defined_on(line);
                if (name.empty()) continue;
                const auto [home, is_new] = homes.emplace(name, path);
                EXPECT_TRUE(is_new) << name << " is defined in " << home->second << " and in " << path;
            }
        }
    }
    EXPECT_TRUE(homes.contains("Image"));
}

}  // namespace
}  // namespace wavelens
