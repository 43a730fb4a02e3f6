#include "engine/cli/command.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/error.hpp"
#include "engine/base/text.hpp"

namespace wavelens {

std::string Option::value_label() const { return choices.empty() ? value_name : join(choices, "|"); }

std::vector<Option> Command::all_options() const {
    std::vector<Option> all;
    for (const std::vector<Option>& group : options) all.insert(all.end(), group.begin(), group.end());
    return all;
}

std::vector<Command> all_commands() {
    std::vector<Command> commands = Registered<Command>::all();
    std::ranges::sort(commands, {}, &Command::name);
    return commands;
}

std::vector<std::string> Arguments::all(const std::string& name) const {
    return has(name) ? given_.at(name) : std::vector<std::string>();
}

std::string Arguments::text(const std::string& name) const { return has(name) ? given_.at(name).back() : ""; }

std::optional<int> Arguments::integer(const std::string& name, int least, int most) const {
    if (!has(name)) return std::nullopt;
    const std::optional<double> value = parse_number(text(name));
    if (!value || *value != std::floor(*value) || *value < least || *value > most) {
        throw UsageError("{} must be a whole number from {} to {}, not \"{}\"", name, least, most, text(name));
    }
    return static_cast<int>(*value);
}

std::optional<double> Arguments::number(const std::string& name, double least, double most) const {
    if (!has(name)) return std::nullopt;
    const std::optional<double> value = parse_number(text(name));
    if (!value || *value < least || *value > most) {
        throw UsageError("{} must be a number from {} to {}, not \"{}\"", name, least, most, text(name));
    }
    return value;
}

}  // namespace wavelens
