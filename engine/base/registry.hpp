#pragma once

#include <vector>

namespace wavelens {

/// Lets a file add an entry to a list that no central file has to name:
///
///     const Registered<Operation> kNotch(declare_notch);
///
/// Only the function is stored at start-up, so declarations may use other files' constants.
template <typename Entry>
class Registered {
public:
    explicit Registered(Entry (*declare)()) { declarations().push_back(declare); }

    /// In link order.
    static std::vector<Entry> all() {
        std::vector<Entry> entries;
        entries.reserve(declarations().size());
        for (const auto declare : declarations()) entries.push_back(declare());
        return entries;
    }

private:
    static std::vector<Entry (*)()>& declarations() {
        static std::vector<Entry (*)()> list;
        return list;
    }
};

}  // namespace wavelens
