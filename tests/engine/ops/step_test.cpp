#include "engine/ops/step.hpp"

#include <gtest/gtest.h>

#include "tests/support/errors.hpp"

namespace wavelens {
namespace {

std::string refusal_of(const char* text) {
    return error_of<UsageError>([&] { parse_step(text); });
}

TEST(Step, ReadsValuesUnitsAndDefaults) {
    const Step notch = parse_step("Notch:fx=0.12, FY=-1e-1");
    EXPECT_EQ(notch.number("fx"), 0.12);
    EXPECT_EQ(notch.number("fy"), -0.1);
    EXPECT_EQ(notch.text("edge"), "auto");
    EXPECT_EQ(parse_step("lowpass:period=0.2mm").length("period"), (Length{0.2, "mm"}));
}

TEST(Step, TextWithCommasAndQuotesRoundTrips) {
    const Step step = parse_step(R"(or:with="a, ""b"".png")");
    EXPECT_EQ(step.text("with"), R"(a, "b".png)");
    EXPECT_EQ(parse_step(to_text(step)), step);
}

TEST(Step, MistakesAreNamed) {
    EXPECT_THAT(refusal_of("lowpas"), HasSubstr("Did you mean lowpass?"));
    EXPECT_THAT(refusal_of("lowpass:size=3"), HasSubstr("it takes period"));
    EXPECT_THAT(refusal_of("notch:fx=0,1,fy=0"), HasSubstr("decimals with a point"));
    EXPECT_THAT(refusal_of("notch:fx=0.7,fy=0"), HasSubstr("from -0.5 to 0.5"));
    EXPECT_THAT(refusal_of("notch:fx=nan,fy=0"), HasSubstr("fx must be"));
    EXPECT_THAT(refusal_of("notch:fx=0.1"), HasSubstr("fy is missing"));
    EXPECT_THAT(refusal_of("lowpass:period=3,period=4"), HasSubstr("twice"));
    EXPECT_THAT(refusal_of("mask:strokes=paint 0.1 0.2"), HasSubstr("strokes must be"));
}

TEST(Operations, AreDeclaredCompletely) {
    for (const Operation& operation : all_operations()) {
        SCOPED_TRACE(operation.name);
        EXPECT_EQ(&find_operation(operation.name), &operation);
        EXPECT_FALSE(operation.title.empty() || operation.help.empty());
        EXPECT_NE(operation.run == nullptr, operation.multiply_gain == nullptr);
        const Step step = Step::suggested(operation);
        for (const Parameter& parameter : operation.parameters) {
            EXPECT_FALSE(parameter.help.empty()) << parameter.name;
            if (const std::optional<Value> value = step.value(parameter.name)) {
                EXPECT_EQ(parameter.parse(to_text(*value)), *value) << parameter.name;
            }
        }
    }
}

}  // namespace
}  // namespace wavelens
