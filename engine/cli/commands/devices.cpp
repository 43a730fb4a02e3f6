#include <nlohmann/json.hpp>

#include "engine/base/error.hpp"
#include "engine/base/text.hpp"
#include "engine/cli/output.hpp"
#include "engine/compute/device_info.hpp"

namespace wavelens {
namespace {

nlohmann::ordered_json device_json(const DeviceInfo& device) {
    return {{"index", device.index},
            {"name", device.name},
            {"kind", name_of(device.kind)},
            {"platform", device.platform},
            {"driver", device.driver},
            {"version", device.version},
            {"compute_units", device.compute_units},
            {"memory_bytes", device.memory_bytes},
            {"max_buffer_bytes", device.max_buffer_bytes},
            {"local_memory_bytes", device.local_memory_bytes},
            {"max_work_group", device.max_work_group}};
}

ExitStatus run_devices(const Arguments& arguments) {
    const std::vector<DeviceInfo> devices = list_devices();
    if (arguments.has("--json")) {
        nlohmann::ordered_json list = nlohmann::ordered_json::array();
        for (const DeviceInfo& device : devices) list.push_back(device_json(device));
        print_json({{"devices", list}});
    } else {
        for (const DeviceInfo& device : devices) {
            fmt::print("{}  {}\n   {}, {} compute units, {}; {} {}\n", device.index, device.name, name_of(device.kind),
                       device.compute_units, format_bytes(device.memory_bytes), device.platform, device.driver);
        }
    }
    if (devices.empty()) throw DeviceError(kNoDeviceAdvice);
    return ExitStatus::Done;
}

Command declare_devices() { return {"devices", "List the OpenCL devices", {json_option()}, run_devices}; }

const Registered<Command> kDevices(declare_devices);

}  // namespace
}  // namespace wavelens
