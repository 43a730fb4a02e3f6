#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include <fmt/core.h>

namespace wavelens {

/// The base of every failure that we raise. Its text is for the user: the cause and, where known, what to do.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& message) : std::runtime_error(message) {}

    template <typename First, typename... Rest>
    Error(fmt::format_string<First, Rest...> format, First&& first, Rest&&... rest)
        : std::runtime_error(fmt::format(format, std::forward<First>(first), std::forward<Rest>(rest)...)) {}
};

/// A request that is wrong whatever the image: an unknown step, a value out of range. Exit status 2.
struct UsageError : Error {
    using Error::Error;
};

/// A file that cannot be read or written.
struct FileError : Error {
    using Error::Error;
};

/// A step that cannot be applied to this picture.
struct StepError : Error {
    using Error::Error;
};

/// OpenCL failed, or there is no device.
struct DeviceError : Error {
    using Error::Error;
};

/// Unwinds work that nobody wants any more. Not an Error, so that handlers of failures let it pass.
struct Cancelled : std::exception {
    const char* what() const noexcept override { return "cancelled"; }
};

}  // namespace wavelens
