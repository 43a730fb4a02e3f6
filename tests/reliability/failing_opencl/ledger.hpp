#pragma once

#include <vector>

// Between the entry points and the faults that tests ask for. Safe on any thread.
namespace wavelens {

struct Verdict {
    /// 0 lets the call through.
    int error = 0;
    bool device_lost = false;
};

/// Counts a call that is given these OpenCL objects, and decides its fate.
Verdict judge_opencl_call(const char* name, const std::vector<const void*>& objects);

/// Notes an object as belonging to the device as it is now.
void note_opencl_object(const void* object);

}  // namespace wavelens
