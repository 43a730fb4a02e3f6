// The man page, in roff, from the declarations of the commands and the steps.

#include <fmt/core.h>

#include "engine/base/version.hpp"
#include "engine/cli/command.hpp"
#include "engine/cli/step_phrases.hpp"
#include "engine/ops/operation.hpp"

namespace wavelens {
namespace {

constexpr const char* kManualOpening = R"(.SH NAME
wavelens\-cli \- filter, binarise and measure images
.SH SYNOPSIS
.B wavelens\-cli
.I COMMAND
.RI [ OPTION ...]
.SH DESCRIPTION
Runs the same recipes as the
.BR wavelens (1)
window.
A recipe is a list of steps, each written
.I name
or
.IR name : key = value , key = value ;
a value with commas goes in double quotes.
Frequencies are cycles per pixel.
A length is pixels unless it has a unit, as in 0.2mm.
)";

constexpr const char* kManualEnding = R"(.SH EXIT STATUS
0 if all was done, 1 if some input or step failed, and 2 for wrong usage.
.SH EXAMPLES
.nf
wavelens\-cli run scan.tif \-o clean.tif \-s descreen
wavelens\-cli run pages/ \-o bitmaps/ \-\-format tif \-s threshold:method=document
wavelens\-cli measure particles.tif \-s threshold > particles.csv
.fi
.SH SEE ALSO
.BR wavelens (1)
)";

/// A line's first dot or apostrophe would make it a request.
std::string roff_text(std::string_view text) {
    std::string escaped = text.starts_with('.') || text.starts_with('\'') ? "\\&" : "";
    for (const char letter : text) {
        if (letter == '-' || letter == '\\') escaped += '\\';
        escaped += letter == '\\' ? 'e' : letter;
    }
    return escaped;
}

std::string roff_label(const Option& option) {
    if (option.positional()) return fmt::format("\\fI{}\\fR{}", roff_text(option.name), option.repeats ? "..." : "");
    std::string label = fmt::format("\\fB{}\\fR", roff_text(option.name));
    if (!option.short_name.empty()) label = fmt::format("\\fB{}\\fR, {}", roff_text(option.short_name), label);
    if (!option.value_name.empty()) label += fmt::format(" \\fI{}\\fR", roff_text(option.value_label()));
    return label;
}

ExitStatus run_manual(const Arguments& /*arguments*/) {
    fmt::print(".\\\" -*- coding: UTF-8 -*-\n.TH WAVELENS\\-CLI 1 \"{}\" \"Wavelens {}\" \"User Commands\"\n{}",
               release_date(), version(), kManualOpening);
    fmt::print(".SH COMMANDS\n");
    for (const Command& command : all_commands()) {
        fmt::print(".SS {}\n{}.\n", roff_text(command.name), roff_text(command.help));
        for (const Option& option : command.all_options()) {
            fmt::print(".TP\n{}\n{}.{}\n", roff_label(option), roff_text(option.help),
                       option.required ? " Required." : "");
        }
    }
    fmt::print(".SH STEPS\n");
    for (const Operation& operation : all_operations()) {
        fmt::print(".SS {}\n{}\n", roff_text(operation.name), roff_text(operation.help));
        for (const Parameter& parameter : operation.parameters) {
            fmt::print(".TP\n\\fB{}\\fR: {}\n{}\n", roff_text(parameter.name),
                       roff_text(values_and_default_phrase(parameter)), roff_text(meaning_phrase(parameter)));
        }
    }
    fmt::print("{}", kManualEnding);
    return ExitStatus::Done;
}

Command declare_manual() { return {"manual", "Print the man page, to read with man -l -", {}, run_manual}; }

const Registered<Command> kManual(declare_manual);

}  // namespace
}  // namespace wavelens
