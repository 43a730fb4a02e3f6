#pragma once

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

/// The embedded file `name` with each `#include "other"` replaced, once, by that embedded file. #line directives keep
/// the compiler's messages pointing at the real files.
std::string kernel_source(std::string_view name);

}  // namespace wavelens
