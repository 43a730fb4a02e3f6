#pragma once

#include <cstdint>
#include <vector>

#include "engine/io/codecs/codec.hpp"

namespace wavelens {

struct PageDirectory {
    /// Among all of the file's directories, from 0.
    int index = 0;
    std::uint64_t offset = 0;
};

bool is_reduced_copy_at(Bytes content, std::uint64_t offset);

/// Thumbnails and reduced copies are no pages, unless the file holds nothing else.
std::vector<PageDirectory> page_directories(Bytes content, int directory_count);

}  // namespace wavelens
