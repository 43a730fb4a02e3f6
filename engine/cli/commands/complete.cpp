// What may be typed next, for the scripts in resources/completion.

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/cli/command.hpp"
#include "engine/ops/operation.hpp"

namespace wavelens {
namespace {

using Candidates = std::vector<std::string>;

template <typename Named>
Candidates names_in(const Named& all) {
    Candidates names;
    for (const auto& each : all) names.push_back(each.name);
    return names;
}

/// `word` is a step as far as it has been typed, and each candidate starts with all but its last part.
Candidates step_candidates(std::string_view word) {
    const std::size_t colon = word.find(':');
    if (colon == std::string_view::npos) return names_in(all_operations());
    const auto& operations = all_operations();
    const auto operation = std::ranges::find(operations, word.substr(0, colon), &Operation::name);
    if (operation == operations.end()) return {};

    const std::string_view finished = word.substr(0, word.find_last_of(":,") + 1);
    Candidates candidates;
    for (const Parameter& parameter : operation->parameters) {
        const std::string key = std::string(finished) + parameter.name + "=";
        if (!word.starts_with(key)) {
            candidates.push_back(key);
            continue;
        }
        for (const std::string& choice : parameter.choices) candidates.push_back(key + choice);
    }
    return candidates;
}

Candidates argument_candidates(const Command& command, std::string_view previous, std::string_view word) {
    Candidates flags = {"--help"};
    for (const Option& option : command.all_options()) {
        if (option.positional()) continue;
        if (!option.value_name.empty() && (previous == option.name || previous == option.short_name)) {
            return option.name == "--step" ? step_candidates(word) : option.choices;
        }
        flags.push_back(option.name);
    }
    if (word.starts_with('-')) return flags;
    return command.name == "ops" ? names_in(all_operations()) : Candidates();
}

/// `words` starts with the program, and ends with the word being typed.
Candidates candidates_after(const std::vector<std::string_view>& words) {
    const std::vector<Command> commands = all_commands();
    if (words.size() < 2) return {};
    if (words.size() == 2)
        return words.back().starts_with('-') ? Candidates{"--help", "--version"} : names_in(commands);
    const auto command = std::ranges::find(commands, words[1], &Command::name);
    if (command == commands.end()) return {};
    return argument_candidates(*command, words[words.size() - 2], words.back());
}

ExitStatus run_complete(const Arguments& arguments) {
    const std::string line = arguments.text("LINE");
    std::vector<std::string_view> words = split(line, ' ');
    words.erase(std::remove(words.begin(), words.end() - 1, ""), words.end() - 1);
    for (const std::string& candidate : candidates_after(words)) {
        if (candidate.starts_with(words.back())) fmt::print("{}\n", candidate);
    }
    return ExitStatus::Done;
}

Command declare_complete() {
    const std::vector<Option> own = {{.name = "LINE", .help = "The command line up to the cursor", .required = true}};
    return {"complete", "List what may be typed next, for shell completion", {own}, run_complete};
}

const Registered<Command> kComplete(declare_complete);

}  // namespace
}  // namespace wavelens
