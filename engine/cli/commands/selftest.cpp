#include <cmath>

#include <nlohmann/json.hpp>
#include <sys/utsname.h>

#include "engine/base/text.hpp"
#include "engine/base/version.hpp"
#include "engine/cli/output.hpp"
#include "engine/cli/recipe_runner.hpp"
#include "engine/lab/self_test.hpp"
#include "engine/lab/timeline.hpp"

namespace wavelens {
namespace {

/// What a bug report needs, and nothing that names the user or the machine.
nlohmann::ordered_json facts_for_report(Session& session) {
    Device& device = session.device();
    const DeviceInfo& info = device.info();
    utsname system{};
    uname(&system);
    return {{"wavelens", version()},
            {"system", fmt::format("{} {} {}", system.sysname, system.release, system.machine)},
            {"device", info.name},
            {"kind", name_of(info.kind)},
            {"platform", info.platform},
            {"driver", info.driver},
            {"version", info.version},
            {"compute_units", info.compute_units},
            {"memory_bytes", info.memory_bytes},
            {"max_buffer_bytes", info.max_buffer_bytes},
            {"local_memory_bytes", info.local_memory_bytes},
            {"max_work_group", info.max_work_group},
            {"gpu_shape", device.gpu_shape()},
            {"lanes", device.lanes()},
            {"fft", name_of(session.fft().backend())},
            {"copy_gb_per_s", std::round(10 * measure_copy_bandwidth(device)) / 10},
            {"passed_over", session.warnings()}};
}

ExitStatus run_selftest(const Arguments& arguments) {
    std::vector<KnownAnswer> checks = known_answers();
    if (arguments.has("FAMILY")) {
        const std::vector<std::string> wanted = arguments.all("FAMILY");
        std::vector<std::string> families;
        for (const KnownAnswer& check : checks) {
            if (families.empty() || families.back() != check.family) families.push_back(check.family);
        }
        for (const std::string& family : wanted) {
            if (std::ranges::count(families, family) > 0) continue;
            throw UsageError("there is no family \"{}\". Choose from: {}", family, join(families, ", "));
        }
        std::erase_if(checks, [&](const KnownAnswer& check) { return std::ranges::count(wanted, check.family) == 0; });
    }
    const bool as_json = arguments.has("--json");
    RecipeRunner runner(arguments);
    nlohmann::ordered_json report = facts_for_report(runner.session());
    if (!as_json) {
        for (const auto& fact : report.items()) {
            fmt::print("{:<20}{}\n", fact.key(),
                       fact.value().is_string() ? fact.value().get<std::string>() : fact.value().dump());
        }
        fmt::print("\n");
    }
    int failures = 0;
    for (const KnownAnswer& check : checks) {
        std::fflush(stdout);
        double error = NAN;
        std::string failure;
        try {
            error = check.error(runner.session());
        } catch (const Error& thrown) {
            failure = thrown.what();
        }
        const bool passed = error <= check.tolerance;
        failures += passed ? 0 : 1;
        report["checks"].push_back({{"family", check.family},
                                    {"check", check.what},
                                    {"passed", passed},
                                    {"error", error},
                                    {"tolerance", check.tolerance},
                                    {"failure", failure}});
        if (as_json) continue;
        fmt::print("{:<8}{:<11}{:<50}{}\n", passed ? "ok" : "FAILED", check.family, check.what,
                   failure.empty() ? fmt::format("error {:.2g}, limit {}", error, check.tolerance) : failure);
    }
    if (as_json) print_json(report);
    if (failures > 0)
        throw DeviceError("{} of {} checks failed. Please send this report with your bug report", failures,
                          checks.size());
    return ExitStatus::Done;
}

Command declare_selftest() {
    const std::vector<Option> own = {
        {.name = "FAMILY", .help = "Families of kernels, such as fft. By default all", .repeats = true}};
    return {"selftest",
            "Check every family of kernels, and describe the device",
            {own, json_option(), device_options()},
            run_selftest};
}

const Registered<Command> kSelftest(declare_selftest);

}  // namespace
}  // namespace wavelens
