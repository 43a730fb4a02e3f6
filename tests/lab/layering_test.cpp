// Reads the sources, and holds the rules of docs/architecture.md.

#include <algorithm>
#include <functional>
#include <regex>
#include <set>
#include <sstream>

#include <gtest/gtest.h>

#include "tests/support/files.hpp"

namespace wavelens {
namespace {

/// A folder may use those of its own layer and of the layers before it.
const std::vector<std::vector<std::string>> kLayers = {{"engine/base", "engine/image", "engine/table"},
                                                       {"kernels", "engine/compute", "engine/fft"},
                                                       {"engine/algorithms", "engine/process"},
                                                       {"engine/ops"},
                                                       {"engine/usercode"},
                                                       {"engine/pipeline"},
                                                       {"engine/render"},
                                                       {"engine/queries", "engine/lab"},
                                                       {"engine/formats"},
                                                       {"engine/project", "engine/batch"},
                                                       {"engine/cli"},
                                                       {"gui/shell", "gui/model", "gui/canvas"},
                                                       {"gui/features", "gui/main.cpp"}};

int layer_of(const std::string& file) {
    const auto holds_it = [&](const std::vector<std::string>& folders) {
        return std::ranges::any_of(
            folders, [&](const std::string& folder) { return file == folder || file.starts_with(folder + "/"); });
    };
    const auto found = std::ranges::find_if(kLayers, holds_it);
    EXPECT_NE(found, kLayers.end()) << file << " is in no layer";
    return static_cast<int>(found - kLayers.begin());
}

class Layering : public testing::Test {
protected:
    void SetUp() override {
        if (!std::filesystem::exists(source_path("engine/ops"))) GTEST_SKIP() << "the sources are not here";
    }

    static void for_each_line(const std::function<void(const std::string& file, const std::string& line)>& check) {
        for (const char* folder : {"engine", "gui"}) {
            for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path(folder))) {
                const std::string file = entry.path().lexically_relative(source_path({})).string();
                if (!file.ends_with("pp")) continue;
                std::istringstream text(file_content(entry.path()));
                for (std::string line; std::getline(text, line);) check(file, line);
            }
        }
    }
};

TEST_F(Layering, EachFolderUsesOnlyThoseBeforeIt) {
    int includes = 0;
    for_each_line([&](const std::string& file, const std::string& line) {
        EXPECT_FALSE(file.starts_with("engine/") && line.starts_with("#include <Q")) << file << ": " << line;
        constexpr std::string_view kInclude = "#include \"";
        if (!line.starts_with(kInclude)) return;
        const std::string used = line.substr(kInclude.size(), line.rfind('"') - kInclude.size());
        EXPECT_LE(layer_of(used), layer_of(file)) << file << " uses " << used;
        if (file.starts_with("engine/formats/") && !used.starts_with("engine/formats/")) {
            EXPECT_EQ(layer_of(used), 0) << file << " uses " << used;
        }
        EXPECT_FALSE(file.starts_with("gui/") && used.starts_with("engine/cli/")) << file << " uses " << used;
        ++includes;
    });
    EXPECT_GT(includes, 1000);
}

TEST_F(Layering, NoTwoFoldersUseEachOther) {
    std::set<std::pair<std::string, std::string>> uses;
    for_each_line([&](const std::string& file, const std::string& line) {
        const auto folder = [](const std::string& path) { return path.substr(0, path.rfind('/') + 1); };
        if (line.starts_with("#include \"")) uses.emplace(folder(file), folder(line.substr(line.find('"') + 1)));
    });
    for (const auto& [user, used] : uses) {
        // A folder and its own subfolders are one part.
        if (user.starts_with(used) || used.starts_with(user)) continue;
        EXPECT_FALSE(uses.contains({used, user})) << user << " and " << used;
    }
}

TEST_F(Layering, PlansAreAskedInPlaceOfAStepsNameOrMenuGroup) {
    const std::regex tests_a_name(R"(operation(\(\)|_)?(\.|->)(name|title|group)( [!=]=|\.(starts|ends)_with))"
                                  R"(|[!=]= \S*operation(\(\)|_)?(\.|->)(name|title|group)\b)"
                                  R"(|& \w+ = \S*operation(\(\)|_)?(\.|->)name;|[!=]= &find_operation)");
    for_each_line([&](const std::string& file, const std::string& line) {
        if (file.starts_with("engine/ops/") || file == "engine/usercode/steps.cpp") return;
        const auto has = [&](const char* word) { return line.find(word) != std::string::npos; };
        EXPECT_FALSE(has("operation") && std::regex_search(line, tests_a_name)) << file << ": " << line;
        // That file gives each group its icon.
        EXPECT_FALSE(has("MenuGroup::") && file != "gui/features/recipe/recipe_list_model.cpp") << file << ": " << line;
        EXPECT_FALSE(has("is_a(") && !file.starts_with("gui/")) << file << ": " << line;
    });
}

TEST_F(Layering, NoWidgetIsFoundByItsName) {
    const std::regex by_name(R"(findChild(ren)?<[^>]*>\((?!\)|QString\(\))|objectName\(\) [!=]=)");
    for_each_line([&](const std::string& file, const std::string& line) {
        EXPECT_FALSE(file.starts_with("gui/") && std::regex_search(line, by_name)) << file << ": " << line;
    });
}

}  // namespace
}  // namespace wavelens
