#pragma once

#include <string>
#include <vector>

#include "engine/base/error.hpp"
#include "engine/ops/results.hpp"

// What there is to say about a user's code. Plain host values.
namespace wavelens {

/// What messages call code that stands in the step itself and in no file.
constexpr const char* kInlineCodeName = "code";

/// In the user's own file. Lines and columns count from 1, and are 0 where unknown.
struct Place {
    std::string file;
    int line = 0;
    int column = 0;

    bool operator==(const Place&) const = default;
};

struct Diagnosis {
    /// False for a warning: the code still runs.
    bool fatal = true;
    Place place;
    /// What is wrong: the compiler's words, or ours.
    std::string text;
    /// The cause and the mend, where we know them.
    std::string advice;

    bool operator==(const Diagnosis&) const = default;
};

/// What one of a kernel's arguments was given.
struct ShownBinding {
    std::string name;
    /// "global const float*".
    std::string type;
    /// As the step's `bind` would say it: "a", "width", "3". Empty where it could not be worked out.
    std::string choice;
    /// "8-bit, RGBA", "640".
    std::string detail;
    /// Other things that `bind` could say.
    std::vector<std::string> choices;
    /// Whether the user is asked for it. An empty choice may also be one that an error came before.
    bool is_needed = false;
};

struct ShownLaunch {
    std::string kernel;
    std::vector<ShownBinding> arguments;
    /// "640 x 480 in groups of 16 x 16". Empty if it did not come to that.
    std::string range;
    /// Whether it is a `process` kernel, whose arguments need no explaining.
    bool conventional = false;
};

struct CodeReport {
    /// Errors first.
    std::vector<Diagnosis> diagnoses;
    /// As the compiler or Oclgrind wrote it. Its line numbers count through all files, joined.
    std::string raw_log;
    /// What the kernel wrote with printf.
    std::string printed;
    double device_ms = 0;
    std::size_t bytes_moved = 0;
    /// All that the code has, and those that were bound.
    std::vector<std::string> kernels;
    std::vector<ShownLaunch> launches;
};

/// Of a step that ran code.
constexpr ResultName<CodeReport> kCodeReport{"code"};

/// Code that did not build, did not fit its inputs, or did not come back.
struct CodeError : StepError {
    explicit CodeError(CodeReport failure);
    explicit CodeError(Diagnosis diagnosis) : CodeError(CodeReport{.diagnoses = {std::move(diagnosis)}}) {}

    CodeReport report;
};

/// "blur.cl:3:18".
std::string to_text(const Place& place);
/// "blur.cl:3:18: error: text", and the advice on a line below.
std::string to_text(const Diagnosis& diagnosis);
/// "blur: src = a (float), dst = result (float), cols = width (640); launched on 640 x 480".
std::string to_text(const ShownLaunch& launch);

}  // namespace wavelens
