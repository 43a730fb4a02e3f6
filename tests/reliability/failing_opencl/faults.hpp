#pragma once

#include <cstddef>
#include <string>
#include <vector>

// A library that stands between a program and the OpenCL loader, and makes calls fail. Tests link it and call what is
// declared here. Preloaded into another program, it obeys these variables:
//   FAILING_OPENCL_CALL=NUMBER and FAILING_OPENCL_FAULT=NUMBER   as fail_opencl_call()
//   FAILING_OPENCL_LIST=FILE                                     gets each call's name, a line each
namespace wavelens {

enum class Fault {
    /// The one call returns CL_OUT_OF_RESOURCES.
    Refusal,
    /// The one call returns CL_OUT_OF_HOST_MEMORY.
    NoMemory,
    /// That call fails, and so does every later one on a context that existed then, or on anything made from it.
    LostDevice,
    /// The call aborts the process, as a driver's compiler does when it meets a fault of its own.
    Crash,
};

/// Starts counting calls afresh from 0, on all threads, and makes the one with this number fail.
void fail_opencl_call(std::size_t number, Fault fault);
/// Starts counting afresh, and takes back a fault that has not happened yet.
void count_opencl_calls();
/// The names of the calls since either of those. Ends the count, and takes back a fault that has not happened yet.
std::vector<std::string> counted_opencl_calls();

/// Like Fault::LostDevice, but at once.
void lose_opencl_device();

/// For a sweep over `calls`: every number if WAVELENS_EVERY_CALL is set, or else that of each function's last call.
std::vector<std::size_t> calls_to_fail(const std::vector<std::string>& calls);

}  // namespace wavelens
