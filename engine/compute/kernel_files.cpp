#include "engine/compute/kernel_files.hpp"

#include <algorithm>
#include <set>

#include "engine/base/error.hpp"
#include "engine/base/text.hpp"

namespace wavelens {
namespace {

void append_kernel_file(std::string_view name, std::set<std::string_view>& seen, std::string& source) {
    if (!seen.insert(name).second) return;
    const std::optional<std::string_view> text = embedded_kernel_text(name);
    if (!text) throw Error("there is no kernel file named {}", name);

    source += fmt::format("#line 1 \"{}\"\n", name);
    int number = 0;
    for (const std::string_view line : split(*text, '\n')) {
        ++number;
        if (line.starts_with("#include \"")) {
            append_kernel_file(split(line, '"')[1], seen, source);
            source += fmt::format("#line {} \"{}\"\n", number + 1, name);
        } else {
            source.append(line).push_back('\n');
        }
    }
}

}  // namespace

std::optional<std::string_view> embedded_kernel_text(std::string_view name) {
    const auto files = embedded_kernel_files();
    const auto file = std::ranges::find(files, name, &KernelFile::name);
    if (file == files.end()) return std::nullopt;
    return file->text;
}

std::string kernel_source(std::string_view name) {
    std::set<std::string_view> seen;
    std::string source;
    append_kernel_file(name, seen, source);
    return source;
}

}  // namespace wavelens
