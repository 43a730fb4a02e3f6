#include "engine/compute/kernel_files.hpp"

#include <algorithm>
#include <set>

#include "engine/base/error.hpp"
#include "engine/base/text.hpp"

namespace wavelens {
namespace {

void append_kernel_file(std::string_view name, std::set<std::string_view>& seen, std::string& source) {
    if (!seen.insert(name).second) return;
    const auto files = embedded_kernel_files();
    const auto file = std::ranges::find(files, name, &KernelFile::name);
    if (file == files.end()) throw Error("there is no kernel file named {}", name);

    source += fmt::format("#line 1 \"{}\"\n", name);
    int number = 0;
    for (const std::string_view line : split(file->text, '\n')) {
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

std::string kernel_source(std::string_view name) {
    std::set<std::string_view> seen;
    std::string source;
    append_kernel_file(name, seen, source);
    return source;
}

}  // namespace wavelens
