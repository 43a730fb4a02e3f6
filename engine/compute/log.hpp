#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/base/geometry.hpp"

namespace wavelens {

enum class LogType { Build, Transfer, Kernel, Message, Error };

/// A kernel's parameter, and what a launch gave it.
struct LoggedArgument {
    /// Both are empty where the driver or a library does not tell. The type is like "global const float*".
    std::string name;
    std::string type;
    /// A plain value, spelt out. Empty for memory.
    std::string value;
    /// Of memory; zero for a null pointer.
    std::size_t bytes = 0;
    /// Where the memory is known to hold float planes.
    Size size;
    int planes = 0;
};

/// One thing that happened on the device.
struct LogRecord {
    LogType type = LogType::Message;
    /// The kernel, the file that was built, or the kind of transfer.
    std::string name;
    /// The recipe step or other task that it served.
    std::string step;
    /// For builds and kernels: the file under kernels/ and the compiler's options.
    std::string file;
    std::string options;
    /// Work sizes, one for each dimension. Empty where a library chooses them.
    std::vector<std::size_t> global;
    std::vector<std::size_t> local;
    /// Since the program started.
    double start_ms = 0;
    double device_ms = 0;
    /// Includes what the device's clock misses, such as PoCL compiling a kernel at its first launch.
    double wall_ms = 0;
    /// Memory read plus written, at the least.
    std::size_t bytes = 0;
    /// The compiler's whole log, or the message.
    std::string text;
    std::vector<LoggedArgument> arguments;
    /// For a user's code, which is no file under kernels/: the text that was built.
    std::shared_ptr<const std::string> source;

    double gigabytes_per_second() const { return device_ms > 0 ? static_cast<double>(bytes) / device_ms / 1e6 : 0; }
};

/// "build", "transfer", "kernel", "message" or "error".
const char* name_of(LogType type);

/// One JSON object, without a line end.
std::string to_json_line(const LogRecord& record);

/// The clock of LogRecord::start_ms.
double log_clock_ms();

/// How the outside follows and stops the work on a device. Called on the thread that does the work; any may be empty.
struct Monitor {
    std::function<void(const LogRecord&)> log;
    /// What is about to take time: "Compiling fft/fused_cpu.cl", "notch".
    std::function<void(const std::string&)> activity;
    /// Asked before every launch; true makes it throw Cancelled.
    std::function<bool()> cancelled;
};

}  // namespace wavelens
