// Each case under cases/ is explained from two real logs: the one that the device at hand writes now, and the one
// beside it, which NVIDIA's compiler wrote for the same text.
#include "engine/usercode/compiler_log.hpp"
#include "engine/usercode/explain.hpp"
#include "tests/lab/lab_test.hpp"

namespace wavelens {
namespace {

using testing::AllOf;
using testing::Not;

struct Fault {
    std::string name;
    bool fatal;
    int line;
    /// In the first diagnosis.
    std::vector<std::string> phrases;
};

void PrintTo(const Fault& fault, std::ostream* out) { *out << fault.name; }  // NOLINT(readability-identifier-naming)

class Faults : public testing::TestWithParam<Fault> {
protected:
    void expect_explained(const std::vector<Diagnosis>& diagnoses) const {
        const Fault& fault = GetParam();
        ASSERT_FALSE(diagnoses.empty());
        for (const Diagnosis& diagnosis : diagnoses) {
            if (diagnosis.place.line > 0) {
                EXPECT_EQ(diagnosis.place.line, fault.line) << "nothing else is blamed: " << to_text(diagnosis);
            }
        }
        EXPECT_EQ(diagnoses.front().fatal, fault.fatal);
        EXPECT_EQ(diagnoses.front().place.line, fault.line);
        for (const std::string& phrase : fault.phrases) EXPECT_THAT(to_text(diagnoses.front()), HasSubstr(phrase));
    }

