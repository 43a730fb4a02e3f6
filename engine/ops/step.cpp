#include "engine/ops/step.hpp"

#include <algorithm>

#include "engine/base/error.hpp"
#include "engine/base/text.hpp"

namespace wavelens {
namespace {

/// Removes a value and its comma from the front of `rest`.
std::string take_value(std::string_view& rest) {
    std::string value;
    if (trim(rest).starts_with('"')) {
        rest = trim(rest);
        while (rest.starts_with('"')) {
            const std::size_t closing = rest.find('"', 1);
            if (closing == std::string_view::npos) throw UsageError("a double quote is never closed");
            value += rest.substr(1, closing - 1);
            rest.remove_prefix(closing + 1);
            if (rest.starts_with('"')) value += '"';
        }
        rest = trim(rest);
        if (!rest.empty() && !rest.starts_with(',')) throw UsageError("a comma must follow the closing double quote");
    } else {
        const std::string_view bare = rest.substr(0, rest.find(','));
        value = trim(bare);
        rest.remove_prefix(bare.size());
    }
    if (!rest.empty()) rest.remove_prefix(1);
    return value;
}

void read_values(std::string_view rest, Step& step) {
    while (!trim(rest).empty()) {
        const std::size_t end = rest.find_first_of("=,");
        const std::string_view name = trim(rest.substr(0, end));
        if (end == std::string_view::npos || rest[end] == ',') {
            throw UsageError(
                "\"{}\" is not key=value. Write decimals with a point, and put a value that has commas "
                "in double quotes",
                name);
        }
        rest.remove_prefix(end + 1);
        if (step.is_set(name)) throw UsageError("{} is given twice", name);
        step.set_text(name, take_value(rest));
    }
}

std::string quoted_if_needed(const std::string& value) {
    if (value.find_first_of(",\"") == std::string::npos && trim(value) == value) return value;
    std::string quoted = "\"";
    for (const char letter : value) quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
}

}  // namespace

Step Step::suggested(const Operation& operation) {
    Step step(operation);
    for (const Parameter& parameter : operation.parameters) {
        if (!parameter.suggestion.empty()) step.set_text(parameter.name, parameter.suggestion);
    }
    return step;
}

void Step::set(std::string_view name, Value value) {
    const Parameter& parameter = operation_->parameter(name);
    parameter.check(value);
    values_.insert_or_assign(parameter.name, std::move(value));
}

void Step::set_text(std::string_view name, std::string_view text) {
    set(name, operation_->parameter(name).parse(text));
}

void Step::unset(std::string_view name) { values_.erase(operation_->parameter(name).name); }

bool Step::is_set(std::string_view name) const { return values_.contains(operation_->parameter(name).name); }

std::optional<Value> Step::value(std::string_view name) const {
    const Parameter& parameter = operation_->parameter(name);
    if (const auto given = values_.find(parameter.name); given != values_.end()) return given->second;
    if (!parameter.default_text) return std::nullopt;
    return parameter.parse(*parameter.default_text);
}

bool Step::applies(const Parameter& parameter) const {
    return parameter.depends_on.empty() ||
           std::ranges::count(parameter.depends_on_values, text(parameter.depends_on)) > 0;
}

Value Step::needed(std::string_view name) const {
    std::optional<Value> found = value(name);
    if (!found) throw UsageError("{} is missing: give {}", name, operation_->parameter(name).accepted());
    return std::move(*found);
}

double Step::number(std::string_view name) const { return std::get<double>(needed(name)); }
int Step::integer(std::string_view name) const { return static_cast<int>(number(name)); }
Length Step::length(std::string_view name) const { return std::get<Length>(needed(name)); }
bool Step::flag(std::string_view name) const { return std::get<bool>(needed(name)); }
std::string Step::text(std::string_view name) const { return std::get<std::string>(needed(name)); }
Strokes Step::strokes(std::string_view name) const { return std::get<Strokes>(needed(name)); }

void Step::check() const {
    for (const Parameter& parameter : operation_->parameters) {
        if (parameter.required && applies(parameter)) needed(parameter.name);
    }
    if (operation_->check != nullptr) operation_->check(*this);
}

Step parse_step(std::string_view text) {
    const std::size_t colon = text.find(':');
    Step step(find_operation(trim(text.substr(0, colon))));
    try {
        if (colon != std::string_view::npos) read_values(text.substr(colon + 1), step);
        step.check();
    } catch (const UsageError& error) {
        throw UsageError("step {}: {}", step.operation().name, error.what());
    }
    return step;
}

std::string to_text(const Step& step) {
    std::vector<std::string> pairs;
    for (const Parameter& parameter : step.operation().parameters) {
        if (!step.is_set(parameter.name)) continue;
        pairs.push_back(parameter.name + "=" + quoted_if_needed(to_text(*step.value(parameter.name))));
    }
    return step.operation().name + (pairs.empty() ? "" : ":" + join(pairs, ","));
}

}  // namespace wavelens
