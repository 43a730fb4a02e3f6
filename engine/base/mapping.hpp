#pragma once

#include <csignal>
#include <cstddef>
#include <span>

namespace wavelens {

/// A file's bytes in memory. Touching those that another process has since cut off would end this one with SIGBUS;
/// here they read as zeros instead.
class Mapping {
public:
    /// Throws std::system_error. The descriptor may be closed afterwards.
    Mapping(int descriptor, std::size_t size);
    ~Mapping();
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;

    std::span<const std::byte> bytes() const;
    /// Whether zeros have stood in for some of the file.
    bool has_gaps() const;

    struct Slot;

private:
    Slot* slot_ = nullptr;
};

/// For any handler of SIGBUS to call first. True if the fault lay in a Mapping, and the program can go on.
bool mend_mapping_fault(const siginfo_t& details);

}  // namespace wavelens
