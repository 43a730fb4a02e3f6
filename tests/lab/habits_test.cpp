// Ways of writing a kernel that look like another, and would give a wrong picture if they were taken for it.
#include <cmath>

#include "tests/lab/lab_test.hpp"

namespace wavelens {
namespace {

class Habits : public testing::Test {
protected:
    static constexpr int kWidth = 14;
    static constexpr int kHeight = 9;
    static constexpr Size kSize{kWidth, kHeight};

    /// Kernels with the id i, and with x and y.
    static std::string flat(const std::string& numbers, const std::string& body, const std::string& buffers = kBytes) {
        return "kernel void f(" + buffers + ", " + numbers + ") { int i = get_global_id(0);\n" + body + " }";
    }
    static std::string square(const std::string& numbers, const std::string& body,
                              const std::string& buffers = kBytes) {
        return "kernel void f(" + buffers + ", " + numbers + ") { int x = get_global_id(0), y = get_global_id(1);\n" +
               body + " }";
    }

    /// Expects no finding.
    void expect(const std::string& code, const std::string& settings, const Image& source, Size size, int channels,
                const std::function<double(int, int, int)>& rule) const {
        const Document document = with_other(typed(source, {kernel_step(code, settings)}), small);
        ASSERT_EQ(all_text(try_code(test_session(), document, 0).report.diagnoses), "") << code;
        const Image found = result_of(document);
        ASSERT_EQ(found.size(), size) << code;
        ASSERT_EQ(found.format().channels, channels) << code;
        for (int index = 0; index < int(size.area()) * channels; ++index) {
            const int x = index % size.width, y = index / size.width % size.height, channel = index / int(size.area());
            ASSERT_EQ(found.sample(x, y, channel), rule(x, y, channel)) << x << ", " << y << ", " << channel << "\n"
                                                                        << code;
        }
    }

