#include "engine/usercode/reading/host_code.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "engine/usercode/reading/preprocessor.hpp"

namespace wavelens {
namespace {

/// A text, and where its tokens lie in it.
class PlacedText {
public:
    explicit PlacedText(std::string whole) : text(std::move(whole)) {
        for (std::size_t at = 0; at < text.size(); ++at) {
            if (text[at] == '\n') line_starts_.push_back(at + 1);
        }
    }

    std::size_t start_of(const Token& token) const { return line_starts_[token.line - 1] + token.column - 1; }

    void blank(std::size_t first, std::size_t end) {
        for (std::size_t at = first; at < end; ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
    }
    void blank(const Token& first, const Token& last) { blank(start_of(first), start_of(last) + last.text.size()); }

    std::string text;

private:
    std::vector<std::size_t> line_starts_ = {0};
};

bool defines_kernel(const Tokens& tokens) {
    bool is_marked = false;
    for (int index = 0; index < tokens.size(); ++index) {
        is_marked |= tokens[index].is_one_of({"__kernel", "__global__"}) ||
                     (tokens[index] == "kernel" && tokens[index + 1].is_one_of({"void", "__attribute__"}));
        if (is_marked && tokens[index] == "{") return true;
    }
    return false;
}

/// As long as it is written: \n and \t are spaces, and any other escape has a space for its backslash.
std::string code_in(const Token& string) {
    std::string code(string.quoted());
    for (std::size_t at = 0; at + 1 < code.size() && string.text.size() == code.size() + 2; ++at) {
        if (code[at] != '\\') continue;
        code[at++] = ' ';
        if (code[at] == 'n' || code[at] == 't' || code[at] == 'r') code[at] = ' ';
    }
    return code;
}

/// Empty if no run of strings holds a kernel.
std::string kernels_in_strings(const std::string& text, const Tokens& tokens) {
    PlacedText found(text);
    found.blank(0, text.size());
    bool any = false;
    for (int first = 0, end = 0; first < tokens.size(); first = end + 1) {
        std::string code;
        for (end = first; tokens[end].text.ends_with('"') || tokens[end] == "\\"; ++end)
            code += code_in(tokens[end]) + '\n';
        if (code.empty() || !defines_kernel(Tokens(code))) continue;
        any = true;
        for (int index = first; index < end; ++index) {
            const Token& string = tokens[index];
            if (string.quoted().empty()) continue;
            const std::size_t start = found.start_of(string) + (string.quoted().data() - string.text.data());
            found.text.replace(start, string.quoted().size(), code_in(string));
        }
    }
    return any ? found.text : std::string();
}

/// clCreateBuffer, cl_mem, std.
bool is_word_of_host(const Token& token) {
    const std::string& word = token.text;
    const bool is_call = word.size() > 2 && word.starts_with("cl") && word[2] >= 'A' && word[2] <= 'Z';
    return is_call || word.starts_with("cl_") ||
           token.is_one_of({"main", "std", "::", "FILE", "fprintf", "malloc", "rand", "exit", "timeval"});
}

/// The last token of the declaration or function at `first`.
int end_of_definition(const Tokens& tokens, int first) {
    const int sign = tokens.find({first, tokens.size()}, {";", "{"});
    const bool is_function = tokens[sign] == "{" && tokens[sign - 1] == ")";
    return std::min(is_function ? tokens.closing(sign) : tokens.find({sign, tokens.size()}, {";"}), tokens.size() - 1);
}

std::string without_main(const std::string& text, const Tokens& tokens) {
    PlacedText kept(text);
    std::vector<Token> statements;
    for (int index = 0; index < tokens.size(); ++index) {
        if (!tokens[index].directive) statements.push_back(tokens[index]);
        if (tokens[index] == "#" && tokens[index + 1] == "include" && tokens[index + 2] == "<")
            kept.blank(tokens[index], tokens[tokens.line_end(index) - 1]);
    }
    const Tokens code(std::move(statements));
    std::set<std::string> functions;
    const auto is_of_host = [&](const Token& token) {
        return is_word_of_host(token) || functions.contains(token.text);
    };
    for (int first = 0, last = 0; first < code.size(); first = last + 1) {
        last = end_of_definition(code, first);
        const int brackets = code.find({first, last}, {"("});
        if (code.mentions({first, brackets}, {"kernel", "__kernel"}) && !is_word_of_host(code[first])) continue;
        if (std::none_of(code.begin() + first, code.begin() + last, is_of_host)) continue;
        kept.blank(code[first], code[last]);
        if (brackets < last && code[last] == "}") functions.insert(code[brackets - 1].text);
    }
    return functions.contains("main") ? kept.text : text;
}

/// The bracket that opens the arguments, if the name at `index` starts a launch.
std::optional<int> launch_bracket(const Tokens& tokens, int index) {
    if (!tokens[index + 1].text.starts_with('<')) return std::nullopt;
    std::string passed;
    for (int at = index + 1; at < tokens.size() && !tokens[at].is_one_of({";", tokens[index].text}); ++at) {
        if (tokens[at] == "(" && passed.ends_with(">>>") && passed.find("<<<") != std::string::npos) return at;
        passed += tokens[at].text;
        if (tokens[at].opens()) at = tokens.closing(at);
    }
    return std::nullopt;
}

std::optional<double> signed_literal(const Tokens& tokens, TokenSpan span) {
    const bool is_negative = tokens[span.first] == "-";
    if (span.end - span.first != (is_negative ? 2 : 1) || !tokens[span.end - 1].is_number()) return std::nullopt;
    const std::optional<double> value = literal_value(tokens[span.end - 1]);
    return value && is_negative ? -*value : value;
}

}  // namespace

std::string without_host_code(const std::string& text) {
    const Tokens tokens(text);
    if (!defines_kernel(tokens)) {
        std::string kernels = kernels_in_strings(text, tokens);
        return kernels.empty() ? text : kernels;
    }
    // The translation of CUDA takes only what the kernel uses.
    return tokens.mentions({"__global__"}) || !tokens.mentions({"main"}) ? text : without_main(text, tokens);
}

std::map<int, double> launch_literals(const Tokens& tokens, const std::string& kernel) {
    std::optional<std::map<int, double>> agreed;
    for (int at = 0; at < tokens.size(); ++at) {
        const std::optional<int> bracket = tokens[at] == kernel ? launch_bracket(tokens, at) : std::nullopt;
        if (!bracket) continue;
        std::map<int, double> literals;
        const std::vector<TokenSpan> arguments = tokens.list(tokens.inside(*bracket));
        for (int index = 0; index < std::ssize(arguments); ++index) {
            const std::optional<double> value = signed_literal(tokens, arguments[index]);
            if (value && (!agreed || (agreed->contains(index) && agreed->at(index) == *value)))
                literals[index] = *value;
        }
        agreed = std::move(literals);
    }
    return agreed.value_or(std::map<int, double>());
}

}  // namespace wavelens