    const std::string stem = source_path("tests/lab/cases/" + GetParam().name);
};

TEST_P(Faults, AreExplainedFromNvidiasLog) {
    expect_explained(explain_build(UserSource({stem + ".cl"}), file_content(stem + ".nvidia.log")));
}

TEST_P(Faults, AreExplainedFromPoclsLog) {
    SKIP_UNLESS_POCL();
    const Trial trial = try_code(test_session(), typed(Image({8, 4}, {}), {"kernel:file=" + stem + ".cl"}), 0);
    EXPECT_EQ(trial.succeeded, !GetParam().fatal);
    expect_explained(trial.report.diagnoses);
}

INSTANTIATE_TEST_SUITE_P(
    Cases, Faults,
    testing::Values(
        Fault{"define-semicolon",
              true,
              2,
              {"define-semicolon.cl:2:21", "BLOCK_DIM ends in a semicolon", "#define BLOCK_DIM 16"}},
        Fault{"define-semicolon-builds", false, 1, {"OFFSET ends in a semicolon"}},
        Fault{"missing-global", true, 3, {"declared without global"}},
        Fault{"missing-global-helper", true, 5, {"declared without global"}},
        Fault{"missing-global-cast", true, 3, {"declared without global"}},
        Fault{"missing-global-argument", true, 1, {"Write global before its type"}},
        Fault{"unaligned-cast", false, 3, {"uchar* is cast to ushort*", "vload2", "combine the bytes"}},
        Fault{"shift-precedence", false, 4, {"shifts by 8 + lo", "(hi << 8) + lo"}},
        Fault{"header-twice", true, 1, {"unguarded.h:1:7", "other.h:2)", "header-twice.cl:2)", "#pragma once"}},
        Fault{"defined-twice", true, 3, {"unguarded.h:1 (included from", "and again at", "defined-twice.cl:3."}},
        Fault{"local-too-large", true, 2, {"local arrays take", "local memory"}},
        Fault{"undeclared", true, 5, {"undeclared.cl:5:13", "did you mean 'width'"}},
        Fault{"never-defined", true, 1, {"curve is called and never defined"}},
        Fault{"missing-semicolon", true, 3, {"expected ';'"}}));

TEST(Diagnoses, ShowOneErrorOnceAndKeepTheRawLog) {
    const Document document = typed(ramp_image(), {kernel_step(kernel_with("out[i] = oops;\nout[i] += oops;"))});
    const std::string message = error_of([&] { result_of(document); });
    EXPECT_THAT(message, HasSubstr("code:3:10: error"));
    EXPECT_EQ(message.find("oops"), message.rfind("oops"));
    EXPECT_EQ(message.find("error"), message.rfind("error"));
    EXPECT_THAT(try_code(test_session(), document, 0).report.raw_log, HasSubstr("oops"));
}

TEST(Diagnoses, LeaveOutWhatFollowsFromTheCompilersGuess) {
    const std::string log =
        "<kernel>:5:13: error: use of undeclared identifier 'widht'; did you mean 'width'?\n"
        "<kernel>:5:11: error: invalid operands to binary expression\n"
        "<kernel>:4:5: error: another slip\n";
    EXPECT_THAT(all_text(explain_build(UserSource({source_path("tests/lab/cases/undeclared.cl")}), log)),
                AllOf(HasSubstr("did you mean"), HasSubstr("another slip"), testing::Not(HasSubstr("operands"))));
}

TEST(Diagnoses, ListTheKernelsWhenTheNameDiffers) {
    const std::string code =
        "kernel void other(global int* out) {}\nkernel void proces(global int* out) {}\nvoid plain() {}";
    EXPECT_THAT(said_about(kernel_step(code)), HasSubstr("several kernels: other, proces"));
    EXPECT_THAT(said_about(kernel_step(code, ",name=process")),
                AllOf(HasSubstr("code:2"), HasSubstr("build succeeded"), HasSubstr("CL_INVALID_KERNEL_NAME"),
                      HasSubstr("other"), HasSubstr("name=proces")));
    EXPECT_THAT(said_about(kernel_step(code, ",name=plain")), HasSubstr("is a plain function"));
    EXPECT_THAT(said_about(kernel_step("// Nothing yet.")), HasSubstr("no kernel at all"));
}

TEST(Diagnoses, NameBothFilesThatDefineAFunction) {
    const TemporaryFolder folder;
    put_file(folder / "one.cl", "float f(float v) { return v; }\n" + kernel_with("out[i] = f(a[i]);"));
    put_file(folder / "two.cl", "\nfloat f(float v) { return -v; }");
    EXPECT_THAT(said_about(fmt::format("kernel:file={0}/one.cl;{0}/two.cl", folder.path().string())),
                AllOf(HasSubstr("one.cl:1 and again at"), HasSubstr("two.cl:2.")));
}

TEST(Diagnoses, TraceLinesPastASkippedInclude) {
    const TemporaryFolder folder;
    put_file(folder / "loop.h", "#include \"loop.h\"\r\n\r\n");
    put_file(folder / "k.cl",
             "\xEF\xBB\xBF#if 0\n#include \"loop.h\"\n#include \"skipped.h\"\n#endif\n#include \"absent.h\"\n");
    EXPECT_THAT(said_about("kernel:file=" + (folder / "k.cl").string()),
                AllOf(HasSubstr("k.cl:5:"), HasSubstr("absent.h: there is no such file"), Not(HasSubstr("skipped.h"))));
}

TEST(Diagnoses, ExplainArgumentsThatDoNotMatch) {
    const std::string plain = kernel_with("out[i] = a[i];");
    EXPECT_THAT(said_about(kernel_step("kernel void process(global float* out) {}")), HasSubstr("writes to none"));
    EXPECT_THAT(said_about(kernel_step(plain, ",b=@0")), HasSubstr("no argument for it"));
    EXPECT_THAT(said_about(template_step("two-inputs")), AllOf(HasSubstr("has no input"), HasSubstr("b=FILE")));
    EXPECT_THAT(said_about(template_step("packed-or", ",b=@0")), HasSubstr("takes a packed bitmap"));
    EXPECT_THAT(said_about(template_step("bytes-to-16-bit")), HasSubstr("takes 8-bit samples"));
    EXPECT_THAT(said_about(kernel_step(kernel_with("out[i] = k;", ", float k"))), HasSubstr("@parameter float k"));
    EXPECT_THAT(said_about(template_step("point", ",values=gain=9")), HasSubstr("gain must be a number from 0 to 4"));
    EXPECT_THAT(said_about(kernel_step("// @parameter gain\n" + plain)), HasSubstr("code:1: error: this declaration"));

    Document document = typed(ramp_image(), {"expr:code=a+b,b=other"});
    document.attachments["other"] = std::make_shared<const Document>(typed(ramp_image({3, 3}), {}));
    EXPECT_THAT(error_of([&] { result_of(document); }), HasSubstr("the input b is 3 x 3, and a is 8 x 4"));
}

TEST(Diagnoses, ExplainWorkSizes) {
    const std::string plain = kernel_with("out[i] = a[i];");
    EXPECT_THAT(said_about(kernel_step(plain, ",local=256x256")), HasSubstr("65536 work-items, and the device allows"));
    EXPECT_THAT(said_about(kernel_step(plain, ",global=width/0")), HasSubstr("comes to"));
    EXPECT_THAT(said_about(kernel_step(plain, ",local=big")), HasSubstr("cannot be read"));
    EXPECT_THAT(said_about(kernel_step(plain, ",size=99999x1")), HasSubstr("99999"));
}

TEST(Diagnoses, ReportUnwrittenOutputAndNan) {
    EXPECT_THAT(said_about(kernel_step(kernel_with(""))), HasSubstr("error: the whole output was left unwritten"));
    const std::string half = kernel_step(kernel_with("if (y < 3) out[i] = 5;"));
    EXPECT_THAT(said_about(half), AllOf(HasSubstr("8 of 32"), HasSubstr("x = 0, y = 3")));
    EXPECT_EQ(result_of(typed(ramp_image(), {half})).sample(7, 3), 0);
    EXPECT_THAT(said_about(kernel_step(kernel_with("out[i] = a[i];")), Image({8, 4}, {.channels = 3})),
                HasSubstr("loop over the channels"));
    EXPECT_THAT(said_about("expr:code=sqrt(29-a)"),
                AllOf(HasSubstr("2 of 32 output values are NaN"), HasSubstr("x = 6, y = 3")));
}

TEST(Diagnoses, PointIntoAnExpression) {
    EXPECT_THAT(said_about("expr:code=a + c"), AllOf(HasSubstr("code:1:5"), HasSubstr("c=FILE")));
    EXPECT_THAT(said_about("expr:code=x % 2"), HasSubstr("fmod"));
    EXPECT_THAT(said_about("gain:code=1/fx"), HasSubstr("infinite at fx = 0"));
}

TEST(Diagnoses, LeaveSoundCodeAlone) {
    const UserSource source({"k"},
                            {{"k",
                              "#define STEP sum += 1;\n/* hi << 8 + lo */\n"
                              "void f(global float* a) { STEP STEP int v = (1 << 8) + 2; *(global float4*)a = 0; }"}});
    EXPECT_EQ(all_text(explain_build(source, "")), "");
    EXPECT_TRUE(parse_compiler_log("error\n:::\n1:2: note: x\n").empty());
}

}  // namespace
}  // namespace wavelens
