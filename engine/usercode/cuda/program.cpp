#include "engine/usercode/cuda/program.hpp"

#include <algorithm>

#include "engine/usercode/cuda/vocabulary.hpp"

namespace wavelens {
namespace {

constexpr int kDeepestTranslation = 300;
constexpr std::int64_t kMostTranslated = 20'000'000;

std::string instance_key(const std::vector<std::string>& spaces, const TemplateArguments& arguments) {
    std::string key;
    for (const std::string& space : spaces) key += space + ",";
    for (const auto& [name, value] : arguments) key += Tokens(value).spelling(0, int(value.size())) + ",";
    return key;
}

}  // namespace

void append(TokenList& out, std::string_view text, const Token& at) {
    for (const Token& token : Tokens(text)) out.push_back({token.text, at.line, at.column});
}

void refuse_to_translate(const Token& at, const std::string& what, const std::string& advice) {
    throw SourceFault(at, what + " cannot be translated to OpenCL", advice);
}

const Token& template_parameter_name(const Tokens& tokens, TokenSpan parameter) {
    return tokens[tokens.find(parameter, {"="}) - 1];
}

/// CUDA's vectors of 3 have no padding, and OpenCL's have. That shows only where a pointer is cast to one, and then a
/// struct stands in. Wider ones stay vectors, since code relies on their operators.
CudaProgram::CudaProgram(const SourceOutline& outline) : source(outline) {
    const Tokens& tokens = source.tokens();
    for (int at = 0; at < tokens.size(); ++at) {
        const Token& type = tokens[at];
        const int star = at + (tokens[at + 1] == "const" ? 2 : 1);
        if (!is_unpadded_in_cuda(type.text) || tokens[star] != "*" || !tokens[star + 1].is_one_of({")", ">"}) ||
            !packed_.insert(type.text).second)
            continue;
        append(output_,
               fmt::format("typedef struct {{ {} x, y, z; }} {};", name_of(builtin_type(type.text)->scalar),
                           renamed(type.text)),
               type);
    }
}

void CudaProgram::enter(const Token& at, int tokens) {
    if (++depth_ > kDeepestTranslation || (work_ += std::max(tokens, 1)) > kMostTranslated)
        throw SourceFault(at, "this code is too long, or nests too deeply, to be translated");
}

bool CudaProgram::is_one_block(const Definition& kernel) const {
    const auto knows_blocks = [&](const Definition& function) {
        return (&function == &kernel || !function.is_kernel) &&
               source.tokens().mentions(function.whole, {"blockIdx", "gridDim", "__shared__", "__syncthreads"});
    };
    return std::ranges::none_of(source.definitions(), knows_blocks);
}

const FunctionInstance& CudaProgram::function(const Definition& definition, const std::vector<std::string>& spaces,
                                              const TemplateArguments& arguments, const Token& use) {
    const Tokens& tokens = source.tokens();
    const Token& name = tokens[definition.name];
    const auto [entry, is_new] = instances_.try_emplace({&definition, instance_key(spaces, arguments)});
    FunctionInstance& instance = entry->second;
    if (!is_new && !instance.is_whole) refuse_to_translate(use, "the recursion of " + name.text, "Write it as a loop.");
    if (!is_new) return instance;
    enter(use, definition.whole.end - definition.whole.first);
    // Overloads share a symbol, and the compiler chooses between them.
    const std::string family = name.text + " " + entry->first.second;
    const int number = symbols_.try_emplace(family, int(symbols_.size())).first->second;
    instance.symbol = renamed(name.text) + (definition.is_kernel ? "" : std::to_string(number));

    CudaScope scope(*this, arguments, definition.is_kernel && is_one_block(definition));
    TokenList text;
    if (definition.is_kernel) append(text, "kernel", tokens[definition.whole.first]);
    if (!definition.is_kernel && source.find(name.text).size() > 1) append(text, "__attribute__((overloadable))", name);
    const TokenSpan result{definition.whole.first, definition.name};
    if (tokens.mentions(result, {"*"})) {
        const auto first = std::ranges::find_if(spaces, [](const std::string& space) { return !space.empty(); });
        if (first != spaces.end()) append(text, *first, tokens[result.first]);
    }
    if (tokens.mentions(result, {"&"}))
        refuse_to_translate(name, "a function that returns a reference", "Return a pointer.");
    append(text, scope.phrase(result));
    append(text, instance.symbol + "(", name);
    for (std::size_t index = 0; index < definition.parameters.size(); ++index) {
        if (index > 0) append(text, ",", Token(text.back()));
        append(text, scope.parameter(definition.parameters[index], definition.is_kernel ? "global" : spaces[index],
                                     definition.is_kernel));
    }
    const TokenList body = scope.body(definition.body, definition.is_kernel);
    for (const auto& [supplied_name, supplied] : scope.supplied) {
        if (text.back() != "(") append(text, ",", Token(text.back()));
        append(text, supplied.parameter);
    }
    append(output_, text);
    append(output_, ") {", tokens[definition.body.first - 1]);
    append(output_, body);
    append(output_, "}", tokens[definition.body.end]);
    instance.supplied = std::move(scope.supplied);
    instance.is_whole = true;
    leave();
    return instance;
}

void CudaProgram::require_record(const Definition& definition, int brace) {
    const Tokens& tokens = source.tokens();
    const TokenSpan members = tokens.inside(brace);
    const bool is_enum = tokens.mentions({definition.whole.first, brace}, {"enum"});
    const Token& tag = tokens[brace - 1];
    if (!is_enum && (tokens.mentions(members, {"(", ":"}) || !definition.template_parameters.empty())) {
        refuse_to_translate(tokens[definition.whole.first], "a struct with functions or a template, as C++ has them,",
                            "Use a plain struct, and functions that take it.");
    }
    if (!is_enum && tokens.mentions(members, {"*"})) {
        refuse_to_translate(tokens[tokens.find(members, {"*"})], "a struct that holds a pointer",
                            "Pass the pointer and the sizes as arguments of their own.");
    }
    TokenList text = CudaScope(*this).phrase(definition.whole);
    append(text, ";", Token(text.back()));
    const Declaration declared = source.declaration(definition.whole);
    const bool is_named = std::ranges::any_of(declared.declarators,
                                              [&](const Declarator& each) { return tokens[each.name] == tag.text; });
    const Token& keyword = tokens[tokens.find(definition.whole, {"struct", "union", "enum"})];
    if (tag.is_name() && tag != keyword.text && !is_named)
        append(text, fmt::format("typedef {0} {1} {1};", keyword.text, tag.text), tag);
    append(output_, text);
}

void CudaProgram::require(const Definition& definition) {
    if (!written_.insert(&definition).second) return;
    const Tokens& tokens = source.tokens();
    const TokenSpan whole = definition.whole;
    const Token& first = tokens[whole.first];
    enter(first, whole.end - whole.first);
    CudaScope scope(*this);
    TokenList text;
    const Declaration declared = source.declaration(whole);
    if (const int brace = tokens.find(declared.specifiers, {"{"}); brace < declared.specifiers.end) {
        require_record(definition, brace);
    } else if (first == "using") {
        append(text, "typedef", first);
        append(text, scope.phrase({whole.first + 3, whole.end}));
        append(text, tokens[whole.first + 1].text + ";", first);
    } else if (definition.type == Definition::Type::Alias) {
        text = scope.phrase(whole);
        append(text, ";", first);
    } else {
        for (const Declarator& declarator : declared.declarators) {
            if (declarator.initialiser.empty()) continue;
            append(text, scope.declared(declared.specifiers, declarator, "constant"));
            append(text, "=", tokens[declarator.name]);
            append(text, scope.phrase(declarator.initialiser));
            append(text, ";", tokens[declarator.initialiser.end]);
        }
    }
    append(output_, text);
    leave();
}

std::optional<HostSupplied> CudaProgram::supplied_by_host(const Definition& variable, const std::string& name) {
    const Tokens& tokens = source.tokens();
    const Declaration declared = source.declaration(variable.whole);
    const auto declarator =
        std::ranges::find_if(declared.declarators, [&](const Declarator& each) { return tokens[each.name] == name; });
    if (declarator == declared.declarators.end() || !declarator->initialiser.empty()) return std::nullopt;
    enter(tokens[declarator->name], variable.whole.end - variable.whole.first);
    const auto is = [&](std::string_view qualifier) { return tokens.mentions(declared.specifiers, {qualifier}); };
    if (is("texture") || is("surface"))
        refuse_to_translate(tokens[variable.whole.first], "a texture or surface", untranslatable("tex2D")->advice);
    if (is("__shared__") && !is("extern"))
        refuse_to_translate(tokens[declarator->name], "__shared__ memory outside a kernel",
                            "Declare it in the kernel.");
    HostSupplied supplied{.space = is("__shared__")                               ? "local"
                                   : is("__constant__") && declarator->stars == 0 ? "constant"
                                                                                  : "global"};
    if (!declarator->is_memory() && supplied.space == "constant") supplied.space.clear();
    supplied.is_reference = !declarator->is_memory() && !supplied.space.empty();
    Declarator as_parameter = *declarator;
    as_parameter.is_reference = supplied.is_reference;
    supplied.parameter = CudaScope(*this).declared(declared.specifiers, as_parameter, supplied.space);
    leave();
    return supplied;
}

/// OpenCL's operators work lane by lane, and would silently stand in for a user's that does not.
void CudaProgram::check_operators() const {
    const Tokens& tokens = source.tokens();
    std::set<std::string_view> used;
    for (const Token& token : output_) used.insert(token.text);
    for (const Definition& definition : source.definitions()) {
        if (tokens[definition.name] != "operator" || definition.parameters.empty()) continue;
        const Token& sign = tokens[definition.name + 1];
        const Token& type = tokens[source.declaration(definition.parameters.front()).specifiers.end - 1];
        const bool by_lanes =
            builtin_type(type.text) && std::ranges::none_of(std::string_view("+-*/"), [&](char other) {
                return !sign.text.starts_with(other) && tokens.mentions(definition.body, {std::string(1, other)});
            });
        if (!by_lanes && used.contains(opencl_word(type.text).value_or(type.text)) && used.contains(sign.text))
            refuse_to_translate(tokens[definition.name], "operator" + sign.text, "Make it a function with a name.");
    }
}

Tokens CudaProgram::finish() {
    check_operators();
    return Tokens(std::move(output_));
}

}  // namespace wavelens
