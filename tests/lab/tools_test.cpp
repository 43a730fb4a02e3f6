#include <cmath>
#include <set>

#include <nlohmann/json.hpp>

#include "engine/compute/kernel_files.hpp"
#include "engine/lab/replay.hpp"
#include "engine/lab/self_test.hpp"
#include "engine/lab/timeline.hpp"
#include "engine/lab/verify.hpp"
#include "engine/table/writers.hpp"
#include "tests/lab/lab_test.hpp"

namespace wavelens {
namespace {

using testing::AllOf;

#define SKIP_WITHOUT_OCLGRIND() \
    if (!oclgrind_installed()) GTEST_SKIP() << "Oclgrind is not installed"

TEST(Compare, TimesTileSizesAndFindsAVersionThatDisagrees) {
    const Document document = typed(ramp_image({37, 19}), {template_step("tiled-transpose")});
    std::vector<Version> versions = versions_over(document.recipe[0], "TILE", {16, 4, 99});
    versions.push_back(
        {"wrong", typed(ramp_image(),
                        {kernel_step(kernel_with("out[x * height + y] = i == 40 ? 0 : a[i];"), ",size=height x width")})
                      .recipe[0]});
    const std::vector<VersionResult> results = compare_versions(test_session(), document, 0, versions);
    EXPECT_GT(results.at(1).device_ms, 0);
    EXPECT_EQ(describe(results.at(1).difference), "identical");
    EXPECT_THAT(results.at(2).failure, HasSubstr("TILE must be"));
    EXPECT_THAT(describe(results.at(3).difference), HasSubstr("differs in 1 value: by at most 40, at x = 1, y = 3"));
}

TEST(Oclgrind, TellsCodeThatDidNotRunFromCodeWithFaults) {
    SKIP_WITHOUT_OCLGRIND();
    const auto verdict = [](const std::string& body) {
        return check_memory_and_races(test_session(), typed(ramp_image(), {kernel_step(kernel_with(body))}), 0).verdict;
    };
    EXPECT_EQ(verdict("out[i] = a[i];"), MemoryCheck::Verdict::Clean);
    EXPECT_EQ(verdict("out[i + 1] = a[i];"), MemoryCheck::Verdict::Faulty);
    EXPECT_EQ(verdict("out[i] = oops;"), MemoryCheck::Verdict::NotRun);
}

TEST(Oclgrind, MarksARaceAndABadReadAndPassesTheTiledTranspose) {
    SKIP_WITHOUT_OCLGRIND();
    const auto check = [](const std::string& step) {
        return all_text(
            check_memory_and_races(test_session(), typed(ramp_image({64, 64}), {step}), 0).report.diagnoses);
    };
    EXPECT_EQ(check(template_step("tiled-transpose")), "");
    EXPECT_EQ(check("kernel:file=" + source_path("tests/lab/kernels/atomic-sum.cu").string()), "");
    EXPECT_THAT(check(kernel_step("__global__ void k(float* p) {\np[threadIdx.x + 1] *= 2;\n}")),
                HasSubstr("code:2: error: Invalid"));
    EXPECT_THAT(check(kernel_step(kernel_with("out[i] = a[i + 1];"))), HasSubstr("code:3: error: Invalid read"));
    EXPECT_THAT(
        check(kernel_step(kernel_with("local float t[5];\nt[x % 5] = a[i];\nout[i] = t[4 - x % 5];"), ",local=5x1")),
        AllOf(HasSubstr("code:4: error: Read-write data race"), HasSubstr("code:5:"), HasSubstr("barrier(")));
}

TEST(Verify, ChecksCodeAgainstOclgrind) {
    SKIP_WITHOUT_OCLGRIND();
    const Verification verification = verify_step(test_session(), typed(ramp_image(), {template_step("point")}), 0);
    EXPECT_THAT(verification.method, HasSubstr("Oclgrind"));
    EXPECT_TRUE(verification.difference.agrees());
}

TEST(Verify, ChecksMovesAndLogicOnTheHost) {
    for (const char* step :
         {"transpose", "flip", "rotate:angle=270", "not", "dilate", "or:with=@1", "and:with=@1", "xor:with=@1"}) {
        const Document document =
            typed(noise_image({37, 19}, {}, 1),
                  {"threshold:level=200,foreground=light", "quantize:bits=1", "flip:direction=vertical", step});
        const Verification verification = verify_step(test_session(), document, 3);
        EXPECT_THAT(verification.method, HasSubstr("on the host")) << step;
        EXPECT_EQ(describe(verification.difference), "identical") << step;
    }
}

TEST(Verify, ChecksAFilterAgainstTheOtherTransform) {
    const Verification verification =
        verify_step(test_session(), typed(noise_image({12, 12}, {}, 1), {"lowpass:period=4,edge=wrap"}), 0);
    EXPECT_THAT(verification.method,
                HasSubstr(test_session().fft().backend() == FftBackend::Fused ? "clfft" : "fused"));
    EXPECT_TRUE(verification.difference.agrees()) << describe(verification.difference);
    EXPECT_GT(verification.difference.largest, 0) << "two transforms round differently";
}

TEST(Differences, CountANanOnOneSideOnly) {
    const Difference difference = difference_between({{2, 2}, 1, {NAN, 1, 2, 3}}, {{2, 2}, 1, {NAN, 1, NAN, 3}});
    EXPECT_EQ(difference.beyond_tolerance, 1U);
    EXPECT_EQ(difference.y, 1);
    EXPECT_FALSE(difference_between({{1, 2}, 1, {1, 2}}, {{2, 1}, 1, {1, 2}}).agrees());
}

TEST(Differences, NameAComplexPicturesChannelAndTheValueThatDiffers) {
    EXPECT_THAT(describe(difference_between({{1, 1}, 4, {1, 2, 3, 9}, true}, {{1, 1}, 4, {1, 2, 3, 5}, true})),
                HasSubstr("at most 4, at x = 0, y = 0, channel 1, where the value is 9"));
}

TEST(Replay, StepsThroughRowsTransposeAndColumns) {
    SessionOptions options = test_options();
    options.choice.fft = FftBackend::Clfft;
    Session session(options, {});
    const Document document = typed(float_picture({12, 12},
                                                  [](int x, int y) {
                                                      return wave(x, y, {3.0 / 12, 2.0 / 12});
                                                  }),
                                    {"spectrum:edge=wrap"});
    const Replay first = replay_step(session, document, 0, {.like = {.name = "untangle_rows"}});
    ASSERT_GE(first.index, 0);
    const auto values_after = [&](int further) {
        const Replay replay = replay_step(session, document, 0, {.index = first.index + further});
        return buffer_values(replay, guess_layout(replay, {12, 12}));
    };
    const HostPlanes rows = values_after(0);
    ASSERT_EQ(rows.size, (Size{7, 12}));
    EXPECT_NEAR(rows.at(3, 5), std::log1p(6), 1e-4);
    const HostPlanes turned = values_after(1);
    ASSERT_EQ(turned.size, (Size{12, 7}));
    EXPECT_EQ(turned.at(5, 3), rows.at(3, 5));
    EXPECT_NEAR(values_after(2).at(2, 3), std::log1p(72), 1e-4);
    EXPECT_NEAR(values_after(4).at(3, 2), std::log1p(72), 1e-4) << "the same bin, in slabs";
}

TEST(Replay, ShowsPackedBits) {
    const Document document = typed(ramp_image({40, 3}), {"threshold:method=fixed,level=34,foreground=light", "not"});
    const Replay replay = replay_step(test_session(), document, 1, {.index = 0});
    const HostPlanes bits = buffer_values(replay, guess_layout(replay, {40, 3}));
    ASSERT_EQ(bits.size, (Size{40, 3}));
    EXPECT_EQ(bits.at(34, 0), 1);
    EXPECT_EQ(bits.at(35, 0), 0);
}

TEST(Timeline, KeepsTheLastRunAndExportsIt) {
    std::vector<LogRecord> run;
    extend_last_run(run, {{.type = LogType::Kernel, .name = "old"},
                          {.type = LogType::Kernel,
                           .name = "=k",
                           .global = {8, 4},
                           .start_ms = 5000,
                           .device_ms = 1,
                           .wall_ms = 2,
                           .bytes = 5'000'000}});
    ASSERT_EQ(run.size(), 1U);
    const nlohmann::json event = nlohmann::json::parse(chrome_trace(run, 20))["traceEvents"][0];
    EXPECT_EQ(event["dur"], 2000);
    EXPECT_EQ(event["args"]["percent_of_copy"], 25);
    EXPECT_THAT(to_csv(timeline_table(run, 20)),
                AllOf(HasSubstr(",8x4,,0.000,1.0000,2.000,5000000,5,25.0\n"), testing::Not(HasSubstr(",=k"))));
}

TEST(SelfTest, PassesAndLaunchesEveryFamilyOfKernels) {
    test_log().clear();
    for (const KnownAnswer& check : known_answers())
        EXPECT_LE(check.error(test_session()), check.tolerance) << check.what;
    std::set<std::string_view> families = {"templates", "lab", "custom"};
    for (const LogRecord& record : test_log())
        families.insert(std::string_view(record.file).substr(0, record.file.find('/')));
    for (const LogRecord& record : test_log()) EXPECT_NE(record.name, "slow build") << record.file << record.text;
    for (const KernelFile& file : embedded_kernel_files()) {
        EXPECT_TRUE(families.contains(file.name.substr(0, file.name.find('/'))))
            << "no known answer covers " << file.name;
    }
}

}  // namespace
}  // namespace wavelens
