#include "engine/lab/trials.hpp"

#include <algorithm>
#include <cstdlib>

#include <unistd.h>

#include "engine/base/text.hpp"
#include "engine/lab/oclgrind_log.hpp"
#include "engine/usercode/run.hpp"
#include "engine/usercode/transforms.hpp"
#include "engine/usercode/worker.hpp"

namespace wavelens {
namespace {

constexpr int kTimedRepeats = 5;

struct TrialInputs {
    std::vector<CodeInput> inputs;
    Size size;
};

TrialInputs inputs_for(Session& session, const Document& document, int index, const Step& step) {
    const DevicePicture input = session.evaluate(document, filter_run_around(document.recipe, index).first).picture;
    TrialInputs found{.size = size_of(input)};
    if (step.operation().run != nullptr) found.inputs.push_back({"a", input});
    for (const std::string& name : given_inputs(step)) {
        found.inputs.push_back({name, session.find_operand(document, index, step.text(name))});
    }
    return found;
}

DevicePicture corner_of(Device& device, const DevicePicture& picture, Size size) {
    const HostPlanes whole = host_planes(device, picture);
    size = {std::min(size.width, whole.size.width), std::min(size.height, whole.size.height)};
    const HostPlanes corner =
        host_planes(size, whole.count, [&](int x, int y, int plane) { return whole.at(x, y, plane); });
    if (const auto* image = std::get_if<DeviceImage>(&picture)) {
        DeviceImage cropped{{device.upload(corner.values), size, corner.count}, {}, image->format};
        cropped.format.alpha = false;
        return cropped;
    }
    const auto& source = std::get<DeviceBitmap>(picture);
    Bitmap bitmap({size, source.layout.depth}, source.foreground);
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) bitmap.set_pixel(x, y, static_cast<unsigned>(corner.at(x, y)));
    }
    return upload(device, bitmap);
}

TrialInputs cropped_inputs(Session& session, const Document& document, int index) {
    TrialInputs found = inputs_for(session, document, index, document.recipe[index]);
    // A matrix's rows meet another's columns, so the corner of a square is square.
    const Size corner =
        found.size.width == found.size.height ? Size{kSimulatedSize.height, kSimulatedSize.height} : kSimulatedSize;
    for (CodeInput& input : found.inputs) input.picture = corner_of(session.device(), input.picture, corner);
    found.size = found.inputs.empty() ? kSimulatedSize : size_of(found.inputs.front().picture);
    return found;
}

ErrorScale error_scale_of(const DevicePicture& picture) {
    return layout_of(picture).kind == Kind::Complex ? ErrorScale::EachBin : ErrorScale::LargestValue;
}

/// With the real device's limits.
std::vector<std::string> oclgrind_command(const DeviceInfo& device) {
    if (!oclgrind_installed()) throw StepError("this needs Oclgrind. Install it with: sudo apt install oclgrind");
    return {"oclgrind",         "--data-races",
            "--max-errors",     "1000",
            "--max-wgsize",     std::to_string(device.max_work_group),
            "--local-mem-size", std::to_string(device.local_memory_bytes)};
}

}  // namespace

Trial try_code(Session& session, const Document& document, int index) {
    session.evaluate(document, filter_run_around(document.recipe, index).first);
    try {
        const auto report = result_of(session.evaluate(document, index + 1).reports, index, kCodeReport);
        return {true, report != nullptr ? *report : CodeReport()};
    } catch (const FailedStep& failed) {
        try {
            if (failed.nested_ptr()) failed.rethrow_nested();
            throw;
        } catch (const CodeError& error) {
            return {.report = error.report};
        } catch (const Error& error) {
            return {
                .report = {.diagnoses = {{.place = {document.recipe[index].operation().name}, .text = error.what()}}}};
        }
    }
}

