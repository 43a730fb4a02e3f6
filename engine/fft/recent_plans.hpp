#pragma once

#include <algorithm>
#include <list>
#include <utility>

namespace wavelens {

/// The few plans that were used last, so that a long batch of odd sizes runs in flat memory.
template <typename Key, typename Plan>
class RecentPlans {
public:
    /// The reference holds until kCapacity other plans have been asked for.
    template <typename Make>
    const Plan& find_or_make(const Key& key, const Make& make) {
        const auto found = std::ranges::find(plans_, key, &std::pair<Key, Plan>::first);
        if (found != plans_.end()) {
            plans_.splice(plans_.begin(), plans_, found);
        } else {
            plans_.emplace_front(key, make());
            if (plans_.size() > kCapacity) plans_.pop_back();
        }
        return plans_.front().second;
    }

private:
    static constexpr std::size_t kCapacity = 24;
    std::list<std::pair<Key, Plan>> plans_;
};

}  // namespace wavelens
