#pragma once

#include <string>
#include <vector>

#include "engine/pipeline/session.hpp"

namespace wavelens {

/// The first device, opened once for the whole test program, with canaries round every buffer.
Session& test_session();
inline Device& test_device() { return test_session().device(); }

/// What test_session() uses, for tests that need a session or device of their own.
SessionOptions test_options();

/// The first device again, forced to run the kernel variants of a GPU or of a CPU.
Device& device_shaped(bool gpu_shape);

/// Every record of test_session(). A test clears it before it looks.
std::vector<LogRecord>& test_log();

/// True under Oclgrind, which is thousands of times slower than a real device: tests then keep to small cases.
bool simulated();

#define SKIP_IF_SIMULATED() \
    if (simulated()) GTEST_SKIP() << "too large for Oclgrind"

/// Steps are spelt as on the command line.
Document document_of(const Picture& source, const std::vector<std::string>& steps);
Picture run_steps(const Picture& source, const std::vector<std::string>& steps);
inline Image filtered(const Picture& source, const std::vector<std::string>& steps) {
    return std::get<Image>(run_steps(source, steps));
}

}  // namespace wavelens
