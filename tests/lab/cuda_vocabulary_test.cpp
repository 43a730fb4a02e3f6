// What each of CUDA's own functions gives once it is translated. The expected values are those of nvcc's build.

#include <cmath>
#include <numbers>
#include <regex>

#include <gmock/gmock.h>

#include "engine/compute/kernel_files.hpp"
#include "tests/lab/lab_test.hpp"

namespace wavelens {
namespace {

struct CudaCall {
    /// It may use `one`, a float that the compiler cannot know, `n`, the same as an int, and the variables of
    /// kernel_of_calls().
    std::string expression;
    double expected;
};

std::vector<CudaCall> cuda_calls() {
    constexpr double kPi = std::numbers::pi;
    return {{"CUDART_PI_F", kPi},
            {"one / CUDART_INF_F", 0},
            {"isnan(one * CUDART_NAN_F) ? 1 : 0", 1},
            {"UINT8_MAX + UINT16_MAX + (UINT32_MAX >> 31)", 255 + 65535 + 1},
            {"min(one, 0.5) + max(n, 2)", 2.5},
            {"umin(-n, 3) + (umax(-n, 3) >> 30)", 6},
            {"clamp(7 * one, 0, 5) + lerp(2.0f, 4.0f, one / 4)", 7.5},
            {"abs(-3 * n) - 5 + abs(-one / 2)", -1.5},
            {"nearbyintf(2.5f * one) + 10 * lrintf(3.5f * one)", 42},
            {"lroundf(2.5f * one) + 10 * lround(-2.5f * one)", -27},
            {"fmaf(2, 3, n) + __fmaf_rn(n, 4, 0.5)", 11.5},
            {"ldexpf(3, 2 * n)", 12},
            {"(t = modff(2.25f * one, &s), 10 * s + t)", 20.25},
            {"(sincosf(one, &s, &t), s - 2 * t)", std::sin(1) - 2 * std::cos(1)},
            {"(sincos(one, &s, &t), s - 2 * t)", std::sin(1) - 2 * std::cos(1)},
            {"(__sincosf(one, &s, &t), s - 2 * t)", std::sin(1) - 2 * std::cos(1)},
            {"(sincospif(one / 6, &s, &t), s - 2 * t)", 0.5 - std::numbers::sqrt3},
            {"norm3df(2, 3, 6 * n)", 7},
            {"normcdff(one)", 0.8413447},
            {"__saturatef(3 * one) + saturate(-one) + saturate(one / 4)", 1.25},
            {"__saturatef(one * CUDART_NAN_F)", 0},
            {"fdividef(n, 2) + __fdividef(n, 4) + __fdiv_rn(n, 8)", 0.875},
            {"__fadd_rn(n, 2) * __fsub_rn(n, 8) + __fmul_rn(n, 0.5)", -20.5},
            {"__frcp_rn(4 * n) + __fsqrt_rn(9 * n)", 3.25},
            {"__float2int_rn(-2.5f * one) + 10 * __float2int_rz(-2.7f * one)", -22},
            {"__float2int_rd(-2.2f * one) + 10 * __float2int_ru(2.2f * one)", 27},
            {"__float2int_rn(1e20f * one) >> 28", 7},
            {"__float2uint_rn(3.5f * one) + 10 * __float2uint_rz(3.7f * one) + __float2uint_rz(-one)", 34},
            {"__int2float_rn(-n) + __uint2float_rn(-n) / 1073741824", 3},
            {"(__float_as_int(-one) >> 23) + (int)(__float_as_uint(-one) >> 23)", -129 + 383},
            {"__int_as_float(n << 30) + __uint_as_float(0xbfc00000u * n)", 0.5},
            {"__mul24(-3 * n, 1000) + (int)__umul24(n, 7)", -2993},
            {"__mulhi(-n, 1 << 30) + 10 * (int)__umulhi(-n, 8)", 69},
            {"__sad(-n, 4, 10) + __usad(n, 4, 100)", 118},
            {"__popc(-n) + 100 * __popcll(-n)", 6432},
            {"__clz(n) + 100 * __clz(n - 1)", 3231},
            {"__ffs(8 * n) + 100 * __ffs(n - 1)", 4},
            {"__brev(6 * n) >> 28", 6},
            {"sqrt(2 * n) + rsqrtf(4 * n) + __expf(n)", std::numbers::sqrt2 + 0.5 + std::numbers::e},
            {"(int)pow(2, 10 * n)", 1024},
            {"(int)pow(10 * n, 2)", 100},
            {"(int)powf(2, 10 * n)", 1024},
            {"(int)powf(10 * n, 2)", 100},
            {"(int)pow(10 * one, 3 * one)", 1000},
            {"powf(2, -n) + pow(2.5f * one, 2) + powf(-2 * one, 3) + __powf(4, one / 2)", 0.75},
            {"(int)fabs(-16777217 * n) - 16777216", 1},
            {"fmodf(-7 * n, 4) + atan2f(n, -1)", -3 + 0.75 * kPi},
            {"cuCrealf(cuCmulf(z, w)) + 10 * cuCimagf(cuCmulf(z, w))", 11 + 10 * -2},
            {"cuCdivf(z, w).x + 10 * cuCdivf(z, w).y", -1 + 10 * 2},
            {"cuCaddf(z, w).y + 10 * cuCsubf(z, w).x + 100 * cuConjf(z).y + cuCabsf(z)", 2 + 20 - 400 + 5},
            // An atomic gives the former value, which is 6.
            {"(k = atomicAdd(word, n), 100 * k + *word)", 607},
            {"(k = atomicSub(word, n), 100 * k + *word)", 605},
            {"(k = atomicMin(word, -n), 100 * k + *word)", 599},
            {"(k = atomicMax(word, 9 * n), 100 * k + *word)", 609},
            {"(k = atomicAnd(word, 3 * n), 100 * k + *word)", 602},
            {"(k = atomicOr(word, 3 * n), 100 * k + *word)", 607},
            {"(k = atomicXor(word, 3 * n), 100 * k + *word)", 605},
            {"(k = atomicExch(word, n), 100 * k + *word)", 601},
            {"(k = atomicCAS(word, 6, n), 100 * k + atomicCAS(word, 6, 9) + 10 * *word)", 611},
            {"(k = atomicInc(count, 7), 100 * k + 10 * atomicInc(count, 7) + atomicAdd(count, 0))", 670},
            {"(s = atomicAdd(sum, one / 2), 100 * s + *sum)", 606.5}};
}

/// Each thread makes one call.
std::string kernel_of_calls(const std::vector<CudaCall>& calls) {
    std::string cases;
    for (int index = 0; const CudaCall& call : calls)
        cases += fmt::format("    case {}: result = {}; break;\n", index++, call.expression);
    return R"(__global__ void calls(const float* in, float* out, int size) {
  __shared__ int words[16];
  __shared__ unsigned counts[16];
  __shared__ float sums[16];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int* word = &words[threadIdx.x];
  unsigned* count = &counts[threadIdx.x];
  float* sum = &sums[threadIdx.x];
  *word = 6, *count = 6, *sum = 6;
  __threadfence();
  __threadfence_block();
  __syncthreads();
  if (i >= size) return;
  const float one = in[i];
  const int n = one;
  assert(n == 1);
  const cuComplex z = make_cuComplex(3 * n, 4), w = make_cuFloatComplex(n, -2);
  float result = 0, s, t;
  int k;
  switch (i) {
)" + cases +
           "  }\n  out[i] = result;\n}\n";
}

TEST(CudaVocabulary, GivesWhatCudaDoes) {
    const std::vector<CudaCall> calls = cuda_calls();
    const Image ones = float_picture({static_cast<int>(calls.size()), 1}, [](int /*x*/, int /*y*/) { return 1; });
    const Image results = result_of(typed(ones, {kernel_step(kernel_of_calls(calls), ",local=16")}));
    for (int index = 0; const CudaCall& call : calls)
        EXPECT_NEAR(results.sample(index++, 0), call.expected, 1e-4) << call.expression;
}

TEST(CudaVocabulary, HasACallOfEachWord) {
    const std::string header(embedded_kernel_text("custom/cuda.h").value());
    const std::string kernel = kernel_of_calls(cuda_calls());
    const std::regex stand_in(R"(\bcuda_(?!NAME)(\w+))");
    for (std::sregex_iterator word(header.begin(), header.end(), stand_in); word != std::sregex_iterator(); ++word)
        EXPECT_TRUE(std::regex_search(kernel, std::regex("\\b" + word->str(1) + "\\b"))) << word->str(1);
}

}  // namespace
}  // namespace wavelens
