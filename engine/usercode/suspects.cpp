#include "engine/usercode/suspects.hpp"

#include "engine/usercode/cuda/vocabulary.hpp"
#include "engine/usercode/reading/outline.hpp"

namespace wavelens {
namespace {

bool qualifies_pointer(const Token& token) { return is_qualifier(token) || token == "unsigned"; }

/// Of a built-in scalar or vector type; else 0.
int bytes_of_type(std::string_view type) { return builtin_type(type) ? builtin_type(type)->bytes() : 0; }

/// What the pointer named at `use` was last declared to point to, before `end`.
std::string_view pointee_type(const Tokens& tokens, int use, int end) {
    constexpr int kLongestFunction = 4000;
    for (int index = end - 1; index > std::max(end - kLongestFunction, 0); --index) {
        if (tokens[index] != tokens[use].text) continue;
        int before = index - 1;
        while (qualifies_pointer(tokens[before])) --before;
        if (tokens[before--] != "*") continue;
        while (qualifies_pointer(tokens[before])) --before;
        if (bytes_of_type(tokens[before].text) > 0) return tokens[before].text;
    }
    return {};
}

bool starts_define(const Tokens& tokens, int index) { return tokens[index] == "#" && tokens[index + 1] == "define"; }

/// `#define NAME 16;`, where NAME is used as a value.
void suspect_semicolon(const UserSource& source, int hash, std::vector<Suspect>& found) {
    const Tokens& tokens = source.tokens();
    const int semicolon = tokens.line_end(hash) - 1;
    if (!starts_define(tokens, hash) || semicolon < hash + 4 || tokens[semicolon] != ";") return;

    const std::string_view name = tokens[hash + 2].text;
    const bool takes_arguments = tokens[hash + 3] == "(" && tokens[hash + 2].touches(tokens[hash + 3]);
    std::set<std::string_view> tainted = {name};
    std::set<int> lines;
    bool cuts_something = false;
    for (int index = semicolon + 1, define = -1; index < tokens.size(); ++index) {
        if (starts_define(tokens, index)) define = index;
        if (!tainted.contains(tokens[index].text)) continue;
        if (takes_arguments && tokens[index] == name && tokens[index + 1] != "(") continue;
        if (tokens[index].directive && define >= 0 && tokens[define].line == tokens[index].line) {
            tainted.insert(tokens[define + 2].text);
        }
        lines.insert(tokens[index].line);
        const Token& before = tokens[index - 1];
        const bool starts_statement = before == ";" || before == "{" || before == "}" || before == ")" ||
                                      before == "else" || (before.directive && before.line < tokens[index].line) ||
                                      before == "define" || tainted.contains(before.text);
        const int after = tokens[index + 1] == "(" ? tokens.closing(index + 1) + 1 : index + 1;
        cuts_something |= !starts_statement && tokens[after] != ";";
    }
    if (!cuts_something) return;
    found.push_back(
        {{false, source.place(tokens[semicolon]), fmt::format("the #define of {} ends in a semicolon", name),
          fmt::format("The semicolon is part of the macro, so it cuts short each expression that uses {}. "
                      "Remove it: {}",
                      name, tokens.spelling(hash, semicolon - 1))},
         std::move(lines)});
}

/// One past the name, number, call, element or bracket at `index`.
int operand_end(const Tokens& tokens, int index) {
    if (tokens[index].is_name() || tokens[index].is_number()) ++index;
    while (tokens[index] == "(" || tokens[index] == "[") index = tokens.closing(index) + 1;
    return index;
}

/// `hi << 8 + lo`.
void suspect_shift(const UserSource& source, int shift, std::vector<Suspect>& found) {
    const Tokens& tokens = source.tokens();
    if (tokens[shift] != "<<" && tokens[shift] != ">>") return;
    const int sign = operand_end(tokens, shift + 1);
    if (sign == shift + 1 || (tokens[sign] != "+" && tokens[sign] != "-")) return;
    const int end = operand_end(tokens, sign + 1);
    const std::string value = tokens[shift - 1].is_name() ? tokens[shift - 1].text : "value";
    found.push_back(
        {{false, source.place(tokens[shift]), fmt::format("this shifts by {}", tokens.spelling(shift + 1, end - 1)),
          fmt::format("{} binds more tightly than {}. To shift first, write ({} {}) {}", tokens[sign].text,
                      tokens[shift].text, value, tokens.spelling(shift, sign - 1), tokens.spelling(sign, end - 1))},
         {tokens[shift].line, tokens[sign].line},
         "lower precedence"});
}

/// What the cast or assignment at `at` makes a pointer to, and where its operand starts.
std::pair<std::string_view, int> conversion_at(const Tokens& tokens, int at) {
    const bool may_offset = tokens[at + 1] == "&" || tokens[at + 2].is_one_of({"+", "-"});
    if (tokens[at] == "=" && tokens[at - 1].is_name() && may_offset) return {pointee_type(tokens, at - 1, at), at + 1};
    const bool is_named = tokens[at] == "reinterpret_cast";
    if (tokens[at] != "(" && !is_named) return {};
    int index = at + (is_named ? 2 : 1);
    while (qualifies_pointer(tokens[index])) ++index;
    const std::string_view type = tokens[index++].text;
    while (qualifies_pointer(tokens[index])) ++index;
    if (tokens[index] != "*" || tokens[index + 1] != (is_named ? ">" : ")")) return {};
    return {type, index + 2};
}

/// `(global ushort*)(bytes + i)`, `(global ushort*)&bytes[i]`, and `global ushort* pair = &bytes[i]` with no cast.
void suspect_cast(const UserSource& source, int open, std::vector<Suspect>& found) {
    const Tokens& tokens = source.tokens();
    auto [wide, pointer] = conversion_at(tokens, open);
    if (wide.empty()) return;
    const bool is_implicit = tokens[open] == "=";
    const bool bracketed = tokens[pointer] == "(";
    if (bracketed) ++pointer;
    const bool address_of = tokens[pointer] == "&";
    if (address_of) ++pointer;
    const Token& next = tokens[pointer + 1];
    const bool has_offset = address_of ? next == "[" : (bracketed || is_implicit) && (next == "+" || next == "-");
    if (!has_offset || !tokens[pointer].is_name()) return;
    const std::string_view narrow = pointee_type(tokens, pointer, pointer);
    if (narrow.empty() || bytes_of_type(wide) <= bytes_of_type(narrow)) return;
    if (is_unpadded_in_cuda(wide) && is_cuda(tokens)) return;

    const std::string_view name = tokens[pointer].text;
    const ElementType type = *builtin_type(wide);
    const bool by_lanes = bytes_of(type.scalar) == bytes_of_type(narrow);
    const int count = by_lanes ? type.lanes : std::min(type.bytes() / bytes_of_type(narrow), 16);
    std::string mend = fmt::format("Use vload{0}(0, {1} + offset) or vstore{0}", count, name);
    if (bytes_of_type(narrow) == 1 && !by_lanes)
        mend += fmt::format(", or combine the bytes: {0}[i] | {0}[i + 1] << 8", name);
    found.push_back({{false, source.place(tokens[open]),
                      fmt::format("a {}* is {} to {}* at an offset that may be unaligned", narrow,
                                  is_implicit ? "converted" : "cast", wide),
                      fmt::format("A {} must lie at a multiple of {} bytes. Elsewhere a CPU may forgive it, and a GPU "
                                  "reads wrong values or stops. {}.",
                                  wide, bytes_of_type(wide), mend)},
                     is_implicit ? std::set{tokens[open].line} : std::set<int>(),
                     "incompatible pointer types"});
}

}  // namespace

std::vector<Suspect> find_suspects(const UserSource& source) {
    std::vector<Suspect> found;
    for (int index = 0; index < source.tokens().size(); ++index) {
        suspect_semicolon(source, index, found);
        if (!source.is_built(source.tokens()[index].line)) continue;
        suspect_shift(source, index, found);
        suspect_cast(source, index, found);
    }
    return found;
}

const Token* find_definition(const Tokens& tokens, std::string_view name) {
    for (int index = 0; index < tokens.size(); ++index) {
        const Token& token = tokens[index];
        if (token.directive) continue;
        const bool is_prototype =
            token == name && tokens[index + 1] == "(" && tokens[tokens.closing(index + 1) + 1] != "{";
        if (token == name && !is_prototype) return &token;
        const bool opens_scope = tokens[index - 1].text.starts_with('"') || tokens[index - 2] == "namespace";
        if ((token == "{" && !opens_scope) || token == "(") index = tokens.closing(index);
    }
    return nullptr;
}

const Token* find_local_array(const Tokens& tokens) {
    for (int index = 0; index < tokens.size(); ++index) {
        if (!tokens[index].is_one_of({"local", "__local", "__shared__"})) continue;
        int name = index;
        while (tokens[name + 1].is_name()) ++name;
        if (tokens[name + 1] == "[") return &tokens[name];
    }
    return nullptr;
}

}  // namespace wavelens
