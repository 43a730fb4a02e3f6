#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace wavelens {

struct KernelFile {
    /// Relative to kernels/.
    std::string_view name;
    std::string_view text;
};

/// Every file under kernels/, as it was at build time.
std::span<const KernelFile> embedded_kernel_files();

/// The text of one of them, if there is such a file.
std::optional<std::string_view> embedded_kernel_text(std::string_view name);

/// The embedded file `name` with each `#include "other"` replaced, once, by that embedded file. #line directives keep
/// the compiler's messages pointing at the real files.
std::string kernel_source(std::string_view name);

}  // namespace wavelens
