#pragma once

#include <vector>

#include "engine/compute/launch.hpp"
#include "engine/compute/log.hpp"

struct _cl_kernel;

// A launch's arguments as the log shows them.
namespace wavelens {

/// The names and types. Empty if the driver kept none: the program must be built with -cl-kernel-arg-info.
std::vector<LoggedArgument> declared_parameters(_cl_kernel* kernel);

/// `declared`, which may be empty, with the values filled in.
std::vector<LoggedArgument> logged_arguments(std::vector<LoggedArgument> declared,
                                             const std::vector<KernelArgument>& arguments);

}  // namespace wavelens
