// CudaScope: expressions.
#include <algorithm>

#include "engine/usercode/cuda/program.hpp"
#include "engine/usercode/cuda/vocabulary.hpp"

namespace wavelens {

TokenList CudaScope::phrase(TokenSpan span) {
    program_.enter(tokens_[span.first], span.end - span.first);
    TokenList out;
    while (!span.empty()) {
        const Token& token = tokens_[span.first];
        if (token == "<<" && tokens_[span.first + 1] == "<")
            refuse_to_translate(token, "a launch from within a kernel", "Run the two kernels as passes.");
        if (token == "[" && tokens_[span.first - 1].is_one_of({"=", "(", ","}))
            refuse_to_translate(token, "a lambda", "Make it a __device__ function.");
        if (token.is_name()) {
            span.first = word(span, out);
        } else if (token == "(" && starts_declaration(span.first + 1)) {
            span.first = cast(span, out);
        } else {
            if (token != "::") out.push_back(token);
            if (token.is_number() && (token.text.ends_with("ll") || token.text.ends_with("LL")))
                out.back().text.pop_back();
            if (token.is_number()) std::erase(out.back().text, '\'');
            ++span.first;
        }
    }
    program_.leave();
    return out;
}

/// `(float*)bytes`.
int CudaScope::cast(TokenSpan span, TokenList& out) {
    const TokenSpan type = tokens_.inside(span.first);
    out.push_back(tokens_[span.first]);
    if (tokens_[type.end - 1] == "*" && tokens_[span.first - 1] != "sizeof")
        append(out, space_of({type.end + 1, tokens_.find({type.end + 1, span.end}, {";", ",", ")", "]", "="})}),
               tokens_[type.first]);
    return span.first + 1;
}

/// threadIdx.x and its kin. In CUDA they are unsigned ints.
int CudaScope::position(int at, TokenList& out) const {
    const Token& token = tokens_[at];
    const char* function = token == "threadIdx"  ? (one_block_ ? "get_global_id" : "get_local_id")
                           : token == "blockDim" ? (one_block_ ? "get_global_size" : "get_local_size")
                           : token == "blockIdx" ? "get_group_id"
                                                 : "get_num_groups";
    if (tokens_[at + 1] == "." && tokens_[at + 2].is_one_of({"x", "y", "z"})) {
        append(out, fmt::format("((uint){}({}))", function, tokens_[at + 2].text[0] - 'x'), token);
        return at + 3;
    }
    append(out, fmt::format("((uint3)((uint){0}(0), (uint){0}(1), (uint){0}(2)))", function), token);
    return at + 1;
}

/// `float(x)`, `static_cast<float>(x)` and `Pixel{r, g, b}`.
int CudaScope::construction(TokenSpan type, int brackets, TokenList& out) {
    const Token& first = tokens_[type.first];
    const TokenSpan inside = tokens_.inside(brackets);
    const bool is_reference = tokens_[type.end - 1] == "&";
    append(out, is_reference ? "(*(" : "((", first);
    if (is_reference || tokens_.mentions(type, {"*"})) append(out, space_of(inside), first);
    append(out, phrase({type.first, type.end - (is_reference ? 1 : 0)}));
    append(out, is_reference ? "*)&" : ")", first);
    append(out, phrase({brackets, inside.end + 1}));
    append(out, ")", tokens_[inside.end]);
    return inside.end + 1;
}

int CudaScope::word(TokenSpan span, TokenList& out) {
    const int at = span.first;
    const Token& token = tokens_[at];
    const Token& next = tokens_[at + 1 < span.end ? at + 1 : -1];
    const std::string own = free_name(token.text);
    if (const auto variable = variables_.find(token.text);
        variable != variables_.end() || tokens_[at - 1].is_one_of({".", "->"})) {
        const bool is_reference = !tokens_[at - 1].is_one_of({".", "->"}) && variable->second.is_reference;
        append(out, is_reference ? "(*" + own + ")" : own, token);
        return at + 1;
    }
    const bool is_type = arguments_.contains(token.text) || (source_.starts_type(token) && !is_qualifier(token));
    if (is_type && ((next == "(" && tokens_[at + 2] != "*") || (next == "{" && !body_.empty() && token != "struct")))
        return construction({at, at + 1}, at + 1, out);
    if (const auto argument = arguments_.find(token.text); argument != arguments_.end()) {
        for (const Token& each : argument->second) out.push_back({each.text, token.line, token.column});
        return at + 1;
    }
    if (token.is_one_of({"threadIdx", "blockIdx", "blockDim", "gridDim"})) return position(at, out);
    if (const int angle = source_.closing_angle(at + 1);
        angle > 0 && tokens_[angle + 1] == "(" && token.is_one_of({"static_cast", "reinterpret_cast", "const_cast"}))
        return construction({at + 2, angle}, angle + 1, out);
    if (token.is_one_of({"__launch_bounds__", "__align__", "alignas", "__declspec"}) && next == "(")
        return tokens_.closing(at + 1) + 1;
    if (token.is_one_of({"__shared__", "__constant__", "__managed__"}) || (token == "long" && next == "long"))
        return at + 1;
    // A program's own typedef of uchar or uint says what OpenCL says.
    if (!builtin_type(token.text) && !source_.find(token.text).empty() && token != "operator") return own_name(at, out);
    if (const auto type = token.text.starts_with("make_") ? builtin_type(token.text.substr(5)) : std::nullopt;
        type && next == "(") {
        const TokenSpan inside = tokens_.inside(at + 1);
        const std::vector<TokenSpan> lanes = tokens_.list(inside);
        const std::string name = token.text.substr(5);
        const bool is_struct = program_.is_packed(name);
        append(out, is_struct ? "((" + renamed(name) + "){" : "((" + name + ")(", token);
        for (const TokenSpan lane : lanes) {
            append(out, fmt::format("{}({})(", lane.first == inside.first ? "" : ",", name_of(type->scalar)), token);
            append(out, phrase(lane));
            append(out, ")", tokens_[lane.end]);
        }
        append(out, is_struct ? "})" : "))", tokens_[inside.end]);
        return inside.end + 1;
    }
    if (const auto missing = untranslatable(token.text))
        refuse_to_translate(token, fmt::format("{} ({})", token.text, missing->feature), missing->advice);
    // A namespace.
    if (next == "::") return at + 2;
    append(out, program_.is_packed(token.text) ? renamed(token.text) : opencl_word(token.text).value_or(own), token);
    return at + 1;
}

/// A function, type or variable that the file defines.
int CudaScope::own_name(int at, TokenList& out) {
    const Token& token = tokens_[at];
    const int angle = source_.closing_angle(at + 1);
    if (source_.function(token.text) != nullptr && (tokens_[at + 1] == "(" || angle > 0)) return call(at, out);
    const std::string own = free_name(token.text);
    bool is_reference = false;
    for (const Definition* definition : source_.find(token.text)) {
        if (definition->type == Definition::Type::Function) continue;
        const auto by_host = definition->type == Definition::Type::Variable
                                 ? program_.supplied_by_host(*definition, token.text)
                                 : std::nullopt;
        if (by_host) {
            supplied[token.text] = *by_host;
            is_reference = by_host->is_reference;
        } else {
            program_.require(*definition);
        }
    }
    append(out, is_reference ? "(*" + own + ")" : own, token);
    return at + 1;
}

/// Those that are not given are the type of the first variable in an argument for them.
TemplateArguments CudaScope::template_arguments(const Definition& function, TokenSpan given,
                                                const std::vector<TokenSpan>& values) {
    const std::vector<TokenSpan> listed = tokens_.list(given);
    TemplateArguments found;
    for (std::size_t index = 0; index < function.template_parameters.size(); ++index) {
        const TokenSpan parameter = function.template_parameters[index];
        const Token& name = template_parameter_name(tokens_, parameter);
        const bool is_type = tokens_[parameter.first].is_one_of({"typename", "class"});
        TokenList& argument = found[name.text];
        if (index < listed.size()) argument = phrase(listed[index]);
        for (std::size_t number = 0; number < values.size() && is_type && argument.empty(); ++number) {
            if (!tokens_.mentions(function.parameters[number], {name.text})) continue;
            const auto first = tokens_.begin() + values[number].first;
            const auto last = tokens_.begin() + values[number].end;
            const auto variable =
                std::find_if(first, last, [&](const Token& each) { return variables_.contains(each.text); });
            if (variable != last) argument = phrase(variables_.at(variable->text).specifiers);
            std::erase_if(argument, [](const Token& each) { return is_qualifier(each) || each == "__auto_type"; });
        }
        if (argument.empty()) argument = phrase({tokens_.find(parameter, {"="}) + 1, parameter.end});
        if (argument.empty() && is_type) append(argument, "float", name);
        if (is_type) continue;
        argument.insert(argument.begin(), Token{"("});
        argument.push_back({")"});
    }
    return found;
}

int CudaScope::call(int at, TokenList& out) {
    const Token& name = tokens_[at];
    const int angle = source_.closing_angle(at + 1);
    const int open = angle > 0 ? angle + 1 : at + 1;
    if (tokens_[open] != "(")
        refuse_to_translate(name, "a launch from within a kernel", "Run the two kernels as passes.");
    const TokenSpan inside = tokens_.inside(open);
    const std::vector<TokenSpan> values = tokens_.list(inside);
    const Definition* chosen = nullptr;
    const FunctionInstance* instance = nullptr;
    for (const Definition* function : source_.find(name.text)) {
        const std::vector<TokenSpan>& parameters = function->parameters;
        if (function->type != Definition::Type::Function || function->is_kernel || parameters.size() < values.size() ||
            (parameters.size() > values.size() && !tokens_.mentions(parameters[values.size()], {"="})))
            continue;
        // One overload may call another.
        if (function->body.first == body_.first && source_.find(name.text).size() > 1) continue;
        std::vector<std::string> spaces(parameters.size());
        for (std::size_t index = 0; index < values.size(); ++index) {
            if (tokens_.mentions(parameters[index], {"*", "[", "&"})) spaces[index] = space_of(values[index]);
        }
        chosen = function;
        instance = &program_.function(*function, spaces, template_arguments(*function, {at + 2, angle}, values), name);
    }
    if (chosen == nullptr) {
        append(out, opencl_word(name.text).value_or(name.text), name);
        return at + 1;
    }
    append(out, instance->symbol + "(", name);
    for (std::size_t index = 0; index < chosen->parameters.size(); ++index) {
        const TokenSpan parameter = chosen->parameters[index];
        const bool by_address =
            tokens_.find(parameter, {"&"}) < parameter.end && !tokens_.mentions(parameter, {"const"});
        const Token& place = index < values.size() ? tokens_[values[index].first] : name;
        append(out, fmt::format("{}{}", index > 0 ? "," : "", by_address ? "&(" : ""), place);
        append(out, phrase(index < values.size() ? values[index]
                                                 : TokenSpan{tokens_.find(parameter, {"="}) + 1, parameter.end}));
        if (by_address) append(out, ")", place);
    }
    for (const auto& [supplied_name, by_host] : instance->supplied) {
        supplied.emplace(supplied_name, by_host);
        append(out, (out.back() == "(" ? "" : ",") + free_name(supplied_name), tokens_[inside.end]);
    }
    append(out, ")", tokens_[inside.end]);
    return inside.end + 1;
}

}  // namespace wavelens
