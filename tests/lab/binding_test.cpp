#include <cmath>
#include <complex>
#include <numbers>

#include "engine/lab/verify.hpp"
#include "engine/usercode/binding/names.hpp"
#include "tests/lab/lab_test.hpp"
#include "tests/support/bitmaps.hpp"

namespace wavelens {
namespace {

using testing::AllOf;
using testing::Not;

std::string bindings_of(const std::string& step, const Picture& source = ramp_image()) {
    const CodeReport report = try_code(test_session(), typed(source, {step}), 0).report;
    return report.launches.empty() ? all_text(report.diagnoses) : to_text(report.launches.back());
}

Image run_kernel(const std::string& code, const Picture& source, const std::string& settings = "") {
    return result_of(typed(source, {kernel_step(code, settings)}));
}

std::string shifting_kernel(const std::string& name) {
    return "kernel void " + name + R"((global float* dst, global const float* src, int rows, int cols, int radius) {
        const int x = get_global_id(0), y = get_global_id(1);
        if (x < cols && y < rows) dst[y * cols + x] = src[y * cols + min(x + radius, cols - 1)]; })";
}

TEST(Names, AreReadInAnyStyle) {
    using Measure = NameSense::Measure;
    for (const char* name : {"w", "W", "cols", "numCols", "img_width", "imgwidth", "uiImageWidth", "size_x", "nx"})
        EXPECT_TRUE(sense_of(name).says(Measure::Width)) << name;
    for (const char* name : {"tileWidth", "maskWidth", "dst_w", "widthStep", "radius", "weight"})
        EXPECT_FALSE(sense_of(name).says(Measure::Width)) << name;
    EXPECT_EQ(sense_of("d_out").subject, NameSense::Subject::Output);
}

TEST(Bindings, GoByNameAndAskForWhatIsLeftWhateverTheKernelIsCalled) {
    for (const char* name : {"shift", "process"}) {
        EXPECT_THAT(said_about(kernel_step(shifting_kernel(name))),
                    AllOf(HasSubstr("int radius, has no value"), HasSubstr("values=radius=")));
        EXPECT_EQ(bindings_of(kernel_step(shifting_kernel(name), ",values=radius=2")),
                  std::string(name) +
                      ": dst = result, src = a, rows = height (4), cols = width (8), radius = 2; launched on 8 x 4");
    }
    EXPECT_THAT(bindings_of(kernel_step(shifting_kernel("shift"))), HasSubstr("radius = ?"));
}

TEST(Bindings, TakeAFloatFromTheHostsLaunchAndOfferAWholeNumber) {
    const auto launched = [](const std::string& type, const std::string& launches, const std::string& more = "") {
        return kernel_step("__global__ void k(float* p, " + type +
                               " gain) { p[blockIdx.x * blockDim.x + threadIdx.x] *= gain; }\n"
                               "void host(float* p, float g) { " +
                               launches + " }",
                           more);
    };
    const std::string once = "k<<<dim3(2, 1), 16>>>(p, -2.5f);";
    EXPECT_EQ(result_of(typed(ramp_image(), {launched("float", once)})).sample(2, 0), -5);
    EXPECT_THAT(bindings_of(launched("float", once, ",values=gain=3")), HasSubstr("gain = 3"));
    for (const char* other : {"k<<<2, 16>>>(p, 2.5f);", "k<<<2, 16>>>(p, g);", "k<<<2, 16>>>(p, -2.5f * g);"})
        EXPECT_THAT(said_about(launched("float", once + other)), HasSubstr("gain, has no value")) << other;
    EXPECT_THAT(said_about(launched("int", "k<<<2, 16>>>(p, 7);")), HasSubstr("The host code passes 7."));
}

TEST(Bindings, GiveWayToTheUsers) {
    const std::string step = kernel_step(shifting_kernel("shift"), ",bind=radius=width / 4; src=b,b=other");
    const Image other = float_picture({8, 4}, [](int x, int) { return 100 * x; });
    EXPECT_EQ(result_of(with_other(typed(ramp_image(), {step}), other)).sample(1, 0), 300);
    EXPECT_THAT(said_about(kernel_step(shifting_kernel("shift"), ",bind=radius=1; src=sideways")),
                HasSubstr("cannot be bound to \"sideways\""));
    EXPECT_THAT(said_about(kernel_step(shifting_kernel("shift"), ",bind=radius=1; radios=2")),
                HasSubstr("binds radios, which the code does not take"));
    EXPECT_THAT(error_of([] { parse_step("kernel:code=x,bind=a"); }), HasSubstr("bind must be like"));
}

