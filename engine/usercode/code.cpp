#include "engine/usercode/code.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/remedy.hpp"
#include "engine/base/text.hpp"
#include "engine/compute/kernel_files.hpp"
#include "engine/usercode/cuda/translator.hpp"
#include "engine/usercode/cuda/vocabulary.hpp"
#include "engine/usercode/explain.hpp"
#include "engine/usercode/mapping.hpp"
#include "engine/usercode/reading/preprocessor.hpp"
#include "engine/usercode/reading/wording.hpp"
#include "engine/usercode/transforms.hpp"

namespace wavelens {
namespace {

/// Shows the code, so that the user can judge it. The window has its own way to, and stops at the blank line.
[[noreturn]] void refuse_untrusted(const Step& step) {
    constexpr std::size_t kLongestShown = 8000;
    std::string shown = to_text(step);
    if (!code_files(step).empty()) shown += "\n" + *written_source(step).text();
    if (shown.size() > kLongestShown) {
        shown = fmt::format("{}\n... and {} more", shown.substr(0, kLongestShown),
                            format_bytes(shown.size() - kLongestShown));
    }
    // Control characters could hide a part of it on a terminal.
    std::ranges::replace_if(
        shown, [](unsigned char letter) { return letter < ' ' && letter != '\n' && letter != '\t'; }, '?');
    throw CodeError(Diagnosis{
        true,
        {is_whole_kernel(step) && step.is_set("file") ? step.text("file") : kInlineCodeName},
        "this code came from a recipe or project, and runs only once you agree",
        fmt::format("\nIt could do anything that a program can. {}.\n\n{}", advice(Remedy::TrustCode), trim(shown))});
}

/// The expression inside kernels/custom/NAME.cl.
UserSource wrapped_source(const Step& step, const Code& written) {
    std::string names = "#define FURTHER_INPUTS(EACH)";
    for (const std::string& input : given_inputs(step)) names += fmt::format(" EACH({})", input);
    names += "\n#define VALUES(EACH)";
    for (const auto& entry : written.values) {
        const auto is_macro = [&](const DeclaredValue& value) {
            return value.is_macro && value.parameter.name == entry.first;
        };
        if (std::ranges::none_of(written.declared.values, is_macro)) names += fmt::format(" EACH({})", entry.first);
    }
    std::string expression = step.text("code");
    expression.erase(expression.find_last_not_of("; \t\r\n") + 1);

    const std::string prefix(UserSource::kWrapperPrefix);
    const auto embedded = [](const std::string& name) { return std::string(embedded_kernel_text(name).value()); };
    return UserSource({prefix + "names", prefix + "common", prefix + "kernel"},
                      {{prefix + "names", names},
                       {prefix + "common", embedded("custom/expression.h")},
                       {prefix + "kernel", embedded(fmt::format("custom/{}.cl", step.operation().name))},
                       {kInlineCodeName, expression}});
}

void take_values(const Step& step, Code& code) {
    code.values = given_values(step);
    for (const DeclaredValue& declared : code.declared.values) {
        const Parameter& parameter = declared.parameter;
        const double value =
            code.values.try_emplace(parameter.name, *parse_number(*parameter.default_text)).first->second;
        try {
            parameter.check(value);
        } catch (const UsageError& error) {
            throw CodeError(
                Diagnosis{true, declared.place, error.what(), "Change the step's values, or this declaration."});
        }
        if (declared.is_macro) code.options += fmt::format(" -D{}={}", parameter.name, static_cast<int>(value));
    }
}

/// Whether the text uses the name and never declares it, as it does a macro that the host gives with -D.
bool is_left_to_host(const Tokens& tokens, const std::string& name) {
    bool is_used = false;
    for (int index = 0; index < tokens.size(); ++index) {
        if (tokens[index] != name) continue;
        const Token& before = tokens[index - 1];
        const bool follows_type = before.is_name() &&
                                  !before.is_one_of({"return", "else", "case", "if", "elif", "unroll"}) &&
                                  tokens[index - 2] != "define";
        const bool is_pointer = before == "*" && builtin_type(tokens[index - 2].text);
        if (follows_type || is_pointer || before.is_one_of({".", "->"}) || tokens[index + 1].is_one_of({"=", "(", "["}))
            return false;
        is_used = true;
    }
    return is_used;
}

void define_missing_macros(Code& code) {
    for (const auto& [name, value] : code.values) {
        const auto declares = [&name = name](const DeclaredValue& each) { return each.parameter.name == name; };
        if (std::ranges::any_of(code.declared.values, declares) || !is_left_to_host(code.source.tokens(), name))
            continue;
        code.options += fmt::format(" -D{}={}{}", name, format_number(value), value == std::floor(value) ? "" : "f");
        code.built_in_values.insert(name);
    }
}

/// `ending` is a text of ours to follow the user's.
UserSource source_of(const Step& step, const std::string& ending) {
    std::vector<std::string> files = code_files(step);
    std::map<std::string, std::string> texts;
    if (files.empty()) files = {kInlineCodeName};
    if (step.is_set("code") || code_files(step).empty())
        texts[files.front()] = step.is_set("code") ? step.text("code") : "";
    if (!ending.empty()) texts[files.emplace_back(std::string(UserSource::kWrapperPrefix) + "ending")] = ending;
    return UserSource(files, std::move(texts));
}

SourceOutline outline_of(const Code& code) {
    constexpr const char* kOpenClDefines =
        "-D__OPENCL_VERSION__=120 -D__OPENCL_C_VERSION__=120 -DCL_VERSION_1_2=120 -Dcl_khr_fp64";
    try {
        return SourceOutline(preprocess(
            code.source.tokens(), fmt::format("{} {}", code.translated ? kCudaDefines : kOpenClDefines, code.options)));
    } catch (const SourceFault&) {
        if (code.translated) throw;
        return SourceOutline();
    }
}

/// Where the code has a plain function in place of a kernel, adds one that calls it for each pixel.
void map_plain_function(const Step& step, Code& code) {
    const bool has_kernel = code.source.tokens().mentions({"kernel", "__kernel", "__global__"});
    if (code.passes.size() > 1 || (code.passes.empty() && has_kernel)) return;
    const Definition* function = function_to_map(code.outline, code.passes.empty() ? "" : code.passes.front());
    if (function == nullptr) return;
    const MappingKernel kernel =
        mapping_kernel(code.outline, *function, given_inputs(step), code.values, code.translated);
    code.source = source_of(step, kernel.text);
    code.declared = read_declarations(code.source);
    code.passes = {kernel.name};
    code.named = false;
    code.maps_function = true;
    code.outline = outline_of(code);
}

/// Code for one warp may leave out the barriers, since CUDA once ran its threads in step.
void suspect_lockstep(Code& code, const Tokens& translation) {
    for (int index = 0; index < translation.size(); ++index) {
        if (translation[index] != "local" || translation[index + 1] != "volatile" || translation[index + 3] != "*")
            continue;
        code.warnings.push_back(
            {false, code.source.place(translation[index + 1]),
             "a volatile pointer to __shared__ memory suggests threads that run in step, as a warp's do",
             "OpenCL's do not, so the result may be wrong. Put __syncthreads() between the steps."});
        return;
    }
}

void translate(Code& code) {
    code.kernels = code.outline.kernel_names();
    if (code.passes.empty()) code.passes = {choose_kernel(code.source, code.kernels)};
    for (const std::string& pass : code.passes) {
        if (std::ranges::count(code.kernels, pass) > 0) {
            for (const TokenSpan parameter : code.outline.function(pass)->template_parameters) {
                for (int index = parameter.first; index < parameter.end; ++index)
                    code.built_in_values.insert(code.outline.tokens()[index].text);
            }
        } else if (!transform_named(pass)) {
            throw CodeError(CodeReport{.diagnoses = {explain_missing_kernel(code.source, pass, code.kernels, false)},
                                       .kernels = code.kernels});
        }
    }
    Tokens translation = translate_cuda(code.outline, code.passes, code.values);
    suspect_lockstep(code, translation);
    code.source.build_from(cuda_prelude(), translation);
    code.outline = SourceOutline(std::move(translation));
    code.convention = KernelCall::Convention::Never;
}

void read_whole_kernel(const Step& step, Code& code) {
    if (step.is_set("options")) code.options += " " + step.text("options");
    define_missing_macros(code);
    const auto declared = code.declared.settings.lower_bound("passes");
    if (step.is_set("passes")) {
        code.passes = words_of(step.text("passes"));
    } else if (step.is_set("name")) {
        code.passes = {step.text("name")};
        code.named = true;
    } else if (code.declared.settings.contains("passes")) {
        code.passes = words_of(declared->second.text);
    }
    code.translated = is_cuda(code.source.tokens());
    try {
        code.outline = outline_of(code);
        map_plain_function(step, code);
        if (code.translated) translate(code);
    } catch (const SourceFault& fault) {
        throw CodeError(
            CodeReport{.diagnoses = {{true, code.source.place(fault.line, fault.column), fault.what(), fault.advice}},
                       .kernels = code.kernels});
    }
}

}  // namespace

std::string Code::symbol(const std::string& kernel) const { return translated ? renamed(kernel) : kernel; }

bool Code::is_transform(const std::string& pass) const {
    return transform_named(pass) && outline.function(symbol(pass)) == nullptr;
}

Settings Code::settings_for(const std::string& kernel, bool is_last) const {
    const auto kernel_after = [&](int line) {
        const auto follows = [&](const Definition& each) {
            return each.is_kernel && outline.tokens()[each.name].line > line;
        };
        const auto found = std::ranges::find_if(outline.definitions(), follows);
        return found == outline.definitions().end() ? std::string() : outline.tokens()[found->name].text;
    };
    Settings found;
    for (const auto& [name, setting] : declared.settings) {
        if (setting.line == 0) {
            if (is_last || (name != "size" && name != "depth")) found[name] = setting;
        } else if (!declared.settings.contains("passes") || kernel_after(setting.line) == symbol(kernel)) {
            found.try_emplace(name, setting);
        }
    }
    return found;
}

Settings Code::bindings() const {
    Settings found;
    for (auto [at, end] = declared.settings.equal_range("bind"); at != end; ++at) {
        const Setting& setting = at->second;
        try {
            for (const auto& [name, text] : parse_bindings(setting.text)) {
                if (setting.line == 0 || !found.contains(name)) found[name] = {text, setting.place, setting.line};
            }
        } catch (const UsageError& error) {
            throw CodeError(Diagnosis{true, setting.place, error.what()});
        }
    }
    return found;
}

std::string choose_kernel(const UserSource& source, const std::vector<std::string>& kernels) {
    if (kernels.size() == 1) return kernels.front();
    if (kernels.empty() || std::ranges::count(kernels, "process") > 0) return "process";
    throw CodeError(CodeReport{
        .diagnoses = {{true, place_of_kernel(source, kernels.front()),
                       "there are several kernels: " + join(kernels, ", "),
                       worded(fmt::format("Give the step name={} for one, or passes=\"{} {}\" to run them in turn.",
                                          kernels[0], kernels[0], kernels[1]),
                              "Choose one in the Run field, or several to run in turn.")}},
        .kernels = kernels});
}

Code code_of(const Step& step) {
    if (awaits_trust(step)) refuse_untrusted(step);
    Code code{.source = written_source(step),
              .outline = SourceOutline(),
              .options = "-cl-std=CL1.2 -cl-kernel-arg-info",
              .deadline_seconds = step.number("deadline")};
    code.declared = read_declarations(code.source);
    take_values(step, code);
    if (is_whole_kernel(step)) {
        read_whole_kernel(step, code);
    } else {
        if (code.source.tokens().size() == 0)
            throw CodeError(Diagnosis{true, {kInlineCodeName}, "there is no expression"});
        code.source = wrapped_source(step, code);
        code.declared = read_declarations(code.source);
        code.options += " -cl-single-precision-constant";
        code.passes = {step.operation().is_filter() ? "gain_factors" : "expr_values"};
        code.convention = KernelCall::Convention::Always;
    }
    for (const Parameter& parameter : step.operation().parameters) {
        const std::string& name = parameter.name;
        if (Token{name}.is_one_of({"size", "global", "local", "depth", "bind", "passes"}) && step.is_set(name))
            code.declared.settings.emplace(name, Setting{step.text(name), code.source.place(0)});
    }
    return code;
}

UserSource written_source(const Step& step) { return source_of(step, {}); }

bool is_whole_kernel(const Step& step) {
    return std::ranges::count(step.operation().parameters, "global", &Parameter::name) > 0;
}

std::vector<std::string> code_files(const Step& step) {
    std::vector<std::string> files;
    if (!is_whole_kernel(step) || !step.is_set("file")) return files;
    const std::string list = step.text("file");
    for (const std::string_view file : split(list, ';')) {
        if (!trim(file).empty()) files.emplace_back(trim(file));
    }
    return files;
}

std::vector<std::string> given_inputs(const Step& step) {
    std::vector<std::string> names;
    for (const Parameter& parameter : step.operation().parameters) {
        if (parameter.type == ParameterType::Operand && step.is_set(parameter.name)) names.push_back(parameter.name);
    }
    return names;
}

NamedNumbers given_values(const Step& step) {
    return step.is_set("values") ? parse_named_numbers(step.text("values")) : NamedNumbers();
}

}  // namespace wavelens
