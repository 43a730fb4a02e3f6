#include "engine/usercode/cuda/translator.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/usercode/cuda/program.hpp"
#include "engine/usercode/reading/wording.hpp"

namespace wavelens {
namespace {

/// The arguments of the first launch or instantiation that gives any.
std::vector<TokenSpan> arguments_in_file(const SourceOutline& source, const Definition& kernel) {
    const Tokens& tokens = source.tokens();
    for (int at = 0; at < tokens.size(); ++at) {
        const int angle = tokens[at] == tokens[kernel.name].text ? source.closing_angle(at + 1) : -1;
        if (angle > 0) return tokens.list({at + 2, angle});
    }
    return {};
}

/// False for one that names a variable of the host's function.
bool is_known_outside_functions(const SourceOutline& source, TokenSpan argument) {
    const auto first = source.tokens().begin();
    return std::all_of(first + argument.first, first + argument.end, [&](const Token& token) {
        return !token.is_name() || source.starts_type(token) || token.is_one_of({"true", "false"}) ||
               !source.find(token.text).empty();
    });
}

TemplateArguments arguments_of_kernel(CudaProgram& program, const Definition& kernel,
                                      const std::map<std::string, double>& values) {
    const Tokens& tokens = program.source.tokens();
    const std::vector<TokenSpan> in_file = arguments_in_file(program.source, kernel);
    TemplateArguments found;
    for (std::size_t index = 0; index < kernel.template_parameters.size(); ++index) {
        const TokenSpan parameter = kernel.template_parameters[index];
        const Token& name = template_parameter_name(tokens, parameter);
        const bool is_type = tokens[parameter.first].is_one_of({"typename", "class"});
        const bool in_launch = index < in_file.size() && is_known_outside_functions(program.source, in_file[index]);
        TokenList argument;
        if (values.contains(name.text) && !is_type) {
            append(argument, format_number(values.at(name.text)), name);
        } else {
            const TokenSpan by_default{tokens.find(parameter, {"="}) + 1, parameter.end};
            argument = CudaScope(program, found).phrase(in_launch ? in_file[index] : by_default);
        }
        if (argument.empty() && !is_type) {
            throw SourceFault(
                name, fmt::format("the template's {} has no value", name.text),
                worded(fmt::format("Give the step values={}=16, or whatever it should be.", name.text),
                       fmt::format("Give it a default in the code: {} = 16, or whatever it should be.", name.text)));
        }
        if (argument.empty()) append(argument, "float", name);
        if (!is_type) {
            argument.insert(argument.begin(), Token{"("});
            argument.push_back({")"});
        }
        found[name.text] = std::move(argument);
    }
    return found;
}

}  // namespace

Tokens translate_cuda(const SourceOutline& source, const std::vector<std::string>& kernels,
                      const std::map<std::string, double>& values) {
    CudaProgram program(source);
    for (const std::string& name : kernels) {
        const Definition* kernel = source.function(name);
        if (kernel != nullptr && kernel->is_kernel)
            program.function(*kernel, {}, arguments_of_kernel(program, *kernel, values), source.tokens()[kernel->name]);
    }
    return program.finish();
}

}  // namespace wavelens