    static constexpr const char* kBytes = "global const uchar* in, global uchar* out";
    const Image grey = noise_image(kSize, {}, 1);
    const Image colour = noise_image(kSize, {.channels = 3}, 2);
    const Image small = noise_image({5, 3}, {}, 3);
};

TEST_F(Habits, ANumberThatOnlyHasTheNameOfASizeIsAskedFor) {
    const std::string sides = "int width, int height, int ";
    for (const auto& [name, code] : std::vector<std::pair<std::string, std::string>>{
             {"w",
              square(sides + "w", "for (int k = -w; k <= w; ++k) out[y * width + x] = in[y * width + max(x + k, 0)];")},
             {"w", flat("int n, int w", "if (i < n) out[i] = in[i] * w >> 8;")},
             {"n", flat("int n", "out[i] = in[i] + n;")},
             {"bands", square(sides + "bands", "out[y * width + x] = in[y * width + x] * bands / 256;")},
             {"rows", square(sides + "rows", "out[y * width + x] = in[(y + rows) % height * width + x];")},
             {"pixels",
              square(sides + "pixels", "out[y * width + x] = in[y / pixels * pixels * width + x / pixels * pixels];")},
             {"k", square(sides + "k",
                          "if (x < width * k && y < height * k) out[y * width * k + x] = in[y / k * width + x / k];")},
             {"k", square(sides + "k", "out[y * (width / k) + x] = in[y * k * width + x * k];")}})
        EXPECT_THAT(said_about(kernel_step(code), grey), HasSubstr("int " + name + ", has no value")) << code;
}

TEST_F(Habits, AGivenFactorSetsTheResultsSize) {
    const std::string numbers = "int w, int h, int k";
    expect(square(numbers, "if (x < w * k && y < h * k) out[y * w * k + x] = in[y / k * w + x / k];"), ",values=k=3",
           grey, {3 * kWidth, 3 * kHeight}, 1, [&](int x, int y, int) { return grey.sample(x / 3, y / 3); });
    expect(square(numbers, "if (x < w / k && y < h / k) out[y * (w / k) + x] = in[y * k * w + x * k];"), ",bind=k=3",
           colour, {4, 3}, 3, [&](int x, int y, int channel) { return colour.sample(3 * x, 3 * y, channel); });
    expect(square(numbers, "if (x < w + k && y < h + k) out[y * (w + k) + x] = in[min(y, h - 1) * w + min(x, w - 1)];"),
           ",values=k=2", grey, {kWidth + 2, kHeight + 2}, 1,
           [&](int x, int y, int) { return grey.sample(std::min(x, kWidth - 1), std::min(y, kHeight - 1)); });
}

TEST_F(Habits, EachInputHasItsOwnSizes) {
    expect(square("int w1, int h1, int w2, int h2",
                  "if (x < w1 && y < h1) out[y * w1 + x] = x < w2 && y < h2 ? in2[y * w2 + x] : in1[y * w1 + x];",
                  "global const uchar* in2, global const uchar* in1, global uchar* out"),
           ",b=other", grey, kSize, 1, [&](int x, int y, int) { return (x < 5 && y < 3 ? small : grey).sample(x, y); });
    expect(square("int tw, int th, int iw, int ih",
                  "if (x > iw - tw || y > ih - th) return; int sum = 0;\nfor (int v = 0; v < th; ++v) for (int u = 0; "
                  "u < tw; ++u) "
                  "sum += abs(image[(y + v) * iw + x + u] - shape[v * tw + u]);\nscore[y * (iw - tw + 1) + x] = sum;",
                  "global const uchar* shape, global const uchar* image, global int* score"),
           ",b=other", grey, {kWidth - 4, kHeight - 2}, 1, [&](int x, int y, int) {
               double sum = 0;
               for (int tap = 0; tap < 15; ++tap)
                   sum += std::abs(grey.sample(x + tap % 5, y + tap / 5) - small.sample(tap % 5, tap / 5));
               return sum;
           });
}

TEST_F(Habits, PicturesKeptByColumns) {
    expect(square("int rows, int cols",
                  "if (x < rows && y < cols) out[x + y * rows] = in[x + min(y + 1, cols - 1) * rows];"),
           "", colour, kSize, 3,
           [&](int x, int y, int channel) { return colour.sample(std::min(x + 1, kWidth - 1), y, channel); });
    const std::string sides = "int width, int height";
    expect(square(sides, "if (x < width && y < height) out[y * width + x] = in[x * height + y];"), "", grey,
           kSize.transposed(), 1, [&](int x, int y, int) { return grey.sample(y, x); });
    EXPECT_THAT(
        said_about(kernel_step(square(sides, "if (x < width && y < height) out[y * height + x] = in[y * height + x];")),
                   grey),
        HasSubstr("has rows of 9 in the code"));
}

TEST_F(Habits, ChannelsAreSeenInAnIndexThatCannotBeFollowed) {
    const auto halved = [&](int x, int y, int channel) { return colour.sample(x / 2, y / 2, channel); };
    expect(square("int w, int h, float zoom",
                  "int u = x * zoom, v = y * zoom;\nfor (int c = 0; c < 3; ++c) out[(y * w + x) * 3 + c] = in[(v * w + "
                  "u) * 3 + c];"),
           ",values=zoom=0.5", colour, kSize, 3, halved);
    expect(square("int srcW, int srcH, int dstW, int dstH, int channels",
                  "if (x < dstW && y < dstH) for (int c = 0; c < channels; ++c)\nout[(y * dstW + x) * channels + c] = "
                  "in[(y * srcH / dstH * srcW + x * srcW / dstW) * channels + c];"),
           ",values=dstW=28 dstH=18", colour, {28, 18}, 3, halved);
    for (const char* body : {"int x = i % w, y = i / w % h, c = i / (w * h); out[i] = in[(c * h + y) * w + w - 1 - x];",
                             "int c = i % channels, x = i / channels % w, y = i / (w * channels); out[i] = in[(y * w + "
                             "w - 1 - x) * channels + c];"}) {
        expect(flat("int channels, int h, int w", std::string("if (i >= channels * h * w) return;\n") + body), "",
               colour, kSize, 3, [&](int x, int y, int channel) { return colour.sample(kWidth - 1 - x, y, channel); });
    }
}

TEST_F(Habits, BlueComesFirstWhereTheCodeSaysSo) {
    const auto red = [&](int x, int y, int) { return colour.sample(x, y, 0); };
    for (const std::string& code :
         {flat("int n",
               "if (i < n) { uchar blue = in[3 * i], green = in[3 * i + 1], red = in[3 * i + 2]; out[i] = red; }"),
          flat("int n", "if (i < n) out[i] = bgr[i].z;", "global const uchar4* bgr, global uchar* out"),
          flat("int n", "if (i < n) { int r = in[i] >> 16 & 255; out[i] = r; }",
               "global const int* in, global uchar* out"),
          "typedef struct { uchar b, g, r; } P;\n" +
              flat("int n", "if (i < n) out[i] = in[i].r;", "global const P* in, global uchar* out")})
        expect(code, "", colour, kSize, 1, red);
    const std::string copy =
        flat("int n", "if (i < n) out[i] = bgr[i];", "global const uchar4* bgr, global uchar4* out");
    expect(copy, "", colour, kSize, 3, [&](int x, int y, int channel) { return colour.sample(x, y, channel); });
    expect(copy, ",bind=out=result rgba", colour, kSize, 3,
           [&](int x, int y, int channel) { return colour.sample(x, y, 2 - channel); });
}

TEST_F(Habits, BytesThatAreCastToFloatsHoldFloats) {
    const std::string code = square(
        "int step, int rows, int cols",
        "if (x < cols && y < rows) ((global float*)(out + y * step))[x] = -((global const float*)(in + y * step))[x];");
    EXPECT_EQ(largest_difference(result_of(typed(ramp_image(), {kernel_step(code)})),
                                 float_picture({8, 4}, [](int x, int y) { return -8 * y - x; })),
              0);
}

TEST_F(Habits, ASamplerIsNormalizedWhereTheCodeDividesByASize) {
    for (const char* place :
         {"(float2)((x + 0.5f) / w, (y + 0.5f) / h)",
          "convert_float2((int2)(2 * x + 1, 2 * y + 1)) / convert_float2(2 * get_image_dim(in))",
          "(float2)((x + 0.5f) / w * get_image_width(in), (y + 0.5f) / h * get_image_height(in))", "(int2)(x, y)"}) {
        expect(square("int w, int h", fmt::format("write_imagef(out, (int2)(x, y), read_imagef(in, s, {}));", place),
                      "read_only image2d_t in, write_only image2d_t out, sampler_t s"),
               "", grey, kSize, 1, [&](int x, int y, int) { return grey.sample(x, y); });
    }
}

TEST_F(Habits, CudasVectorsOfThree) {
    expect("__global__ void f(uchar3* p) { uchar3 q = {p[threadIdx.x].x}, none{}; q.y += none.y; p[threadIdx.x] = q; }",
           "", colour, kSize, 3, [&](int x, int y, int channel) { return channel == 0 ? colour.sample(x, y, 0) : 0; });
    expect(
        "__global__ void f(const uchar* in, uchar* out, int w) { int x = blockIdx.x, y = blockIdx.y;\n"
        "out[y * w + x] = ((const uchar3*)(in + y * w * 3))[x].y; }",
        "", colour, kSize, 1, [&](int x, int y, int) { return colour.sample(x, y, 1); });
    expect(
        "__global__ void f(uchar* p) { uchar3* q = reinterpret_cast<uchar3*>(p + 3 * threadIdx.x);\n"
        "*q = make_uchar3(q->z, q->y, q->x); }",
        "", colour, kSize, 3, [&](int x, int y, int channel) { return colour.sample(x, y, 2 - channel); });
}

TEST_F(Habits, OpenClsVectorsOfThreeDoNotFitBytes) {
    for (const std::string& code : {square("int w", "out[y * w + x] = ((global const uchar3*)(in + y * w * 3))[x].y;"),
                                    flat("int n", "if (i < n) *(global uchar3*)(out + 3 * i) = vload3(i, in);")})
        EXPECT_THAT(said_about(kernel_step(code), colour),
                    AllOf(HasSubstr("is cast to a vector that takes 4"), HasSubstr("vload3")));
}

TEST_F(Habits, BytesThatAreCastToShortsHoldPixelsOrPairs) {
    const auto expect_halved = [](const std::string& code, const Image& source) {
        const Image found = result_of(typed(source, {kernel_step(code)}));
        const Image halved = float_picture(kSize, [&](int x, int y) { return std::floor(source.sample(x, y) / 2); });
        ASSERT_EQ(found.size(), kSize) << code;
        EXPECT_EQ(largest_difference(found, halved), 0) << code;
        EXPECT_EQ(found.format().type, source.format().type) << code;
        EXPECT_THAT(said_about(kernel_step(code), source), HasSubstr("may be unaligned"));
    };
    const Image deep = noise_image(kSize, {.type = SampleType::U16}, 4);
    const std::string rows =
        square("int step, int rows, int cols",
               "if (x < cols && y < rows)\n"
               "((global ushort*)(out + y * step))[x] = ((global const ushort*)(in + y * step))[x] / 2;");
    const std::string each = "if (2 * i < n) *(global ushort*)&out[2 * i] = *(global const ushort*)&in[2 * i] >> 1";
    expect_halved(rows, grey);
    expect_halved(rows, deep);
    expect_halved(flat("int n", each + ";"), deep);
    expect_halved(flat("int n", each + " & 0x7F7F;"), grey);
}

TEST_F(Habits, AFixedBoundThatIsNotThePicturesIsNamed) {
    const auto said = [&](const std::string& body, const std::string& settings = "") {
        return said_about(
            kernel_step("kernel void f(global int* p) { int i = get_global_id(0);\n" + body + " }", settings), grey);
    };
    for (const char* body :
         {"if (i < 64) p[i] += 1;", "if (i >= 64) return; p[i] += 1;", "if (!(63 < i) && p[i] > 9) p[i] = 9;",
          "if (i > 63) { return; } else p[i] += 1;", "for (; i < 64; i += get_global_size(0)) p[i] += 1;"})
        EXPECT_THAT(said(body), HasSubstr("error: the code stops at a fixed 64 elements, and p has 126")) << body;
    EXPECT_THAT(said("while (i < 4096) { p[i] += 1; i += get_global_size(0); }"), HasSubstr("a fixed 4096 elements"));
    for (const char* body : {"if (i < 126) p[i] += 1;", "if (i < 4096) p[i] += 1;", "if (i >= 64) p[i] += 1;",
                             "if (i < 64) p[i] += 1; else p[i] /= 2;"})
        EXPECT_EQ(said(body), "") << body;
    EXPECT_EQ(said("if (i < 64) p[i] += 1;", ",global=64"), "");
    EXPECT_THAT(
        said_about(kernel_step(square("int w", "if (x < 640 && y < 4) p[y * w + x] /= 2;", "global uchar* p")), grey),
        HasSubstr("warning: the code stops at a fixed 4 rows, and p has 9"));
}

TEST_F(Habits, FloatsEndAtOneWhereTheCodeTakesThemSo) {
    const auto expect_near = [&](const std::string& body, const std::string& settings,
                                 const std::function<double(double)>& rule, const std::string& output = "float") {
        const std::string code = flat("int n", "float v = in[i]; out[i] = " + body + ";",
                                      "global const float* in, global " + output + "* out");
        const Image wanted = float_picture(kSize, [&](int x, int y) { return rule(grey.sample(x, y)); });
        EXPECT_LT(largest_difference(result_of(typed(grey, {kernel_step(code, settings)})), wanted), 0.501) << body;
    };
    expect_near("1.0f - v", "", [](double v) { return 255 - v; });
    expect_near("min(v * 1.5f, 1.0f)", "", [](double v) { return std::min(v * 1.5, 255.0); });
    expect_near("v > 0.5f ? 1 : 0", "", [](double v) { return v > 127.5 ? 255 : 0; });
    expect_near("v > 0.5f ? 255 : 0", "", [](double v) { return v > 127.5 ? 255 : 0; });
    expect_near(
        "v * 255 + 0.5f", "", [](double v) { return v; }, "uchar");
    expect_near("sqrt(v)", ",bind=in=a normalized", [](double v) { return std::sqrt(v * 255); });
    expect_near("pow(v, 1 / 2.2f)", "", [](double v) { return 255 * std::pow(v / 255, 1 / 2.2); });
    // These only look like it.
    expect_near("pow(v, 2.0f) / 256", "", [](double v) { return v * v / 256; });
    expect_near("255 * (1 - v / 255)", "", [](double v) { return 255 - v; });
    expect_near("v >= 1 ? v : 7", "", [](double v) { return v > 0 ? v : 7; });
    expect_near("v > 1e-6f ? v : 7", "", [](double v) { return v > 0 ? v : 7; });
    expect_near("clamp(v - 0.5f, 0.0f, 100.0f)", "", [](double v) { return std::clamp(v - 0.5, 0.0, 100.0); });
    expect_near("min(v, 1.0f)", ",bind=in=a raw", [](double v) { return std::min(v, 1.0); });
}

TEST_F(Habits, ColoursAreSeenWithoutAnOffsetForEach) {
    for (const Image* source : {&grey, &colour}) {
        const int channels = source->format().channels;
        const auto sample = [&](int x, int y, int channel) { return source->sample(x, y, channel % channels); };
        expect(flat("int n", "if (i < n) out[i] = i % 3 == 1 ? 7 : in[i];"), "", *source, kSize, 3,
               [&](int x, int y, int channel) { return channel == 1 ? 7 : sample(x, y, channel); });
        expect(square("int w, int h", "if (x < w * 3 && y < h) out[y * w * 3 + x] = in[y * w * 3 + x];"), "", *source,
               kSize, channels, sample);
        expect(square("int w, int channels", "out[y * w + x] = in[(y * w + x) * channels + 2];"), "", *source, kSize, 1,
               [&](int x, int y, int) { return sample(x, y, 2); });
        expect("int f(int r, int g, int b) { return max(r, b) - g / 256; }", "", *source, kSize, 1,
               [&](int x, int y, int) { return std::max(sample(x, y, 0), sample(x, y, 2)); });
    }
}

TEST_F(Habits, ACThatEndsTheThirdAxisCountsChannels) {
    expect(square("int C, int H, int W",
                  "int c = get_global_id(2); if (c < C) out[(c * H + y) * W + x] = in[(c * H + y) * W + W - 1 - x];"),
           "", colour, kSize, 3, [&](int x, int y, int channel) { return colour.sample(kWidth - 1 - x, y, channel); });
}

TEST_F(Habits, RowsThatTheCodePadsToFourBytes) {
    for (const char* pitch : {"(w * 3 + 3) & ~3", "(w * 3 + 3) / 4 * 4", "(w * 24 + 31) / 32 * 4"}) {
        for (const char* places : {"out[(y * w + x) * 3 + c] = in[y * row + 3 * x + c];",
                                   "out[y * row + 3 * x + c] = in[(y * w + x) * 3 + c];"})
            expect(square("int w, int h", fmt::format("int row = {}; for (int c = 0; c < 3; ++c) {}", pitch, places)),
                   "", colour, kSize, 3, [&](int x, int y, int channel) { return colour.sample(x, y, channel); });
    }
}

TEST_F(Habits, OneNumberForEachThreadOfAnyGrid) {
    expect(
        "__global__ void f(uchar* p) { int block = blockIdx.x + blockIdx.y * gridDim.x;\n"
        "p[block * blockDim.x * blockDim.y + threadIdx.y * blockDim.x + threadIdx.x] /= 2; }",
        "", grey, kSize, 1, [&](int x, int y, int) { return std::floor(grey.sample(x, y) / 2); });
}

TEST_F(Habits, AFlatTileWithItsHaloSetsTheGroup) {
    expect(
        "__global__ void f(const int* in, int* out, int w, int h) { __shared__ int tile[8 * 8];\n"
        "int x = blockIdx.x * 6 + threadIdx.x - 1, y = blockIdx.y * 6 + threadIdx.y - 1;\n"
        "int own = threadIdx.y * blockDim.x + threadIdx.x;\n"
        "tile[own] = in[min(max(y, 0), h - 1) * w + min(max(x, 0), w - 1)]; __syncthreads();\n"
        "if (threadIdx.x > 0 && threadIdx.x < 7 && threadIdx.y > 0 && threadIdx.y < 7 && x < w && y < h)\n"
        "out[y * w + x] = tile[own + blockDim.x + 1]; }",
        "", grey, kSize, 1,
        [&](int x, int y, int) { return grey.sample(std::min(x + 1, kWidth - 1), std::min(y + 1, kHeight - 1)); });
}

TEST_F(Habits, ACropIsAskedForAndABorderFollowsFromTheIndex) {
    EXPECT_THAT(said_about(kernel_step(square("int srcW, int x0, int y0, int cropW, int cropH",
                                              "if (x < cropW && y < cropH) out[y * cropW + x] = "
                                              "in[(y + y0) * srcW + x + x0];")),
                           grey),
                AllOf(HasSubstr("cropW, has no value"), HasSubstr("cropH, has no value")));
    const Image padded = result_of(typed(
        grey, {kernel_step(square("int w, int h, int pad",
                                  "if (x < w && y < h) out[(y + pad) * (w + 2 * pad) + x + pad] = in[y * w + x];"),
                           ",values=pad=2")}));
    ASSERT_EQ(padded.size(), (Size{kWidth + 4, kHeight + 4}));
    EXPECT_EQ(padded.sample(kWidth + 1, kHeight + 1), grey.sample(kWidth - 1, kHeight - 1));
}

TEST_F(Habits, AMistypedBindingLeavesTheOthersBound) {
    const std::string code = square("int w, int h, local int* tile", "tile[0] = 0; out[y * w + x] = in[h - 1];");
    for (const auto& [name, text] :
         {std::pair("in", "aa"), {"out", "reslt"}, {"w", "widht"}, {"h", "1.5"}, {"tile", "big"}}) {
        const CodeReport report =
            try_code(test_session(), typed(grey, {kernel_step(code, fmt::format(",bind={}={}", name, text))}), 0)
                .report;
        ASSERT_EQ(report.diagnoses.size(), 1U) << all_text(report.diagnoses);
        for (const ShownBinding& shown : report.launches.at(0).arguments) {
            EXPECT_EQ(shown.is_needed, shown.name == name) << text << ": " << shown.name;
            EXPECT_EQ(shown.choice == text, shown.name == name) << text << ": " << shown.name;
            EXPECT_NE(shown.choice, "") << text << ": " << shown.name;
        }
    }
}

TEST_F(Habits, HostCodeStaysInTheFile) {
    const std::string kernel = "kernel void f(global uchar* p) { p[get_global_id(0)] /= 2; }";
    for (const std::string& code : std::vector<std::string>{
             "#include <CL/cl.h>\nvoid check(cl_int);\ncl_kernel kernel;\nvoid stop() { exit(1); }\nvoid end() { "
             "stop(); }\n" +
                 kernel + "\nint main() { end(); }",
             std::string(
                 "#include <stdio.h>\nconst char* text = \"\\n\" \\\n\"#define TWO 2\\n\"\n\"__kernel void f(__global "
                 "uchar* p)\\n\"\n\"{ p[get_global_id(0)] /= TWO; }\";\nint main() { puts(\"kernel void\"); }"),
             "auto text = R\"CL(\n" + kernel + "\n)CL\";",
             "import pyopencl  # it's short\nprogram = Program(context, \"\"\"\n" + kernel + "\n\"\"\").build()",
             "__global__ void f(unsigned char* p) { p[threadIdx.x] /= 2'000 / 1'000; }\nint main() { return 1'000; }"})
        expect(code, "", grey, kSize, 1, [&](int x, int y, int) { return std::floor(grey.sample(x, y) / 2); });
    EXPECT_EQ(said_about(kernel_step(
                  "int main() {\n  run(\"kernel void f(global int* p) {\"\n      \"p[0] = unknown; }\"); }")),
              "code:3:15: error: use of undeclared identifier 'unknown'\n");
}

}  // namespace
}  // namespace wavelens
