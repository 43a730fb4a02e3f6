#include "engine/usercode/mapping.hpp"

#include <algorithm>
#include <set>

#include "engine/base/text.hpp"
#include "engine/usercode/binding/names.hpp"

namespace wavelens {
namespace {

/// Without qualifiers. Empty for what is no number or vector.
std::string plain_type(const SourceOutline& outline, const Definition& function, TokenSpan specifiers) {
    const Tokens& tokens = outline.tokens();
    if (tokens.mentions(specifiers, {"void", "*"})) return {};
    if (tokens.mentions(specifiers, {"bool"})) return "unsigned char";
    if (!outline.element_type(specifiers)) return function.template_parameters.empty() ? "" : "float";
    std::vector<std::string> words;
    for (int index = specifiers.first; index < specifiers.end; ++index) {
        if (!is_qualifier(tokens[index])) words.push_back(tokens[index].text);
    }
    return join(words, " ");
}

/// "width", "height" or nothing.
std::string side_named(const std::string& name) {
    const NameSense sense = name.size() > 1 ? sense_of(name) : NameSense();
    return sense.says(NameSense::Measure::Width) ? "width" : sense.says(NameSense::Measure::Height) ? "height" : "";
}

struct PlainParameter {
    std::string type;
    std::string name;
};

/// Empty if one of them is no number or vector.
std::optional<std::vector<PlainParameter>> plain_parameters(const SourceOutline& outline, const Definition& function) {
    std::vector<PlainParameter> found;
    for (const TokenSpan parameter : function.parameters) {
        const Declaration declared = outline.declaration(parameter);
        if (declared.declarators.size() != 1 || declared.declarators[0].is_memory()) return std::nullopt;
        found.push_back(
            {plain_type(outline, function, declared.specifiers), outline.tokens()[declared.declarators[0].name].text});
        if (found.back().type.empty() || found.back().name.empty()) return std::nullopt;
    }
    return found;
}

}  // namespace

const Definition* function_to_map(const SourceOutline& outline, const std::string& name) {
    const Tokens& tokens = outline.tokens();
    std::set<std::string_view> called;
    for (const Definition& definition : outline.definitions()) {
        // The host's main() may try the function out.
        for (int index = definition.body.first; index < definition.body.end && tokens[definition.name] != "main";
             ++index)
            called.insert(tokens[index].text);
    }
    const Definition* found = nullptr;
    for (const Definition& definition : outline.definitions()) {
        const Token& own = tokens[definition.name];
        const bool is_wanted = name.empty() ? !called.contains(own.text) && own != "main" : own == name;
        if (definition.type == Definition::Type::Function && !definition.is_kernel && is_wanted &&
            !definition.parameters.empty() && plain_parameters(outline, definition) &&
            !plain_type(outline, definition, {definition.whole.first, definition.name}).empty())
            found = &definition;
    }
    return found;
}

MappingKernel mapping_kernel(const SourceOutline& outline, const Definition& function,
                             const std::vector<std::string>& further_inputs, const NamedNumbers& values, bool in_cuda) {
    const std::vector<PlainParameter> own = *plain_parameters(outline, function);
    const std::string& name = outline.tokens()[function.name].text;
    const auto is_position = [](const PlainParameter& each) { return each.name == "x" || each.name == "y"; };
    const auto is_picture = [&](const PlainParameter& each) {
        return !values.contains(each.name) && side_named(each.name).empty();
    };
    std::vector<std::string> letters = further_inputs;
    letters.insert(letters.begin(), "a");
    // x and y are two pictures only where two are given for them.
    const bool has_position =
        std::ranges::count_if(own, is_position) == 2 && std::ranges::count_if(own, is_picture) > std::ssize(letters);
    const bool takes_letters = std::ranges::all_of(
        letters, [&](const std::string& letter) { return std::ranges::count(own, letter, &PlainParameter::name) > 0; });
    // Red, green and blue are a's own colours, unless a picture is given for each.
    std::set<int> colours;
    for (const PlainParameter& each : own) colours.insert(is_picture(each) ? sense_of(each.name).colour : -1);
    const bool takes_colours = letters.size() == 1 && colours.contains(0) && colours.contains(1) && colours.contains(2);

    const char* space = in_cuda ? "" : "global ";
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    std::string text;
    std::size_t taken = 0;
    for (const PlainParameter& each : own) {
        const bool has_letter = std::ranges::count(letters, each.name) > 0;
        if (has_position && is_position(each) && is_picture(each)) {
            arguments.push_back(each.name + "_");
        } else if (is_picture(each) && (takes_colours   ? sense_of(each.name).colour >= 0
                                        : takes_letters ? has_letter
                                                        : taken < letters.size())) {
            if (!takes_colours)
                text += fmt::format("// @bind {}={}\n", each.name, takes_letters ? each.name : letters[taken++]);
            parameters.push_back(fmt::format("{}const {}* {}", space, each.type, each.name));
            arguments.push_back(each.name + "[i_]");
        } else {
            if (!values.contains(each.name) && !side_named(each.name).empty())
                text += fmt::format("// @bind {}={}\n", each.name, side_named(each.name));
            parameters.push_back(each.type + " " + each.name);
            arguments.push_back(each.name);
        }
    }
    const auto unused_name = [&](const std::string& wanted) {
        return outline.tokens().mentions(function.whole, {wanted}) || !outline.find(wanted).empty() ? "the_" + wanted
                                                                                                    : wanted;
    };
    const std::string result = unused_name("result");
    const std::string width = unused_name("width");
    const std::string height = unused_name("height");
    parameters.push_back(fmt::format("{}{}* {}, int {}, int {}", space,
                                     plain_type(outline, function, {function.whole.first, function.name}), result,
                                     width, height));
    text += fmt::format("{} void {}_mapped({}) {{\n", in_cuda ? "__global__" : "kernel", name, join(parameters, ", "));
    text +=
        in_cuda
            ? "    const int x_ = blockIdx.x * blockDim.x + threadIdx.x, y_ = blockIdx.y * blockDim.y + threadIdx.y;\n"
            : "    const int x_ = get_global_id(0), y_ = get_global_id(1);\n";
    text += fmt::format("    const int i_ = y_ * {0} + x_;\n    if (x_ < {0} && y_ < {1}) {2}[i_] = {3}({4});\n}}\n",
                        width, height, result, name, join(arguments, ", "));
    return {name + "_mapped", text};
}

}  // namespace wavelens
