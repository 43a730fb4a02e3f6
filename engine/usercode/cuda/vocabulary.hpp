#pragma once

#include <optional>
#include <string>

#include "engine/usercode/reading/tokens.hpp"

// CUDA's words, one at a time.
namespace wavelens {

/// What must stand before a translation: kernels/custom/cuda.h, and a stand-in for each of C's maths functions.
const std::string& cuda_prelude();

/// OpenCL C for a type, constant or function that CUDA or C++ supplies. Empty text for a word that is dropped.
std::optional<std::string> opencl_word(const std::string& word);

/// What a word belongs to, if OpenCL C 1.2 has nothing like it, and what to do.
struct Untranslatable {
    const char* feature;
    const char* advice;
};
std::optional<Untranslatable> untranslatable(const std::string& word);

/// Whether it is free as a name in CUDA, and taken in OpenCL C.
bool is_reserved_in_opencl(const std::string& word);
/// renamed() if it is.
std::string free_name(const std::string& name);

/// A user's name that OpenCL may have taken, and any text with the user's own names put back.
std::string renamed(const std::string& name);
std::string with_written_names(const std::string& text);

/// uchar3 and the other small vectors of 3, which in CUDA take the room of 3 and may lie anywhere.
bool is_unpadded_in_cuda(std::string_view type);

/// Whether a text, before preprocessing, is CUDA, or else C that needs the same help.
bool is_cuda(const Tokens& tokens);

}  // namespace wavelens
