#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/registry.hpp"

namespace wavelens {

enum class ExitStatus { Done = 0, Failed = 1, WrongUsage = 2 };

struct Option {
    /// "--page", or without dashes for a positional argument: "IN".
    std::string name;
    /// What the help calls the value: "N". Empty for a flag and for a positional argument.
    std::string value_name;
    std::string help;
    /// "-o".
    std::string short_name;
    bool required = false;
    bool repeats = false;
    /// Where not empty, the values that are accepted.
    std::vector<std::string> choices;

    bool positional() const { return !name.starts_with('-'); }
    /// "N", "auto|fused|clfft", or empty if the option takes no value.
    std::string value_label() const;
};

/// What was typed, by Option::name.
class Arguments {
public:
    explicit Arguments(std::map<std::string, std::vector<std::string>> given) : given_(std::move(given)) {}

    bool has(const std::string& name) const { return given_.contains(name); }
    std::vector<std::string> all(const std::string& name) const;
    /// Empty where the option is absent.
    std::string text(const std::string& name) const;
    /// These throw UsageError for anything but such a number, from `least` to `most`.
    std::optional<int> integer(const std::string& name, int least, int most) const;
    std::optional<double> number(const std::string& name, double least, double most) const;

private:
    std::map<std::string, std::vector<std::string>> given_;
};

/// A subcommand of wavelens-cli. A file adds one with `const Registered<Command> kName(declare_name);`.
struct Command {
    std::string name;
    /// One line.
    std::string help;
    /// In groups, so that those of several commands can be listed beside the command's own.
    std::vector<std::vector<Option>> options;
    /// An Error that it throws is printed, and sets the exit status.
    ExitStatus (*run)(const Arguments& arguments) = nullptr;

    std::vector<Option> all_options() const;
};

/// In order of name.
std::vector<Command> all_commands();

}  // namespace wavelens
