#include "engine/cli/step_phrases.hpp"

#include <fmt/core.h>

#include "engine/base/text.hpp"

namespace wavelens {

std::string values_phrase(const Parameter& parameter) {
    return parameter.accepted() + (parameter.unit.empty() ? "" : " (" + parameter.unit + ")");
}

std::string meaning_phrase(const Parameter& parameter) {
    if (parameter.depends_on.empty()) return parameter.help;
    return fmt::format("{} Only with {}={}.", parameter.help, parameter.depends_on,
                       join(parameter.depends_on_values, " or "));
}

std::string default_phrase(const Parameter& parameter) {
    if (parameter.default_text && !parameter.default_text->empty()) return *parameter.default_text;
    return parameter.required ? "required" : "none";
}

std::string values_and_default_phrase(const Parameter& parameter) {
    return values_phrase(parameter) + (parameter.required ? "; " : "; default ") + default_phrase(parameter);
}

}  // namespace wavelens