std::vector<VersionResult> compare_versions(Session& session, const Document& document, int index,
                                            const std::vector<Version>& versions) {
    Device& device = session.device();
    std::vector<VersionResult> results;
    std::optional<HostPlanes> first;
    for (const auto& [label, step] : versions) {
        const TrialInputs given = inputs_for(session, document, index, step);
        const Device::StepLabel labelled(device, "compare " + label);
        VersionResult& result = results.emplace_back(VersionResult{label});
        try {
            const CodeResult run =
                run_code(device, session.fft(), code_of(step), given.inputs, given.size, {.repeats = kTimedRepeats});
            result.device_ms = run.report.device_ms;
            result.bytes_moved = run.report.bytes_moved;
            HostPlanes output = host_planes(device, run.picture);
            if (first) result.difference = difference_between(*first, output, error_scale_of(run.picture));
            if (!first) first = std::move(output);
            result.difference.map = {};
        } catch (const CodeError& error) {
            result.failure = to_text(error.report.diagnoses.front());
        } catch (const FileError& error) {
            result.failure = error.what();
        }
    }
    return results;
}

std::vector<Version> versions_over(const Step& step, const std::string& value, const std::vector<double>& numbers) {
    NamedNumbers values = given_values(step);
    std::vector<Version> versions;
    for (const double number : numbers) {
        values[value] = number;
        versions.push_back({fmt::format("{} = {}", value, format_number(number)), step});
        versions.back().step.set("values", named_numbers_text(values));
    }
    return versions;
}

std::optional<Version> own_transform_for(const Step& step) {
    if (!is_whole_kernel(step)) return std::nullopt;
    const Code code = code_of(step);
    std::vector<std::string> transforms;
    std::ranges::copy_if(code.passes, std::back_inserter(transforms),
                         [&](const std::string& pass) { return code.is_transform(pass); });
    if (transforms.size() != 2 || transforms[0] != transforms[1] || transform_named(transforms[0])->both_axes)
        return std::nullopt;
    Version ours{"Our 2-D transform", step};
    ours.step.set("passes", std::string(transform_named(transforms[0])->is_inverse ? "inverse" : "forward"));
    return ours;
}

Difference compare_with_version(Session& session, const Document& document, int index, const Version& other) {
    Device& device = session.device();
    const HostPlanes result = host_planes(device, session.evaluate(document, index + 1).picture);
    const TrialInputs given = inputs_for(session, document, index, other.step);
    const Device::StepLabel label(device, "verify");
    return difference_between(
        result,
        host_planes(device, run_code(device, session.fft(), code_of(other.step), given.inputs, given.size).picture),
        ErrorScale::EachBin);
}

bool oclgrind_installed() {
    const char* path = std::getenv("PATH");
    return std::ranges::any_of(split(path != nullptr ? path : "", ':'), [](std::string_view folder) {
        return access(fmt::format("{}/oclgrind", folder).c_str(), X_OK) == 0;
    });
}

MemoryCheck check_memory_and_races(Session& session, const Document& document, int index) {
    const Code code = code_of(document.recipe[index]);
    Worker simulator(session.device(), oclgrind_command(session.device().info()));
    const TrialInputs given = cropped_inputs(session, document, index);
    const Device::StepLabel label(session.device(), "Oclgrind");
    std::vector<Diagnosis> obstacles;
    try {
        run_code(session.device(), session.fft(), code, given.inputs, given.size, {.worker = &simulator});
    } catch (const CodeError& error) {
        obstacles = error.report.diagnoses;
    }
    CodeReport report{.diagnoses = explain_oclgrind_log(code.source, simulator.printed()),
                      .raw_log = simulator.printed()};
    using enum MemoryCheck::Verdict;
    const MemoryCheck::Verdict verdict = !report.diagnoses.empty() ? Faulty : obstacles.empty() ? Clean : NotRun;
    report.diagnoses.insert(report.diagnoses.end(), obstacles.begin(), obstacles.end());
    return {verdict, given.size, std::move(report)};
}

Difference compare_with_oclgrind(Session& session, const Document& document, int index) {
    Device& device = session.device();
    const Code code = code_of(document.recipe[index]);
    Worker simulator(device, oclgrind_command(device.info()));
    const TrialInputs given = cropped_inputs(session, document, index);
    const Device::StepLabel label(device, "verify");
    const auto output = [&](Worker* worker) {
        return host_planes(device,
                           run_code(device, session.fft(), code, given.inputs, given.size, {.worker = worker}).picture);
    };
    return difference_between(output(nullptr), output(&simulator));
}

}  // namespace wavelens
