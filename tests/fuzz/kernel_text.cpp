#include "tests/fuzz/kernel_text.hpp"

#include "engine/formats/file_access.hpp"
#include "engine/usercode/binding/launch.hpp"
#include "engine/usercode/cuda/translator.hpp"
#include "engine/usercode/cuda/vocabulary.hpp"
#include "engine/usercode/mapping.hpp"
#include "engine/usercode/reading/host_code.hpp"
#include "engine/usercode/reading/preprocessor.hpp"

namespace wavelens {
namespace {

/// With the signature that a driver would report, as far as the outline tells it.
void bind_without_a_device(const SourceOutline& outline, const Definition& kernel) {
    const Tokens& tokens = outline.tokens();
    constexpr Size kSize{37, 19};
    const DeviceImage colour{.planes = {{}, kSize, 3}, .format = {.channels = 3}};
    KernelCall call{.name = tokens[kernel.name].text,
                    .convention = KernelCall::Convention::WhereItFits,
                    .max_work_group = 256,
                    .device = {.max_buffer_bytes = 1 << 30, .local_memory_bytes = 32 << 10},
                    .inputs = {{"a", colour}, {"b", DeviceBitmap{.layout = {kSize, 4}}}},
                    .size = kSize,
                    .values = {{"k", 3}}};
    for (const TokenSpan parameter : kernel.parameters) {
        Declaration declared = outline.declaration(parameter);
        declared.declarators.resize(1);
        const std::string type = tokens[declared.specifiers.end - 1].text;
        const char* space = tokens.mentions(parameter, {"local", "__local"}) ? "local " : "global ";
        call.parameter_names.push_back(tokens[declared.declarators[0].name].text);
        call.parameter_types.push_back(declared.declarators[0].is_memory() ? space + type + "*" : type);
    }
    call.usage = read_usage(outline, call.name, given_factors(call));
    if (call.usage.arguments != std::ssize(call.parameter_names)) return;
    call.by_columns = keeps_columns(call);
    plan_launch(call);
}

}  // namespace

void read_kernel_text(std::string_view input) {
    const Tokens written(without_host_code(std::string(input)));
    SourceOutline outline(preprocess(written, kCudaDefines));
    if (const Definition* function = function_to_map(outline, "")) mapping_kernel(outline, *function, {"b"}, {}, false);
    for (const std::string& kernel : outline.kernel_names()) launch_literals(written, kernel);
    if (is_cuda(written)) outline = SourceOutline(translate_cuda(outline, outline.kernel_names(), {}));
    for (const Definition& definition : outline.definitions()) {
        if (definition.is_kernel) return bind_without_a_device(outline, definition);
    }
}

void plant_kernels(const std::filesystem::path& folder) {
    write_file(folder / "tile", R"(#define T 16
#if defined(T) && T > 2 * (1 + 1)
#define AT(p, x, y) p##n[clamp(y, 0, h - 1) * w + (x)]
#endif
typedef struct { uchar r, g, b; } Pixel;
float twice(float v) { return 2 * v; }
kernel void turn(global const float* in, constant float* mask, global Pixel* out, int w, int h, int k, local int* s) {
    local float tile[T][T + 1];
    int2 at = (int2)(get_global_id(0), get_group_id(1) * T + get_local_id(1));
    for (int j = -k; j <= k; ++j) tile[get_local_id(1)][get_local_id(0)] = AT(i, at.x, at.y + j) * mask[j + k];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (at.x < w && at.y < h) (out + at.x * h)[at.y].r = twice(tile[0][1]) > 1 ? 0x80 >> 3 : 1.5e-1f;
})",
               true);
    write_file(folder / "images", R"(kernel void f(read_only image2d_t src, write_only image2d_t dst, sampler_t s) {
    int2 p = {get_global_id(0), get_global_id(1)};
    write_imagef(dst, p, read_imagef(src, s, p / 2));
})",
               true);
    write_file(folder / "strings", R"seed(auto a = "kernel void f(global int* p, int k) {\n" \
    "p[get_global_id(0) / k] = 1'0; }", b = R"x(int g;)x", c = """ """;)seed",
               true);
    write_file(folder / "main", R"(#include <CL/cl.h>
cl_mem m;
kernel void f(global float* p, int height, int width) { p[get_global_id(0) * height + get_global_id(1)] = width; }
int main() { exit(0); })",
               true);
    write_file(folder / "cuda", R"(#include <cstdio>
namespace n { enum Way { Up, Down }; struct P { float x, y; }; using real = float; }
constexpr int N = 8;
__constant__ float table[N][2];
template <class T> __device__ T pick(T& a, const T* b, int c = 1) { return a = b[c] + table[Up][0]; }
extern "C" { template <typename T, int B = 4> __global__ void sum(const T* in, unsigned* bins, size_t n) {
    extern __shared__ n::real s[];
    for (auto i = blockIdx.x * blockDim.x + threadIdx.x, j = 0u; i < n; i += gridDim.x * blockDim.x) {
        __shared__ T t[B];
        float v = static_cast<float>(in[i]), *p = &s[0];
        switch (j) { case 0: pick(v, p); default: t[0] = make_float2(v, n::P{1, 2}.x).y; }
        atomicAdd(&bins[min(int(v), N - 1)], 1);
    }
} }
int main() { sum<float, 8><<<1, 2>>>(0, 0, 0); })",
               true);
}

}  // namespace wavelens
