#include "engine/usercode/explain.hpp"

#include <algorithm>
#include <charconv>

#include "engine/base/text.hpp"
#include "engine/usercode/compiler_log.hpp"
#include "engine/usercode/cuda/vocabulary.hpp"
#include "engine/usercode/reading/wording.hpp"
#include "engine/usercode/suspects.hpp"

namespace wavelens {
namespace {

bool mentions(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// The first thing in single quotes.
std::string quoted_name(std::string_view text) {
    const std::vector<std::string_view> pieces = split(text, '\'');
    return pieces.size() > 2 ? std::string(pieces[1]) : std::string();
}

bool stands_on(const Tokens& tokens, const std::set<int>& lines, std::string_view name) {
    return std::ranges::any_of(tokens, [&](const Token& token) { return token == name && lines.contains(token.line); });
}

bool follows_from(const Suspect& suspect, const CompilerMessage& message, const Tokens& tokens) {
    if (!suspect.message.empty())
        return suspect.lines.contains(message.line) && mentions(message.text, suspect.message);
    // A declaration that was cut short leaves its names undeclared everywhere.
    return suspect.lines.contains(message.line) || (mentions(message.text, "undeclared identifier") &&
                                                    stands_on(tokens, suspect.lines, quoted_name(message.text)));
}

/// For an undeclared name a compiler may guess another, such as cos for oops, and then blames the code for its type.
void drop_errors_of_guesses(std::vector<CompilerMessage>& messages, const Tokens& tokens) {
    std::vector<std::string> guessed_for;
    for (const CompilerMessage& message : messages) {
        if (mentions(message.text, "undeclared identifier") && mentions(message.text, "did you mean"))
            guessed_for.push_back(quoted_name(message.text));
    }
    std::erase_if(messages, [&](const CompilerMessage& message) {
        const auto is_on_its_line = [&](const std::string& name) { return stands_on(tokens, {message.line}, name); };
        return !mentions(message.text, "undeclared identifier") && std::ranges::any_of(guessed_for, is_on_its_line);
    });
}

std::string place_with_includer(const UserSource& source, int line) {
    const Place from = source.included_from(line);
    return to_text(source.place(line)) + (from.line == 0 ? "" : fmt::format(" (included from {})", to_text(from)));
}

void explain_redefinition(const UserSource& source, const CompilerMessage& message, Diagnosis& diagnosis) {
    const std::string name = quoted_name(message.text);
    const Token* first = find_definition(source.tokens(), name);
    if (first == nullptr || first->line >= message.line) return;
    const bool same_file_twice = source.place(first->line) == source.place(message.line);
    diagnosis.advice =
        fmt::format("{} is defined at {} and again at {}. {}", name, place_with_includer(source, first->line),
                    place_with_includer(source, message.line),
                    same_file_twice ? "The file is read twice: put #pragma once at its top, or name it only once."
                                    : "All files are built as one text: remove or rename one of the two.");
}

void explain_missing_function(const UserSource& source, const std::string& name, Diagnosis& diagnosis) {
    const Tokens& tokens = source.tokens();
    for (int index = tokens.size() - 1; index >= 0; --index) {
        if (tokens[index] == name) diagnosis.place = source.place(tokens[index]);
    }
    diagnosis.advice =
        fmt::format("{} is called and never defined. Include the file that defines it, or add that file to the step{}",
                    name, worded(": file=main.cl;other.cl", "'s Files."));
}

/// The number that follows the `occurrence`th "0x", from 0.
std::size_t hex_number_in(std::string_view text, int occurrence) {
    std::size_t number = 0;
    for (std::size_t at = text.find("0x"); at != std::string_view::npos; at = text.find("0x", at + 1)) {
        if (occurrence-- == 0) std::from_chars(text.data() + at + 2, text.data() + text.size(), number, 16);
    }
    return number;
}

/// For the slips that are common in an expression.
std::string expression_advice(std::string_view text) {
    const std::string name = quoted_name(text);
    if (mentions(text, "invalid operands") && mentions(text, "float")) {
        return "Values and positions are floats, which have no %, &, | or ^. Write fmod(x, 2) or (int)x % 2; a power "
               "is pow(a, 2).";
    }
    if (!mentions(text, "undeclared identifier")) return {};
    if (name == "fx" || name == "fy")
        return "A formula over frequencies belongs in the step " + worded("gain: gain:code=...", "Frequency gain.");
    if (name.size() == 1 && name >= "b" && name <= "w") {
        return worded(fmt::format("To use a further picture in expr, give it to the step: {}=FILE", name),
                      fmt::format("To use a further picture, choose it as Input {}.", name));
    }
    return {};
}

Diagnosis explain_message(const UserSource& source, const CompilerMessage& message) {
    const std::string& text = message.text;
    Diagnosis diagnosis{message.fatal, source.place(message.line, message.column), text};
    if (mentions(text, "pointer arguments to kernel") || mentions(text, "pointer argument to __kernel") ||
        mentions(text, "kernel parameter cannot be declared as a pointer")) {
        diagnosis.advice =
            "A kernel's pointer parameter must say where it points. Write global before its type, as in "
            "global float* out.";
    } else if (mentions(text, "address space") && mentions(text, "pointer")) {
        const char* space = mentions(text, "__local") ? "local" : mentions(text, "__constant") ? "constant" : "global";
        diagnosis.advice = fmt::format(
            "A pointer declared without {0} is private, and cannot point into a {0} buffer. Write "
            "{0} in the variable, cast or parameter that receives it, as in {0} const float* row.",
            space);
    } else if (text.starts_with("redefinition of") || text.starts_with("conflicting types for")) {
        explain_redefinition(source, message, diagnosis);
    } else if (text.starts_with("Cannot find symbol ")) {
        explain_missing_function(source, std::string(split(text, ' ')[3]), diagnosis);
    } else if (text.starts_with("Unresolved extern function")) {
        explain_missing_function(source, quoted_name(text), diagnosis);
    } else if (mentions(text, "too much shared data")) {
        return explain_local_memory(source, hex_number_in(text, 0), hex_number_in(text, 1));
    } else if (source.files().empty() && source.place(1).line == 0) {
        diagnosis.advice = expression_advice(text);
    } else if (const std::string name = quoted_name(text);
               mentions(text, "undeclared identifier") && !mentions(text, "did you mean") &&
               name.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos) {
        diagnosis.advice = fmt::format("If the host program defined it with -D, {}declare it: // @define {} = 16",
                                       worded("give the step values=" + name + "=16, or ", ""), name);
    }
    return diagnosis;
}

}  // namespace

std::vector<Diagnosis> explain_build(const UserSource& source, std::string_view log) {
    std::vector<CompilerMessage> messages = parse_compiler_log(log);
    for (CompilerMessage& message : messages) {
        std::tie(message.line, message.column) = source.written_at(message.line, message.column);
        if (source.built_text() != source.text()) message.text = with_written_names(message.text);
    }
    drop_errors_of_guesses(messages, source.tokens());
    std::vector<Diagnosis> diagnoses;
    const auto add = [&](Diagnosis diagnosis) {
        // One slip is reported for each use of a name, and for each place on its line.
        const auto repeats = [&](const Diagnosis& earlier) {
            const bool same_line =
                earlier.place.file == diagnosis.place.file && earlier.place.line == diagnosis.place.line;
            return (earlier.text == diagnosis.text && (same_line || mentions(earlier.text, "undeclared"))) ||
                   (same_line && !earlier.advice.empty() && earlier.advice == diagnosis.advice);
        };
        if (std::ranges::any_of(diagnoses, repeats)) return;
        const auto place = diagnosis.fatal ? std::ranges::find(diagnoses, false, &Diagnosis::fatal) : diagnoses.end();
        diagnoses.insert(place, std::move(diagnosis));
    };
    for (Suspect& suspect : find_suspects(source)) {
        std::erase_if(messages, [&](const CompilerMessage& message) {
            const bool explained = follows_from(suspect, message, source.tokens());
            suspect.diagnosis.fatal |= explained && message.fatal;
            return explained;
        });
        add(std::move(suspect.diagnosis));
    }
    for (const CompilerMessage& message : messages) {
        // A warning with no line is about the driver's own headers or options.
        if (message.fatal || message.line > 0) add(explain_message(source, message));
    }
    return diagnoses;
}

Diagnosis explain_missing_kernel(const UserSource& source, const std::string& wanted,
                                 const std::vector<std::string>& existing, bool was_built) {
    Diagnosis diagnosis{
        .place = source.place(0),
        .text =
            fmt::format("{}there is no kernel named {}{}. {}", was_built ? "the build succeeded, but " : "", wanted,
                        was_built ? " (CL_INVALID_KERNEL_NAME)" : "",
                        existing.empty() ? "There is no kernel at all" : "The kernels are: " + join(existing, ", "))};
    if (const Token* function = find_definition(source.tokens(), wanted)) {
        diagnosis.place = source.place(*function);
        diagnosis.advice =
            fmt::format("{0} is a plain function, or an #if skips it. Write kernel void {0}(...).", wanted);
    } else if (existing.empty()) {
        diagnosis.advice =
            "Write a kernel, such as kernel void invert(global const uchar* in, global uchar* out), or a function of "
            "pixels, such as float half_of(float a).";
    } else {
        const std::string likely = closest_word(wanted, existing).value_or(existing.front());
        diagnosis.place = place_of_kernel(source, likely);
        diagnosis.advice = fmt::format("The name differs. Rename the kernel to {}, or {}{}.", wanted,
                                       worded("give the step name=", "set the step's Name to "), likely);
    }
    return diagnosis;
}

Diagnosis explain_local_memory(const UserSource& source, std::size_t bytes, std::size_t most_bytes) {
    const Token* array = find_local_array(source.tokens());
    return {.place = array != nullptr ? source.place(*array) : source.place(0),
            .text = fmt::format("the local arrays take {}, and the device allows {} of local memory",
                                bytes > 0 ? format_bytes(bytes) : "too much", format_bytes(most_bytes)),
            .advice = "A local array is one work-group's scratch space. Make it only as large as a group's tile."};
}

Place place_of_kernel(const UserSource& source, std::string_view name) {
    const Token* definition = find_definition(source.tokens(), name);
    return definition != nullptr ? source.place(*definition) : source.place(0);
}

}  // namespace wavelens