TEST(Bindings, KeepTheConventionOfAKernelThatASavedStepNames) {
    const Image colour = noise_image({5, 3}, {.channels = 3}, 1);
    const std::string code = R"(kernel void mine(global float* o, global const float* i, int p, int q, int r) {
        for (int k = 0; k < r; ++k) o[(k * q + get_global_id(1)) * p + get_global_id(0)] = k; })";
    EXPECT_EQ(run_kernel(code, colour, ",name=mine").sample(4, 2, 2), 2);
}

TEST(Bindings, RefuseAPictureThatTheCodeCannotTake) {
    const std::string square = R"(kernel void copy(global const uchar* in, global uchar* out, int N) {
        int r = get_global_id(1), c = get_global_id(0);
        if (r < N && c < N) out[r * N + c] = in[r * N + c]; })";
    EXPECT_THAT(said_about(kernel_step(square)), HasSubstr("The code is for a square"));
    EXPECT_EQ(said_about(kernel_step(square), ramp_image({5, 5})), "");
    EXPECT_THAT(said_about(kernel_step(square), float_picture({5, 5}, [](int, int) { return 0.25; })),
                HasSubstr("in holds uchar"));
    EXPECT_THAT(said_about(kernel_step(
                    "kernel void f(global float* p) { p[get_global_id(1) * 512 + get_global_id(0)] *= 2; }")),
                HasSubstr("has rows of 512"));
}

TEST(Bindings, TakeEveryScalarAndVector) {
    const Image source = ramp_image({7, 3});
    for (const char* type : {"char", "short", "ulong", "float3", "uchar16", "int2", "float8"}) {
        const std::string code = fmt::format(
            "kernel void f(global const {0}* in, global {0}* out, {0} k) {{ out[get_global_id(0)] = "
            "in[get_global_id(0)] + k; }}",
            type);
        EXPECT_EQ(largest_difference(run_kernel(code, source, ",values=k=3"),
                                     float_picture({7, 3}, [](int x, int y) { return 7 * y + x + 3; })),
                  0)
            << type;
    }
    const Image halves = run_kernel(
        "kernel void f(global const half* in, global half* out) { vstore_half(vload_half(get_global_id(0), in) * "
        "-0.375f, get_global_id(0), out); }",
        source);
    EXPECT_EQ(halves.sample(6, 2), -7.5);
}

TEST(Bindings, TellBytesThatWentUnwrittenFromBytesThatLookSo) {
    const Image every_byte = ramp_image({64, 4});
    const auto kernel = [](const char* test) {
        return kernel_step(
            fmt::format("kernel void f(global const uchar* in, global uchar* out) {{ int i = get_global_id(0); if ({}) "
                        "out[i] = 0xC5; }}",
                        test));
    };
    EXPECT_EQ(said_about(kernel("in[i] < 256 + i"), every_byte), "");
    EXPECT_THAT(said_about(kernel("in[i] != 70"), every_byte), AllOf(HasSubstr("1 of 256"), HasSubstr("x = 6, y = 1")));
    EXPECT_EQ(result_of(typed(every_byte, {kernel("in[i] != 70")})).sample(6, 1), 0);
}

TEST(Bindings, NameAnUnsetWorkGroupAsTheCause) {
    const std::string step =
        kernel_step(kernel_with("local float tile[4][4];\nconst int u = get_local_id(0), v = get_local_id(1);\n"
                                "if (u < 4 && v < 4) tile[v][u] = a[i];\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
                                "if (get_local_size(0) == 4 && get_local_size(1) == 4) out[i] = tile[v][u];"));
    EXPECT_THAT(said_about(step, ramp_image({7, 5})),
                AllOf(HasSubstr("left unwritten"), HasSubstr("No work-group size is set"), HasSubstr("local=4x4")));
}

TEST(Bindings, LetCodeThatWritesOnlySomePixelsDrawOnThePicture) {
    const std::string step = kernel_step(
        "kernel void line(global float* image, int w) { int x = get_global_id(0), y = get_global_id(1); if (x == y) "
        "image[y * w + x] = -1; }");
    EXPECT_EQ(said_about(step), "");
    EXPECT_EQ(largest_difference(result_of(typed(ramp_image(), {step})),
                                 float_picture({8, 4}, [](int x, int y) { return x == y ? -1 : 8 * y + x; })),
              0);
}

