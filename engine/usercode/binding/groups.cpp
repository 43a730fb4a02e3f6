// The global and local sizes, and the work-group that a tile suggests.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <fmt/ranges.h>

#include "engine/usercode/binding/draft.hpp"
#include "engine/usercode/reading/wording.hpp"

namespace wavelens {
namespace {

/// What tutorials launch with, for one axis and for two.
constexpr std::size_t kUsualItems = 256;
constexpr std::size_t kUsualSide = 16;
constexpr double kLongestSide = 1 << 20;

std::size_t as_side(double number) { return static_cast<std::size_t>(std::clamp(number, 1.0, kLongestSide)); }

Formula local_part(const Formula& index) {
    return index - index.without([](Quantity each) { return each.type == Quantity::Type::LocalId; });
}

/// The first local array that is written at a work-item's own place, and that index.
std::pair<const MemoryUse*, Formula> find_tile(const KernelUsage& usage) {
    for (int index = usage.arguments; index < std::ssize(usage.memories); ++index) {
        for (const MemoryAccess& access : usage.memories[index].accesses) {
            if (access.writes && access.index.has(Quantity::Type::LocalId) && usage.memories[index].length > 0)
                return {&usage.memories[index], local_part(access.index)};
        }
    }
    return {nullptr, {}};
}

/// Whether each work-item fills one element, and no more.
bool is_filled_at_once(const KernelUsage& usage, const MemoryUse& tile) {
    return !usage.strides && std::ranges::all_of(tile.accesses, [](const MemoryAccess& access) {
        return !access.writes || access.index == local_part(access.index);
    });
}

/// How far past its own place a work-item reads, which is twice a stencil's radius. `along` takes one axis's part of an
/// offset.
std::optional<double> halo_of(const KernelUsage& usage, const MemoryUse& tile,
                              const std::function<double(double)>& along) {
    const int lanes = std::min(usage.dimensions(), 2);
    double most = 0;
    for (const MemoryAccess& access : tile.accesses) {
        if (access.writes || tile.accumulates || std::ssize(local_part(access.index).terms()) < lanes) continue;
        const std::optional<double> offset =
            (access.index - local_part(access.index)).value([&](Quantity each) -> std::optional<double> {
                const bool is_counted = each.type == Quantity::Type::Counter && usage.loops[each.number].range;
                const std::optional<double> range =
                    is_counted ? usage.loops[each.number].range->constant() : std::nullopt;
                return range ? std::optional(*range - 1) : std::nullopt;
            });
        // A tile that is read backwards has no halo.
        if (local_part(access.index).coefficient({Quantity::Type::LocalId}).constant().value_or(1) < 0) continue;
        if (!offset) return std::nullopt;
        most = std::max(most, along(*offset));
    }
    return most;
}

/// The tile's length along an axis, and that without its halo or padding.
std::optional<std::pair<double, double>> tile_side(const LaunchDraft& draft, int axis) {
    const KernelUsage& usage = draft.usage;
    const auto [tile, index] = find_tile(usage);
    if (tile == nullptr) return std::nullopt;
    const std::optional<double> own = index.coefficient({Quantity::Type::LocalId, axis}).constant();
    const std::optional<double> other = index.coefficient({Quantity::Type::LocalId, 1 - axis}).constant();
    const double step = std::max(own.value_or(1), 1.0);
    const bool is_along_rows = usage.dimensions() > 1 && other.value_or(0) > step;
    const std::optional<double> halo = halo_of(usage, *tile, [&](double offset) {
        return std::floor((is_along_rows ? std::fmod(offset, other.value_or(1)) : offset) / step);
    });
    double side = 0;
    double margin = halo.value_or(0);
    if (usage.dimensions() == 1) {
        const bool takes_two =
            draft.reader.spans()[0].sides > 1 && std::ranges::any_of(tile->accesses, [](const MemoryAccess& access) {
                return access.index.has(Quantity::Type::LocalSize);
            });
        side = tile->length / (step + (takes_two ? 1 : 0));
        if (takes_two) margin = 0;
    } else if (own.value_or(0) >= 1 && other.value_or(0) >= 1) {
        side = (is_along_rows ? other.value_or(1) : tile->length) / step;
    } else {
        // Its rows are as long as the group is wide, so it has no padding: what is over a fixed span is halo.
        const double root = std::sqrt(tile->length);
        const double span = draft.reader.spans()[axis].fixed;
        return std::pair(root == std::floor(root) ? root : 0, span > 0 ? span : double(std::bit_floor(as_side(root))));
    }
    const std::size_t whole = as_side(side);
    if (margin > 0 && margin < side) return std::pair(side, side - margin);
    if (!is_filled_at_once(usage, *tile) && !tile->accumulates)
        return std::pair(side, double(std::bit_floor(halo || usage.strides ? whole : whole - 1)));
    // One more than a power of two is padding against bank conflicts.
    return std::pair(side, double(whole > 4 && std::has_single_bit(whole - 1) ? whole - 1 : whole));
}

/// For code that counts its groups in steps of a constant.
double side_within_span(const LaunchDraft& draft, int axis, double span) {
    const KernelUsage& usage = draft.usage;
    for (const MemoryUse& memory : usage.memories) {
        for (const MemoryAccess& access : memory.accesses) {
            // A loop that takes each work-item through the span in strides of the group.
            for (int loop = 0; loop < std::ssize(usage.loops); ++loop) {
                const Formula lane = access.index.coefficient({Quantity::Type::LocalId, axis});
                const double factor = access.index.coefficient({Quantity::Type::Counter, loop})
                                          .over(lane)
                                          .value_or(0)
                                          .constant()
                                          .value_or(0);
                const LoopUse& counted = usage.loops[loop];
                if (factor * counted.step > 1 && factor * counted.step < span &&
                    counted.range == Formula(span / factor))
                    return factor * counted.step;
            }
        }
    }
    // A group that loads its halo at once is larger than what it writes.
    const auto side = axis < 2 ? tile_side(draft, axis) : std::nullopt;
    return side && side->first >= span + 2 && side->second == span && is_filled_at_once(usage, *find_tile(usage).first)
               ? side->first
               : span;
}

/// Empty where the code would do with any.
std::optional<std::size_t> suggested_side(const LaunchDraft& draft, int axis) {
    if (!draft.usage.asks_local_id[axis]) return 1;
    if (const double span = draft.reader.spans()[axis].fixed; span > 0)
        return as_side(side_within_span(draft, axis, span));
    if (axis == 2) return 1;
    const auto side = tile_side(draft, axis);
    return side ? std::optional(as_side(side->second)) : std::nullopt;
}

/// Whether the result could depend on how the work-items are grouped.
bool needs_groups(const LaunchDraft& draft) {
    const KernelUsage& usage = draft.usage;
    if (usage.has_barrier || std::ssize(usage.memories) > usage.arguments || !draft.call.required_group.empty())
        return true;
    for (int axis = 0; axis < usage.dimensions(); ++axis) {
        const GroupSpan& span = draft.reader.spans()[axis];
        if (span.fixed > 0 || span.sides != 1) return true;
    }
    return std::ranges::any_of(draft.notes, [](const ArgumentNotes& noted) {
        return noted.writing.type == Indexing::Type::Shared && noted.writing.index.has(&Quantity::is_id);
    });
}

std::vector<std::size_t> suggested_group(const LaunchDraft& draft, const std::vector<std::size_t>& extents) {
    const int dimensions = static_cast<int>(extents.size());
    std::vector<std::size_t> sides;
    std::size_t usual = dimensions == 1 ? kUsualItems : kUsualSide;
    // Without a test of the bounds, the groups must fit the picture exactly.
    for (int axis = 0; axis < std::min(dimensions, 2); ++axis) {
        if (!is_guarded(draft, axis) && draft.reader.spans()[axis].sides > 0) usual = std::gcd(usual, extents[axis]);
    }
    while (std::pow(usual, std::min(dimensions, 2)) > double(draft.call.max_work_group)) usual /= 2;
    for (int axis = 0; axis < dimensions; ++axis) {
        std::optional<std::size_t> side = suggested_side(draft, axis);
        // One work-item for each column of a row, or for each element of all.
        const Quantity lane{Quantity::Type::LocalId, axis};
        const GroupSpan& span = draft.reader.spans()[axis];
        if (!side && span.sides == 0 && !draft.usage.strides) {
            if (const auto columns = extent_by_inputs(draft, lane)) side = as_side(*columns);
        }
        sides.push_back(side.value_or(std::max<std::size_t>(usual, 1)));
        // Loops that stride over a tile suit any group.
        while (dimensions == 1 && span.fixed == 0 && draft.usage.strides && sides.back() > draft.call.max_work_group)
            sides.back() /= 2;
    }
    return sides;
}

std::string how_to_set_a_group() { return worded("give the step local=.", "set the step's Local."); }

void check_group(LaunchDraft& draft) {
    LaunchPlan& plan = draft.plan;
    const Setting* local = draft.setting("local");
    const auto refuse_group = [&](const std::string& why, const std::string& advice) {
        throw CodeError(Diagnosis{
            true, local != nullptr ? local->place : plan.place,
            fmt::format("a work-group of {} {} (CL_INVALID_WORK_GROUP_SIZE)", fmt::join(plan.local, " x "), why),
            advice});
    };
    while (plan.local.size() > plan.global.size() && plan.local.back() == 1) plan.local.pop_back();
    if (plan.local.size() > plan.global.size())
        refuse_group("has more dimensions than the global size", "Give both the same number.");
    plan.local.resize(plan.global.size(), 1);
    double items = 1;
    for (std::size_t axis = 0; axis < plan.local.size(); ++axis) {
        if (!draft.call.required_group.empty() && draft.call.required_group[axis] != plan.local[axis])
            refuse_group("is not the kernel's reqd_work_group_size", "Make the two agree, or give no local size.");
        items *= double(plan.local[axis]);
    }
    if (items > double(draft.call.max_work_group)) {
        refuse_group(
            fmt::format("is {} work-items, and the device allows this kernel {}", items, draft.call.max_work_group),
            local != nullptr ? "Choose a smaller local size. The limit is on the product of its sides."
                             : "That size follows from the code. Make its tile smaller, or " + how_to_set_a_group());
    }
}

/// From places along each axis to whole work-groups.
void round_to_groups(LaunchDraft& draft, bool counts_places) {
    LaunchPlan& plan = draft.plan;
    for (int axis = 0; axis < std::ssize(plan.global); ++axis) {
        const GroupSpan& span = draft.reader.spans()[axis];
        const std::size_t side = plan.local[axis];
        const std::size_t extent = plan.global[axis];
        const std::size_t places =
            !counts_places ? side : as_side(span.fixed > 0 ? span.fixed : span.sides * double(side));
        plan.global[axis] =
            counts_places && !draft.usage.asks_group_id[axis] ? side : round_up(extent, places) / places * side;
        if (extent % places != 0 && !plan.conventional && !is_guarded(draft, axis) && draft.usage.asks_group_id[axis] &&
            plan.likely_cause.empty()) {
            plan.likely_cause = fmt::format(
                "The code tests no bound along axis {}, and {} is no multiple of the {} that a work-group covers. Add "
                "the test, or crop the picture.",
                axis, extent, places);
        }
    }
}

}  // namespace

void settle_range(LaunchDraft& draft) {
    LaunchPlan& plan = draft.plan;
    const Setting* global = draft.setting("global");
    const Setting* local = draft.setting("local");
    std::vector<std::size_t> extents;
    if (global != nullptr) {
        extents = evaluate_sizes(*global, draft.size_names());
    } else if (plan.conventional || draft.usage.memories.empty()) {
        extents = {std::size_t(draft.call.size.width), std::size_t(draft.call.size.height)};
    } else {
        for (int axis = 0; axis < draft.usage.dimensions(); ++axis) extents.push_back(extent_of_axis(draft, axis));
        if (extents.empty()) extents = {1};
    }
    std::vector<std::size_t> sides =
        local != nullptr ? evaluate_sizes(*local, draft.size_names()) : draft.call.required_group;
    if (sides.empty() && needs_groups(draft)) {
        const std::vector<std::size_t> suggested = suggested_group(draft, extents);
        plan.lacks_group =
            plan.conventional && (find_tile(draft.usage).first != nullptr || draft.reader.spans()[0].fixed > 0);
        if (plan.lacks_group) {
            plan.likely_cause =
                fmt::format("No work-group size is set, so the driver chose one. The code's tile suggests {}{}.",
                            worded("local=", "setting the step's Local to "), fmt::join(suggested, "x"));
        }
        if (!plan.conventional) sides = suggested;
    }
    plan.global = extents;
    plan.local = sides;
    if (plan.local.empty()) return;
    check_group(draft);
    round_to_groups(draft, global == nullptr && !plan.conventional && !draft.usage.memories.empty());
    if (local == nullptr && !plan.conventional && plan.likely_cause.empty() && draft.usage.has_barrier) {
        plan.likely_cause =
            fmt::format("No work-group size is set, and {} was read from the code. If it was written for another, {}",
                        fmt::join(plan.local, " x "), how_to_set_a_group());
    }
}

}  // namespace wavelens
