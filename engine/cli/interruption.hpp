#pragma once

#include <atomic>

// Ctrl-C, SIGTERM and a closed terminal, as a request to stop and tidy up.
namespace wavelens {

/// From now on such a signal only sets interrupted(). Another, two seconds or more later, ends the program at once.
/// Call it before any other thread is started.
void catch_interruptions();

const std::atomic<bool>& interrupted();

/// If a signal was caught, dies of it, so that a shell's loop stops too.
void end_if_interrupted();

}  // namespace wavelens
