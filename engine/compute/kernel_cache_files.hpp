#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

// What PoCL keeps in its cache: for each program a folder XX/HASH with program.bc, and below it a library for each
// kernel and work-group size. Both kinds are renamed into place whole, so another process's work is never seen half
// done.
namespace wavelens {

/// The bitcode files and libraries of the `most_programs` programs that were used last.
std::vector<std::filesystem::path> compiled_kernel_files(const std::filesystem::path& cache, std::size_t most_programs);

/// Whether such a file starts as its format does, and is as long as it says.
bool is_whole_kernel_file(const std::filesystem::path& file);

}  // namespace wavelens
