#include "engine/usercode/runner.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "engine/base/text.hpp"
#include "engine/fft/transpose.hpp"
#include "engine/usercode/cuda/vocabulary.hpp"
#include "engine/usercode/explain.hpp"
#include "engine/usercode/reading/host_code.hpp"
#include "engine/usercode/result.hpp"

namespace wavelens {
namespace {

/// A build has at least this long: the first one includes starting the compiler.
constexpr double kLeastBuildSeconds = 60;

/// PoCL's headers rename whatever shares a built-in function's name, such as an argument called step.
std::string written_name(const Code& code, std::string name) {
    constexpr std::string_view kPoclPrefix = "_cl_";
    if (name.starts_with(kPoclPrefix)) name.erase(0, kPoclPrefix.size());
    return code.translated ? with_written_names(name) : name;
}

NamedNumbers number_macros(const Tokens& tokens) {
    NamedNumbers macros;
    for (int index = 0; index < tokens.size(); ++index) {
        if (tokens[index] != "#" || tokens[index + 1] != "define" || tokens.line_end(index) != index + 4) continue;
        if (const auto number = parse_number(tokens[index + 3].text)) macros.emplace(tokens[index + 2].text, *number);
    }
    return macros;
}

DeviceImage with_axes_exchanged(Device& device, const DevicePicture& picture) {
    DeviceImage image = as_image(device, picture);
    image.planes = transpose(device, image.planes);
    if (image.format.alpha) image.alpha = transpose(device, image.alpha);
    image.metadata.calibration = image.metadata.calibration.transposed();
    return image;
}

}  // namespace

CodeRunner::CodeRunner(Device& device, const Code& code, Worker& worker, int repeats)
    : device_(device),
      code_(code),
      worker_(worker),
      repeats_(repeats),
      request_{.source = *code.source.built_text(), .options = code.options} {}

template <typename Thrown>
void CodeRunner::fail(Diagnosis diagnosis) {
    report.diagnoses.insert(report.diagnoses.begin(), std::move(diagnosis));
    throw Thrown(std::move(report));
}

void CodeRunner::add(const std::vector<Diagnosis>& more) {
    for (const Diagnosis& diagnosis : more) {
        if (std::ranges::count(report.diagnoses, diagnosis) == 0) report.diagnoses.push_back(diagnosis);
    }
}

LogRecord CodeRunner::record_of(LogType type, std::string name) const {
    return {.type = type,
            .name = std::move(name),
            .file = code_.source.place(0).file,
            .options = code_.options,
            .start_ms = log_clock_ms(),
            .source = code_.source.text()};
}

void CodeRunner::compile() {
    const Place file = code_.source.place(0);
    device_.report_activity("Compiling " + file.file);
    LogRecord record = record_of(LogType::Build, file.file);
    WorkerReply reply;
    try {
        reply = worker_.ask(request_, std::max(kLeastBuildSeconds, code_.deadline_seconds), device_);
    } catch (const WorkerLost& lost) {
        report.raw_log = trim(worker_.printed());
        fail<CodeCrash>({true, file,
                         fmt::format("the compiler {} {}", lost.late ? "was stopped after" : "crashed:", lost.what()),
                         "Take back the last change, or say it in another way."});
    }
    record.wall_ms = log_clock_ms() - record.start_ms;
    record.text = reply.log;
    if (reply.compiled) device_.log(std::move(record));

    report = {.diagnoses = explain_build(code_.source, reply.log), .raw_log = reply.log};
    add(code_.warnings);
    if (!reply.failure.empty()) {
        if (std::ranges::any_of(report.diagnoses, &Diagnosis::fatal)) throw CodeError(std::move(report));
        fail({true, file, fmt::format("the build failed ({})", reply.failure)});
    }
    kernels_ = std::move(reply.kernels);
    report.kernels = code_.kernels;
    for (const KernelFacts& kernel : kernels_) {
        if (!code_.translated) report.kernels.push_back(written_name(code_, kernel.name));
    }
}

std::vector<std::string> CodeRunner::build() {
    const auto is_transform = [&](const std::string& pass) { return code_.is_transform(pass); };
    if (!code_.passes.empty() && std::ranges::all_of(code_.passes, is_transform)) return code_.passes;
    compile();
    std::vector<std::string> passes = code_.passes;
    if (passes.empty()) passes = {choose_kernel(code_.source, report.kernels)};
    for (const std::string& pass : passes) {
        if (!is_transform(pass) && std::ranges::count(report.kernels, pass) == 0)
            fail(explain_missing_kernel(code_.source, pass, report.kernels, true));
    }
    return passes;
}

KernelCall CodeRunner::call_of(const std::string& kernel, const std::vector<CodeInput>& inputs, Size size,
                               bool is_last) {
    const auto facts = std::ranges::find_if(
        kernels_, [&](const KernelFacts& each) { return written_name(code_, each.name) == kernel; });
    if (facts == kernels_.end())
        fail({true, place_of_kernel(code_.source, kernel), "the build has left out the kernel " + kernel});
    request_.kernel = facts->name;
    const bool may_follow_convention =
        code_.named || kernel == "process" || code_.convention == KernelCall::Convention::Always;
    KernelCall call{.name = kernel,
                    .place = place_of_kernel(code_.source, kernel),
                    .convention = may_follow_convention ? code_.convention : KernelCall::Convention::Never,
                    .is_mapping = code_.maps_function,
                    .parameter_types = facts->parameter_types,
                    .max_work_group = facts->max_work_group,
                    .local_bytes = facts->local_bytes,
                    .required_group = facts->required_group,
                    .device = device_.info(),
                    .inputs = inputs,
                    .size = size,
                    .values = code_.values,
                    .macros = number_macros(code_.source.tokens()),
                    .launch_literals = launch_literals(code_.source.tokens(), kernel),
                    .settings = code_.settings_for(kernel, is_last),
                    .bindings = code_.bindings()};
    for (const std::string& name : facts->parameter_names) call.parameter_names.push_back(written_name(code_, name));
    call.usage = read_usage(code_.outline, code_.symbol(kernel), given_factors(call));
    // A driver's own macros may have given the compiler another signature.
    if (call.usage.arguments != std::ssize(call.parameter_names)) call.usage = {};
    settle_casts(call);
    if (call.local_bytes > call.device.local_memory_bytes)
        fail(explain_local_memory(code_.source, call.local_bytes, call.device.local_memory_bytes));
    if (call.by_columns = keeps_columns(call); call.by_columns) {
        for (CodeInput& input : call.inputs) input.picture = with_axes_exchanged(device_, input.picture);
        call.size = size.transposed();
    }
    return call;
}

void CodeRunner::check_leftovers(const KernelCall& call) {
    for (const CodeInput& input : call.inputs) {
        if (input.name == "a" || taken_inputs_.contains(input.name)) continue;
        fail({true, call.place,
              fmt::format("the step gives the input {}, and {} has no argument for it", input.name, call.name),
              fmt::format("Add an argument such as global const float* {}, or leave that input out.", input.name)});
    }
    for (const auto& entry : code_.values) {
        const auto declares = [&](const DeclaredValue& value) { return value.parameter.name == entry.first; };
        if (parameters_.contains(entry.first) || code_.built_in_values.contains(entry.first) ||
            std::ranges::any_of(code_.declared.values, declares))
            continue;
        add({{false, call.place,
              fmt::format("the step gives a value for {}, which the code does not take", entry.first)}});
    }
    for (const auto& [name, setting] : call.bindings) {
        if (!parameters_.contains(name) && setting.line == 0)
            add({{false, call.place, fmt::format("the step binds {}, which the code does not take", name)}});
    }
}

DevicePicture CodeRunner::run(const std::string& kernel, const std::vector<CodeInput>& inputs, Size size,
                              bool is_last) {
    KernelCall call = call_of(kernel, inputs, size, is_last);
    // What the stages below throw knows nothing of the report.
    const auto adding_to_report = [&](const auto& work) {
        try {
            return work();
        } catch (const CodeError& error) {
            if (!error.report.kernels.empty()) throw;
            report.diagnoses.insert(report.diagnoses.begin(), error.report.diagnoses.begin(),
                                    error.report.diagnoses.end());
            report.launches.insert(report.launches.end(), error.report.launches.begin(), error.report.launches.end());
            throw CodeError(std::move(report));
        }
    };
    for (;;) {
        const LaunchPlan plan = adding_to_report([&] { return plan_launch(call); });
        report.launches.push_back(plan.shown);
        add(plan.warnings);
        for (const BoundArgument& argument : plan.arguments) {
            parameters_.insert(argument.shown.name);
            if (argument.input != nullptr) taken_inputs_.insert(argument.input->name);
        }
        if (is_last) check_leftovers(call);
        if (auto picture = adding_to_report([&] { return launch_all(call, plan); }))
            return call.by_columns ? with_axes_exchanged(device_, *picture) : *std::move(picture);
        report.launches.pop_back();
        call.bindings[plan.output().shown.name] = {"a result", plan.place};
    }
}

std::optional<DevicePicture> CodeRunner::launch_all(const KernelCall& call, const LaunchPlan& plan) {
    device_.report_activity("Running " + call.name);
    LogRecord record = record_of(LogType::Kernel, call.name);
    Exchange exchange(device_, worker_, plan);
    ResultMaker maker(device_, call, plan);
    request_.global = record.global = plan.global;
    request_.local = record.local = plan.local;
    request_.arguments = exchange.arguments();
    std::vector<Diagnosis> found;
    for (int run = 0; run < plan.runs; ++run) {
        exchange.fill(run);
        double best_ms = launch(plan, exchange, 0);
        report.printed += worker_.printed();
        if (const std::optional<Diagnosis> overrun = exchange.overrun()) fail(*overrun);
        if (exchange.needs_second_launch()) {
            exchange.fill(run);
            launch(plan, exchange, 0);
        }
        // One channel's findings stand for all.
        if (std::vector<Diagnosis> own = exchange.review_output(); found.empty()) found = std::move(own);
        if (plan.may_draw_on_a && exchange.left_unwritten()) return std::nullopt;
        if (!found.empty() && found.front().fatal) fail(found.front());
        maker.take(plan.output().layout, exchange.output());
        for (const int index : plan.further_colours)
            maker.take(plan.arguments[index].layout, exchange.bytes_of_argument(index));
        // Only now, since a kernel may add to its output.
        if (repeats_ > 0) best_ms = std::min(best_ms, launch(plan, exchange, repeats_ - 1));
        record.device_ms += best_ms;
    }
    if (plan.lacks_group && found.empty())
        found.push_back({false, plan.place, "the code has a tile, and no work-group to match it", plan.likely_cause});
    DevicePicture picture = maker.finish(found);
    add(found);

    // Only the result is on this device, for the log's watcher to look into.
    std::vector<KernelArgument> watched(plan.arguments.size(), 0);
    const auto* image = std::get_if<DeviceImage>(&picture);
    watched[plan.result] = image != nullptr ? image->planes.buffer : std::get<DeviceBitmap>(picture).words;
    for (std::size_t index = 0; index < plan.arguments.size(); ++index) {
        const BoundArgument& argument = plan.arguments[index];
        const std::string value =
            argument.type == BoundArgument::Type::Number ? fmt::format("{}", fmt::join(argument.numbers, ", ")) : "";
        record.arguments.push_back(
            {argument.shown.name, argument.shown.type, value, static_cast<std::size_t>(argument.bytes)});
        if (argument.is_memory()) record.bytes += argument.bytes * plan.runs;
    }
    record.arguments[plan.result].size = size_of(picture);
    record.arguments[plan.result].planes = image != nullptr ? image->planes.count : 0;
    record.wall_ms = log_clock_ms() - record.start_ms;
    report.device_ms += record.device_ms;
    report.bytes_moved += record.bytes;
    device_.log_launch(std::move(record), watched);
    return picture;
}

double CodeRunner::launch(const LaunchPlan& plan, const Exchange& exchange, int repeats) {
    request_.repeats = repeats;
    try {
        const WorkerReply reply = worker_.ask(request_, code_.deadline_seconds * (1 + repeats), device_);
        if (reply.failure.empty()) return reply.device_ms;
        fail({true, plan.place, "the launch failed: " + reply.failure,
              reply.failure.starts_with("CL_")
                  ? "On a GPU this is how an access outside a buffer, or an unaligned one, often shows."
                  : ""});
    } catch (const WorkerLost& lost) {
        if (lost.late) {
            fail<CodeCrash>({true, plan.place, fmt::format("the kernel was stopped at its deadline of {}", lost.what()),
                             "Look for a loop that never ends. If it only needs longer, raise the step's deadline."});
        }
        // PoCL 6.0 gives all local arrays a size of 0, and aborts on starting a kernel whose arrays are too large.
        if (worker_.printed().find("doesn't fit to the local memory") != std::string::npos)
            fail<CodeCrash>(explain_local_memory(code_.source, 0, device_.info().local_memory_bytes));
        fail<CodeCrash>(exchange.fault().value_or(
            Diagnosis{true, plan.place, fmt::format("the kernel crashed: {}", lost.what()),
                      plan.lacks_group ? plan.likely_cause
                                       : "Look for an index outside a buffer or an array, an unaligned cast, or a "
                                         "barrier that not all work-items reach."}));
    }
}

}  // namespace wavelens
