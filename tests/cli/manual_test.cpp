#include <gmock/gmock.h>

#include "engine/ops/operation.hpp"
#include "tests/cli/cli_test.hpp"

namespace wavelens {
namespace {

class Completion : public Cli {
protected:
    std::string after(const std::string& typed) { return cli("complete -- 'wavelens-cli " + typed + "'").out; }
};

TEST_F(Completion, OffersCommandsOptionsAndTheirChoices) {
    EXPECT_EQ(after("ru"), "run\n");
    EXPECT_EQ(after("run  a.png --overw"), "--overwrite\n");
    EXPECT_EQ(after("run a.png --fft "), "auto\nfused\nclfft\n");
    EXPECT_EQ(after("ops lowp"), "lowpass\n");
}

TEST_F(Completion, OffersStepsTheirParametersAndValues) {
    EXPECT_EQ(after("run a.png -s descr"), "descreen\n");
    EXPECT_EQ(after("measure a.png --step threshold:meth"), "threshold:method=\n");
    EXPECT_EQ(after("run -s notch:fx=0.1,edge="), "notch:fx=0.1,edge=auto\nnotch:fx=0.1,edge=wrap\n");
}

TEST_F(Completion, LeavesFilesAndNonsenseToTheShell) {
    for (const char* typed : {"run ", "run a.png -o ", "run -s nothing:", "nothing --", "run -s lowpass:period="}) {
        EXPECT_EQ(after(typed), "") << typed;
    }
    EXPECT_EQ(cli("complete -- ''").status, 0);
}

TEST_F(Completion, BashReplacesOnlyWhatFollowsTheLastBreak) {
    setenv("SCRIPT", source_path("resources/completion/wavelens-cli.bash").c_str(), 1);
    const std::string bash = R"(bash -c '. "$SCRIPT"; COMP_LINE="wavelens-cli run -s threshold:method=ot"
        COMP_POINT=${#COMP_LINE}; _wavelens_cli "$0" ot; echo "${COMPREPLY[@]}"')";
    EXPECT_EQ(cli("", bash).out, "otsu\n");
}

TEST_F(Cli, ManPageHasEveryStepAndEscapesOptions) {
    const CliRun page = cli("manual");
    EXPECT_EQ(page.status, 0);
    EXPECT_THAT(page.out, testing::HasSubstr(".SS run\n"));
    EXPECT_THAT(page.out, testing::HasSubstr("\\fB\\-o\\fR, \\fB\\-\\-output\\fR"));
    for (const Operation& operation : all_operations()) {
        EXPECT_THAT(page.out, testing::HasSubstr(".SS " + operation.name.substr(0, operation.name.find('-'))));
    }
}

}  // namespace
}  // namespace wavelens
