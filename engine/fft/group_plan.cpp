#include "engine/fft/group_plan.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "engine/base/geometry.hpp"
#include "engine/fft/line_plan.hpp"

namespace wavelens {
namespace {

constexpr std::array kGroupRadices = {20, 16, 15, 14, 12, 10, 8, 7, 6, 5, 4, 3, 2};
constexpr std::size_t kMostPasses = 6;
constexpr int kMostThreads = 256;
constexpr int kWarp = 32;
/// Complex values in a work-item's registers.
constexpr int kMostHeld = 64;

struct Schedule {
    std::vector<int> radices;
    int threads = 0;
    int held = 0;
    double cost = std::numeric_limits<double>::infinity();
};

/// A pass costs its exchange and twiddles besides its butterflies, and many registers
/// leave room for fewer work-groups to hide each other's waits. A pass in which some work-items idle is full of
/// branches, and was measured to cost a quarter more.
Schedule schedule_of(const std::vector<int>& radices, int length, int threads) {
    Schedule schedule{radices, threads, 0, 0};
    for (const int radix : radices) {
        const int held = divide_up(length / radix, threads) * radix;
        schedule.held = std::max(schedule.held, held);
        schedule.cost +=
            held * round_up(threads, kWarp) * (5 + std::log2(radix)) * (held * threads == length ? 1 : 1.25);
    }
    schedule.cost *= 1 + std::max(schedule.held - 16, 0) / 48.0;
    return schedule.held <= kMostHeld ? schedule : Schedule{};
}

/// Tries every way to finish `radices` with ones that are no larger.
void find_schedule(std::vector<int>& radices, int rest, int length, int most_threads, Schedule& best) {
    for (int threads = std::min(kWarp, most_threads); rest == 1 && threads <= most_threads; ++threads) {
        Schedule schedule = schedule_of(radices, length, threads);
        if (schedule.cost < best.cost) best = std::move(schedule);
    }
    for (const int radix : kGroupRadices) {
        if (radices.size() == kMostPasses || rest % radix != 0 || (!radices.empty() && radix > radices.back()))
            continue;
        radices.push_back(radix);
        find_schedule(radices, rest / radix, length, most_threads, best);
        radices.pop_back();
    }
}

Schedule best_schedule(int length, const DeviceInfo& device) {
    Schedule best;
    std::vector<int> radices;
    if (length * sizeof(float) > device.local_memory_bytes) return best;
    find_schedule(radices, length, length, static_cast<int>(std::min<std::size_t>(kMostThreads, device.max_work_group)),
                  best);
    return best;
}

/// One of a few, since each is a program to compile.
int bluestein_length(int length) {
    const int least = std::max(2 * length - 1, 32);
    const auto power = static_cast<int>(std::bit_ceil(static_cast<unsigned>(least)));
    return power <= 1024 ? power : round_up(least, power / 8);
}

void append_twiddles(std::vector<std::complex<float>>& table, const std::vector<int>& radices) {
    int done = 1;
    for (const int radix : radices) {
        for (int leg = 1; leg < radix; ++leg) {
            for (int i = 0; i < done; ++i) table.emplace_back(root_of_unity(i * leg, done * radix));
        }
        done *= radix;
    }
    table.emplace_back();
}

/// Laid out as kernels/fft/group_line.h says.
std::vector<std::complex<float>> table_of(std::vector<int> radices, int length, int work_length) {
    std::vector<std::complex<float>> table(64);
    for (const int radix : {3, 5, 7, 16}) {
        const int start = radix == 16 ? 32 : radix * radix;
        for (int i = 0; i < radix; ++i) table[start + i] = root_of_unity(i, radix);
    }
    append_twiddles(table, radices);
    std::ranges::reverse(radices);
    append_twiddles(table, radices);
    if (work_length == length) return table;
    const BluesteinTables tables = bluestein_tables(length, work_length);
    table.insert(table.end(), tables.response.begin(), tables.response.end());
    table.insert(table.end(), tables.chirp.begin(), tables.chirp.end());
    return table;
}

}  // namespace

std::optional<GroupPlan> plan_group(int length, const DeviceInfo& device) {
    // Short lines are quick either way, so they share Bluestein's programs.
    const bool worth_a_program = length >= 256 || (length >= 32 && std::has_single_bit(static_cast<unsigned>(length)));
    Schedule schedule = worth_a_program ? best_schedule(length, device) : Schedule{};
    const int work_length = schedule.threads > 0 ? length : bluestein_length(length);
    if (work_length != length) schedule = best_schedule(work_length, device);
    if (schedule.threads == 0) return std::nullopt;

    // A little is left for the driver, which keeps the kernel's arguments there on some devices.
    const bool padded = (work_length + work_length / 32 + 64) * sizeof(float) <= device.local_memory_bytes;
    std::string defines = fmt::format(
        "-DWORK_LENGTH={} -DBLUESTEIN={:d} -DTHREADS={} -DHELD={} -DPADDED={:d} -DLAST_RADIX={}", work_length,
        work_length != length, schedule.threads, schedule.held, padded, schedule.radices.back());
    for (std::size_t pass = 0; pass < kMostPasses; ++pass) {
        defines += fmt::format(" -DRADIX_{}={}", pass, pass < schedule.radices.size() ? schedule.radices[pass] : 1);
    }
    return GroupPlan{schedule.threads, std::move(defines), table_of(schedule.radices, length, work_length)};
}

}  // namespace wavelens