TEST(Bindings, TakeSizesFromHowTheIndexStepsAndNotFromABorder) {
    const std::string pooling =
        R"(kernel void pool(global const float* in, global float* out, int P, int Q, int outH, int outW) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x >= outW || y >= outH) return;
        out[y * outW + x] = 0;
        for (int j = 0; j < 2; ++j) for (int i = 0; i < 2; ++i) out[y * outW + x] += in[(2 * y + j) * Q + 2 * x + i]; })";
    EXPECT_EQ(largest_difference(run_kernel(pooling, ramp_image({7, 5})),
                                 float_picture({3, 2}, [](int x, int y) { return 56 * y + 8 * x + 16; })),
              0);
    const std::string border = R"(kernel void frame(global const float* in, global float* out, int M, int N, int edge) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x < N && y < M) out[y * N + x] = x < edge || y >= M - edge ? 0 : in[y * N + x]; })";
    EXPECT_THAT(bindings_of(kernel_step(border)), HasSubstr("M = height (4), N = width (8), edge = ?"));
}

TEST(Bindings, GiveTheResultsSizesToThoseNamedForIt) {
    const std::string code =
        R"(kernel void thin(global const uchar* in, global uchar* out, int inW, int inH, int outW, int outH) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x < outW && y < outH) out[y * outW + x] = in[4 * y * inW + 4 * x]; })";
    const Image colour = noise_image({19, 13}, {.channels = 3}, 1);
    for (const auto& [settings, size] : {std::pair{"", Size{4, 3}}, {",size=3x2", {3, 2}}}) {
        const Image result = run_kernel(code, colour, settings);
        EXPECT_EQ(result.size(), size);
        EXPECT_EQ(result.sample(2, 1, 2), colour.sample(8, 4, 2));
    }
}

TEST(Bindings, DefineWhatTheHostWouldHave) {
    const std::string code = "kernel void f(global float* data) { data[get_global_id(0)] *= SCALE; }";
    EXPECT_THAT(said_about(kernel_step(code)), HasSubstr("values=SCALE="));
    EXPECT_EQ(said_about(kernel_step(code, ",values=SCALE=1.5")), "");
    EXPECT_EQ(run_kernel(code, ramp_image(), ",values=SCALE=1.5").sample(2, 0), 3);
}

TEST(PlainFunctions, AreMappedOverThePixels) {
    const auto of_two = [](const std::string& code, const std::string& settings = "") {
        return result_of(with_other(typed(ramp_image(), {kernel_step(code, ",b=other" + settings)}),
                                    float_picture({8, 4}, [](int, int) { return 9; })))
            .sample(3, 1);
    };
    EXPECT_EQ(of_two("float less(float y, float x) { return y - x; }"), 2);
    EXPECT_EQ(of_two("float twice(float v) { return 2 * v; }\nfloat f(float gain, float p, float q) { return gain * "
                     "twice(p) + q; }",
                     ",values=gain=3"),
              75);
    EXPECT_EQ(of_two("__device__ float f(float b, float a) { return a + sqrtf(b); }"), 14);
    EXPECT_EQ(
        run_kernel("int f(int v, int x, int y, int width) { return v + 100 * x + 1000 * y + width; }", ramp_image())
            .sample(3, 1),
        1319);
    EXPECT_THAT(said_about(kernel_step("float add(float a, float b) { return a + b; }")), HasSubstr("b=FILE"));
}

TEST(Cuda, HasItsErrorsAtTheUsersLineAndColumn) {
    const std::string start = "#include <cstdio>\n__device__ float f(const float* p) {\n";
    const std::string end = "\n}\n__global__ void k(float* data) { data[threadIdx.x] = f(data); }";
    EXPECT_EQ(said_about(kernel_step(start + "return sqrtf(p[threadIdx.x]) + unknown + unknown;" + end)),
              "code:3:32: error: use of undeclared identifier 'unknown'\n");
    EXPECT_THAT(said_about(kernel_step(start + "return (p[0];" + end)),
                HasSubstr("code:3:8: error: this ( is never closed"));
    for (const auto& [body, named] : {std::pair{"return __shfl_down_sync(~0, p[0], 1);", "__shfl_down_sync (warps)"},
                                      {"return tex2D<float>(0, 1, 2);", "tex2D (textures"},
                                      {"return f(p);", "the recursion of f"},
                                      {"asm(\"exit;\");", "PTX"}})
        EXPECT_THAT(said_about(kernel_step(fmt::format("{}{}{}", start, body, end))),
                    AllOf(HasSubstr("code:3:"), HasSubstr(named), HasSubstr("cannot be translated")));
}

TEST(Cuda, TranslatesOnlyTheKernelThatIsChosen) {
    const std::string code =
        "__global__ void warp(float* p) { p[0] = __shfl_xor(p[0], 1); }\n__global__ void dot(float* p) { p[blockIdx.x] "
        "+= 1; }";
    EXPECT_THAT(said_about(kernel_step(code)), AllOf(HasSubstr("several kernels: warp, dot"), HasSubstr("passes=")));
    EXPECT_EQ(run_kernel(code, ramp_image(), ",name=dot").sample(7, 3), 32);
}

