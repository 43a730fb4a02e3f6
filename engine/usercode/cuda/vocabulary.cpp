#include "engine/usercode/cuda/vocabulary.hpp"

#include <algorithm>
#include <map>
#include <regex>

#include "engine/base/text.hpp"
#include "engine/compute/kernel_files.hpp"
#include "engine/usercode/reading/element.hpp"

namespace wavelens {
namespace {

constexpr std::string_view kStandIn = "cuda_";
constexpr std::string_view kRenamed = "_cu";

/// sqrt, sqrtf and __sqrtf, and so on.
std::string maths_stand_ins() {
    std::string text;
    const auto define = [&](std::string_view names, std::string_view parameters, std::string_view as_written,
                            std::string_view as_floats) {
        for (const std::string_view name : split(names, ' ')) {
            text +=
                fmt::format("#define cuda_{}({}) {}\n", name, parameters, fmt::format(fmt::runtime(as_written), name));
            for (const char* prefix : {"", "__"})
                text += fmt::format("#define cuda_{}{}f({}) {}({})\n", prefix, name, parameters, name, as_floats);
        }
    };
    define(
        "sqrt rsqrt cbrt exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh "
        "acosh atanh sinpi cospi erf erfc tgamma lgamma fabs floor ceil round trunc rint",
        "a", "{}(CUDA_REAL(a))", "(float)(a)");
    define("atan2 hypot fmod fmin fmax fdim copysign remainder", "a, b", "CUDA_COMMON({}, CUDA_REAL(a), b)",
           "(float)(a), (float)(b)");
    return text;
}

const std::map<std::string, std::string>& opencl_words() {
    static const auto words = [] {
        std::map<std::string, std::string> all = {{"constexpr", "const"},
                                                  {"auto", "__auto_type"},
                                                  {"nullptr", "0"},
                                                  {"NULL", "0"},
                                                  {"decltype", "__typeof__"},
                                                  {"__ldg", "*"},
                                                  {"cuComplex", "float2"},
                                                  {"cuFloatComplex", "float2"},
                                                  {"cufftComplex", "float2"},
                                                  {"cuDoubleComplex", "double2"},
                                                  {"cufftDoubleComplex", "double2"},
                                                  {"cufftReal", "float"},
                                                  {"dim3", "uint3"},
                                                  {"uchar1", "uchar"},
                                                  {"u_char", "uchar"},
                                                  {"Npp8u", "uchar"},
                                                  {"Npp32f", "float"}};
        for (const char* dropped : {"__device__", "__host__", "__global__", "__forceinline__", "__noinline__", "inline",
                                    "__inline__", "static", "extern", "register", "typename", "__restrict__",
                                    "__restrict", "noexcept", "__grid_constant__"})
            all[dropped] = "";
        for (const Token& token : Tokens(cuda_prelude())) {
            if (token.text.starts_with(kStandIn)) all[token.text.substr(kStandIn.size())] = token.text;
        }
        return all;
    }();
    return words;
}

}  // namespace

const std::string& cuda_prelude() {
    static const std::string prelude = std::string(embedded_kernel_text("custom/cuda.h").value()) + maths_stand_ins();
    return prelude;
}

std::optional<std::string> opencl_word(const std::string& word) {
    if (const auto type = word.ends_with("_t") ? builtin_type(word) : std::nullopt) return name_of(type->scalar);
    const auto found = opencl_words().find(word);
    return found == opencl_words().end() ? std::nullopt : std::optional(found->second);
}

std::optional<Untranslatable> untranslatable(const std::string& word) {
    // A word that ends in * stands for all that start so.
    static const std::vector<std::pair<std::string_view, Untranslatable>> features = {
        {"__shfl* __ballot* __any* __all* __match_* __reduce_* __activemask __syncwarp warpSize",
         {"warps", "Exchange the values through a __shared__ array, with __syncthreads() between."}},
        {"__syncthreads_*", {"voting barriers", "Vote with atomicAdd on a __shared__ int, then __syncthreads()."}},
        {"tex1D* tex2D* tex3D* surf1D* surf2D* surf3D* cudaTextureObject_t cudaSurfaceObject_t",
         {"textures and surfaces", "Read through a pointer, or write the kernel in OpenCL C with image2d_t."}},
        {"asm __asm __asm__", {"PTX assembly", "Say the same in C."}},
        {"curand*", {"cuRAND", "Hash the pixel's index, or give the step a picture of noise."}},
        {"thrust cub wmma nvcuda cv torch at", {"C++ libraries", "Use plain pointers and loops."}},
        {"this_grid tiled_partition coalesced_threads thread_block_tile grid_group",
         {"cooperative groups", "Only a thread_block and its sync are translated. To sync the grid, use two passes."}},
        {"half __half* half2 __float2half* __nv_*", {"CUDA's small floats", "Use float."}},
        {"new delete malloc free", {"allocation in a kernel", "Use an array of a fixed size."}},
        {"memcpy memset", {"C's library", "Write the loop."}},
        {"clock clock64", {"the GPU's clock", "The lab times each launch itself."}},
        {"this class virtual try throw operator", {"C++ classes", "Use a plain struct, and functions that take it."}}};
    for (const auto& [words, feature] : features) {
        for (const std::string_view known : split(words, ' ')) {
            if (known.ends_with('*') ? word.starts_with(known.substr(0, known.size() - 1)) : word == known)
                return feature;
        }
    }
    return std::nullopt;
}

bool is_reserved_in_opencl(const std::string& word) {
    return Token{word}.is_one_of({"kernel", "global", "local", "constant", "private", "generic", "half", "read_only",
                                  "write_only", "read_write", "restrict", "pipe", "barrier", "vec_step"});
}

bool is_unpadded_in_cuda(std::string_view type) {
    return Token{std::string(type)}.is_one_of({"uchar3", "char3", "ushort3", "short3"});
}

std::string renamed(const std::string& name) { return name + std::string(kRenamed); }

std::string free_name(const std::string& name) { return is_reserved_in_opencl(name) ? renamed(name) : name; }

std::string with_written_names(const std::string& text) {
    static const std::regex ours(fmt::format(R"(\b{}(?=\w)|{}\d*\b)", kStandIn, kRenamed));
    return std::regex_replace(text, ours, "");
}

bool is_cuda(const Tokens& tokens) {
    if (tokens.mentions({"__kernel", "get_global_id", "get_local_id", "get_group_id"})) return false;
    if (tokens.mentions({"__global__", "__device__"})) return true;
    if (tokens.mentions({"kernel"})) return false;
    for (int index = 0; index < tokens.size(); ++index) {
        const std::string& word = tokens[index].text;
        if ((word == "include" && tokens[index + 1] == "<") ||
            ((word.ends_with('f') || word.ends_with("_t")) && opencl_word(word)))
            return true;
    }
    return false;
}

}  // namespace wavelens
