#include "engine/cli/conversions.hpp"

#include <algorithm>
#include <map>

#include "engine/base/error.hpp"
#include "engine/base/text.hpp"
#include "engine/cli/output.hpp"
#include "engine/io/picture_file.hpp"

namespace wavelens {
namespace {

namespace fs = std::filesystem;

const FileFormat* format_named_by(const fs::path& path) {
    const std::string suffix = lower_case(path.extension().string());
    const auto found = std::ranges::find_if(
        file_formats(), [&](const FileFormat& format) { return std::ranges::count(format.suffixes, suffix) > 0; });
    return found == file_formats().end() ? nullptr : &*found;
}

bool is_folder(const fs::path& path) {
    std::error_code missing;
    return fs::is_directory(path, missing);
}

std::vector<fs::path> files_in(const fs::path& folder, bool any_file) {
    std::error_code error;
    std::vector<fs::path> files;
    std::vector<std::string> skipped;
    for (const fs::path& path : fs::directory_iterator(folder, error)) {
        if (path.filename().string().starts_with('.')) continue;
        // A file that is named as an image is always tried, so that a damaged one is reported.
        if (!is_folder(path) && (any_file || format_named_by(path) != nullptr || holds_picture(path))) {
            files.push_back(path);
        } else {
            skipped.push_back(path.filename().string());
        }
    }
    if (error) throw FileError("{}: the folder cannot be read: {}", folder.string(), error.message());
    if (files.empty()) throw FileError("{}: there is no image directly in this folder", folder.string());
    std::ranges::sort(files);
    std::ranges::sort(skipped);
    if (!skipped.empty()) print_notes(folder, {fmt::format("Skipped what is not an image: {}.", join(skipped, ", "))});
    return files;
}

fs::path output_name(const fs::path& input, const std::string& suffix) {
    fs::path name = input.filename();
    if (!suffix.empty()) return name.replace_extension(suffix);
    const FileFormat* format = format_named_by(input);
    // TIFF holds whatever can be read.
    return format != nullptr && format->writable ? name : name.replace_extension(".tif");
}

fs::path identity_of(const fs::path& path) {
    std::error_code error;
    const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? path : resolved;
}

void check_collisions(const std::vector<Conversion>& conversions) {
    std::map<fs::path, const Conversion*> by_output;
    for (const Conversion& conversion : conversions) {
        const auto [earlier, is_new] = by_output.emplace(identity_of(conversion.output), &conversion);
        if (is_new) continue;
        throw UsageError("{} and {} would both be written to {}. Rename one, or run them apart",
                         earlier->second->input.string(), conversion.input.string(), conversion.output.string());
    }
    for (const Conversion& conversion : conversions) {
        const auto writer = by_output.find(identity_of(conversion.input));
        if (writer == by_output.end() || writer->second == &conversion) continue;
        throw UsageError("the result of {} would replace the input {}. Choose another folder",
                         writer->second->input.string(), conversion.input.string());
    }
}

}  // namespace

bool names_folder(const fs::path& out) { return out.string().ends_with('/') || is_folder(out); }

std::vector<Conversion> plan_conversions(const std::vector<std::string>& inputs, const fs::path& out,
                                         const std::string& suffix, bool any_file) {
    if (!names_folder(out)) {
        if (inputs.size() > 1 || is_folder(inputs.front())) {
            throw UsageError("{} is one file, and there are several inputs. End it in / to make it a folder",
                             out.string());
        }
        if (!suffix.empty()) throw UsageError("--format is for an output folder. A file's suffix gives its format");
        return {{inputs.front(), out}};
    }
    std::vector<Conversion> conversions;
    for (const std::string& input : inputs) {
        for (const fs::path& file : is_folder(input) ? files_in(input, any_file) : std::vector<fs::path>{input}) {
            conversions.push_back({file, out / output_name(file, suffix)});
        }
    }
    check_collisions(conversions);
    return conversions;
}

}  // namespace wavelens
