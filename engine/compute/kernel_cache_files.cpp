#include "engine/compute/kernel_cache_files.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <functional>

#include <link.h>

namespace wavelens {
namespace {

namespace fs = std::filesystem;

/// Empty for what is not a folder. Other processes change the cache meanwhile, so nothing here throws.
std::vector<fs::directory_entry> entries_in(const fs::path& folder) {
    std::vector<fs::directory_entry> entries;
    std::error_code error;
    for (fs::directory_iterator next(folder, error); !error && next != fs::directory_iterator();
         next.increment(error)) {
        entries.push_back(*next);
    }
    return entries;
}

/// PoCL writes hashes in the letters A to P. Whatever else a user keeps in the folder is left alone.
bool is_hash(const fs::path& folder, std::size_t least_length, std::size_t most_length) {
    const std::string name = folder.filename();
    return name.size() >= least_length && name.size() <= most_length &&
           name.find_first_not_of("ABCDEFGHIJKLMNOP") == std::string::npos;
}

void collect_compiled_files(const fs::path& folder, std::vector<fs::path>& files) {
    for (const fs::directory_entry& entry : entries_in(folder)) {
        std::error_code gone;
        if (entry.is_symlink(gone)) continue;
        if (entry.is_directory(gone)) {
            collect_compiled_files(entry, files);
        } else if (entry.path().filename() == "program.bc" || entry.path().extension() == ".so") {
            files.push_back(entry);
        }
    }
}

template <typename Value>
bool read_at(std::ifstream& file, std::uint64_t offset, Value& value) {
    file.seekg(static_cast<std::streamoff>(offset));
    return file.read(reinterpret_cast<char*>(&value), sizeof(value)).good();
}

/// Linkers put the table of sections last.
bool is_whole_library(std::ifstream& file) {
    ElfW(Ehdr) header{};
    ElfW(Shdr) last{};
    return read_at(file, 0, header) && std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_shnum > 0 &&
           read_at(file, header.e_shoff + (header.e_shnum - 1) * sizeof(last), last) && last.sh_type != SHT_NULL;
}

/// After its magic number, bitcode is a row of blocks: a word that opens one, its length in words, and its content.
bool is_whole_bitcode(std::ifstream& file, std::uint64_t file_bytes) {
    constexpr std::uint32_t kMagic = 0xDEC04342;
    constexpr std::uint32_t kOpenBlock = 1;
    std::uint32_t magic = 0;
    if (!read_at(file, 0, magic) || magic != kMagic) return false;
    std::uint64_t offset = sizeof(magic);
    for (std::array<std::uint32_t, 2> head{}; offset < file_bytes; offset += sizeof(head) + 4ULL * head[1]) {
        if (!read_at(file, offset, head) || (head[0] & 3) != kOpenBlock) return false;
    }
    return offset == file_bytes && offset > sizeof(magic);
}

}  // namespace

std::vector<fs::path> compiled_kernel_files(const fs::path& cache, std::size_t most_programs) {
    std::vector<std::pair<fs::file_time_type, fs::path>> programs;
    for (const fs::directory_entry& group : entries_in(cache)) {
        if (!is_hash(group, 2, 2)) continue;
        for (const fs::directory_entry& program : entries_in(group)) {
            if (!is_hash(program, 32, 64)) continue;
            std::error_code missing;
            const fs::file_time_type used = fs::last_write_time(program.path() / "last_accessed", missing);
            programs.emplace_back(missing ? fs::last_write_time(program, missing) : used, program);
        }
    }
    std::ranges::sort(programs, std::greater());
    programs.resize(std::min(programs.size(), most_programs));
    std::vector<fs::path> files;
    for (const auto& program : programs) collect_compiled_files(program.second, files);
    return files;
}

bool is_whole_kernel_file(const fs::path& file) {
    std::ifstream stream(file, std::ios::binary);
    std::error_code gone;
    return file.extension() == ".so" ? is_whole_library(stream) : is_whole_bitcode(stream, fs::file_size(file, gone));
}

}  // namespace wavelens