/// By the definition.
std::complex<double> dft_bin(const Image& image, int channel, int column, int row) {
    const auto [width, height] = image.size();
    std::complex<double> sum;
    for (int index = 0; index < width * height; ++index) {
        const int x = index % width;
        const int y = index / width;
        sum += double(image.sample(x, y, channel)) *
               std::polar(1.0, -2 * std::numbers::pi * (double(column) * x / width + double(row) * y / height));
    }
    return sum;
}

TEST(Passes, MakeATwoDimensionalTransformOfRowsAndATranspose) {
    for (const Size size : {Size{18, 7}, Size{5, 1}}) {
        const Image source = noise_image(size, {.channels = 3}, 1);
        const Image bins = result_of(typed(source, {template_step("fft-2d")}));
        ASSERT_EQ(bins.size(), size);
        ASSERT_TRUE(bins.format().complex);
        for (int index = 0; index < int(size.area()); ++index) {
            const int x = index % size.width;
            const int y = index / size.width;
            ASSERT_LT(
                std::abs(std::complex<double>(bins.sample(x, y, 4), bins.sample(x, y, 5)) - dft_bin(source, 2, x, y)),
                0.05)
                << x << ", " << y;
        }
    }
}

TEST(Passes, AreVerifiedAndTimedAgainstOurTransform) {
    const Image source = noise_image({18, 7}, {}, 1);
    Document document = typed(source, {template_step("fft-2d")});
    const Verification verification = verify_step(test_session(), document, 0);
    EXPECT_THAT(verification.method, HasSubstr("our own 2-D transform"));
    EXPECT_TRUE(verification.difference.agrees());
    const auto results = compare_versions(
        test_session(), document, 0, {{"mine", document.recipe[0]}, own_transform_for(document.recipe[0]).value()});
    EXPECT_GT(results.at(1).device_ms, 0);
    EXPECT_TRUE(results.at(1).difference.agrees());

    // One small bin is wrong, beside a large zero frequency.
    document = typed(float_picture({67, 71}, [](int x, int y) { return 200 + (x * x + 3 * y * y) % 5; }),
                     {template_step("fft-2d")});
    EXPECT_TRUE(verify_step(test_session(), document, 0).difference.agrees());
    std::string wrong = document.recipe[0].text("code");
    document.recipe[0].set("code", wrong.replace(wrong.rfind("[across][down]"), 14,
                                                 "[across][down] + (width == 71 && top + across == 30 ? 20 : 0)"));
    EXPECT_FALSE(verify_step(test_session(), document, 0).difference.agrees());
}

TEST(Passes, GoThereAndBack) {
    const Image source = noise_image({18, 7}, {.channels = 3}, 1);
    for (const char* passes : {"forward transpose transpose inverse", "forward-rows inverse-rows",
                               "forward inverse-rows transpose inverse-rows transpose"}) {
        const Image result = result_of(typed(source, {template_step("fft-2d", std::string(",passes=") + passes)}));
        EXPECT_EQ(result.format(), source.format()) << passes;
        EXPECT_EQ(largest_difference(result, source), 0) << passes;
    }
}

TEST(Templates, OrBitmapsOfAnyDepthByTheirBytes) {
    for (const int depth : kBitmapDepths) {
        const Bitmap a = random_bitmap({{33, 5}, depth}, 1);
        const Bitmap b = random_bitmap({{33, 5}, depth}, 2);
        const Picture result =
            test_session().result(with_other(typed(a, {template_step("or-4-and-8-bits", ",b=other")}), b));
        EXPECT_TRUE(same_bitmap(std::get<Bitmap>(result),
                                bitmap_of(a.layout(), [&](int x, int y) { return a.pixel(x, y) | b.pixel(x, y); })));
    }
}

TEST(Diagnoses, AdviseOnAlignmentWithOrWithoutACast) {
    for (const char* value : {"(global ushort*)&bytes[i]", "&bytes[i]", "bytes + i"}) {
        const std::string said = said_about(
            kernel_step(fmt::format("kernel void f(global uchar* bytes, global ushort* out) {{\nint i = "
                                    "get_global_id(0) * 2;\nglobal ushort* pair = {};\nout[i / 2] = *pair; }}",
                                    value)));
        EXPECT_THAT(said, AllOf(HasSubstr("code:3:"), HasSubstr("may be unaligned"), HasSubstr("vload2"),
                                Not(HasSubstr("incompatible"))))
            << value;
    }
}

}  // namespace
}  // namespace wavelens
