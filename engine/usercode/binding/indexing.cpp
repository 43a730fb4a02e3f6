#include "engine/usercode/binding/indexing.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace wavelens {
namespace {

std::set<Quantity> quantities_in(const Formula& value, const Formula::Test& test) {
    std::set<Quantity> found;
    for (const auto& [product, factor] : value.terms())
        std::ranges::copy_if(product, std::inserter(found, found.end()), test);
    return found;
}

/// Of the term with the most quantities; of several, the greatest.
double leading_factor(const Formula& value) {
    const auto longest = std::ranges::max_element(
        value.terms(), {}, [](const auto& term) { return std::pair(term.first.size(), term.second); });
    return longest == value.terms().end() ? 0 : longest->second;
}

bool is_factor(const KernelUsage& usage, Quantity quantity) {
    return quantity.type == Quantity::Type::Argument && usage.factors.contains(quantity.number / 2);
}

/// With each factor as its value, or else as 1.
Formula with_factors(const KernelUsage& usage, const Formula& step, bool as_values) {
    Formula sum;
    for (const auto& [product, scale] : step.terms()) {
        Formula term = scale;
        for (const Quantity each : product)
            term = term * (!is_factor(usage, each) ? Formula(each) : as_values ? usage.factors.at(each.number / 2) : 1);
        sum = sum + term;
    }
    return sum;
}

/// 0 for a step within a row, 1 for a row's, 2 for a plane's.
int sizes_in_step(const KernelUsage& usage, const Formula& step, std::optional<Quantity> channels) {
    std::ptrdiff_t most = 0;
    for (const auto& [product, factor] : step.terms()) {
        most = std::max(most, std::ranges::count_if(product, [&](Quantity each) {
                            return each != channels && !is_factor(usage, each) &&
                                   (each.type == Quantity::Type::Argument || each.type == Quantity::Type::GroupCount);
                        }));
    }
    return static_cast<int>(most);
}

}  // namespace

std::optional<Quantity> walker_of(const Formula& value) {
    using enum Quantity::Type;
    if (value.has(Loaded) || value.has(Varying)) return std::nullopt;
    for (const Quantity::Type type : {GroupId, Column, Row, Counter, LocalId}) {
        const std::set<Quantity> found = quantities_in(value, [=](Quantity each) { return each.type == type; });
        if (found.size() > 1 || (type == Column && !found.empty() && value.has(Row))) return std::nullopt;
        if (!found.empty()) return *found.begin();
    }
    return std::nullopt;
}

int Indexing::row_multiple() const {
    const auto padding = quantities_in(pitch, [](Quantity each) { return each.type == Quantity::Type::Padding; });
    return padding.empty() ? 1
                           : padding.begin()->number *
                                 int(std::clamp(pitch.coefficient(*padding.begin()).constant_term(), 1.0, 4.0));
}

IndexReader::IndexReader(const KernelUsage& usage, std::optional<Quantity> channels)
    : usage_(usage), channels_(channels) {
    for (int local = usage.arguments; local < std::ssize(usage.memories); ++local) {
        for (const MemoryAccess& access : usage.memories[local].accesses)
            counts_locally_ |= access.writes && access.index.has(Quantity::Type::Loaded);
    }
    for (const Comparison& comparison : usage.comparisons) learn_spans(comparison.value);
    std::array<bool, 3> is_seen{};
    for (const MemoryUse& memory : usage.memories) {
        for (const MemoryAccess& access : memory.accesses) {
            if (!access.writes || !counts_locally_) learn_spans(access.index);
            for (int axis = 0; axis < 3; ++axis) is_seen[axis] |= access.index.has({Quantity::Type::GroupId, axis});
        }
    }
    for (int axis = 0; axis < 3; ++axis) {
        if (!is_seen[axis] && usage.asks_group_id[axis] && usage.asks_local_id[axis] && spans_[axis].fixed == 0)
            spans_[axis].sides = std::max(spans_[axis].sides, 1.0);
    }
}

void IndexReader::learn_spans(const Formula& value) {
    using enum Quantity::Type;
    for (int axis = 0; axis < 3; ++axis) {
        const Formula group = value.coefficient({GroupId, axis});
        GroupSpan& span = spans_[axis];
        // A transpose pairs one axis's group with the other's place in it.
        for (const int lane_axis : {axis, (axis + 1) % 2}) {
            const Formula lane = value.coefficient({LocalId, lane_axis});
            if (group == 0 || lane == 0) continue;
            const double ratio = leading_factor(group) / leading_factor(lane);
            if (ratio >= 1 && group == lane * ratio * Quantity{LocalSize, axis}) {
                if (span.sides == 0) span.sides = ratio;
                break;
            }
            // A lane that was divided has been spread over a tile of another shape.
            if (ratio > 1 && ratio == std::floor(ratio) && group == lane * ratio &&
                std::abs(leading_factor(lane)) >= 1) {
                if (span.fixed == 0) span.fixed = ratio;
                break;
            }
        }
    }
}

std::optional<Formula> IndexReader::step_of(const Formula& value, Quantity by) const {
    Formula step = value.coefficient(by);
    if (by.type == Quantity::Type::GroupId) {
        const GroupSpan& span = spans_[by.number];
        const auto by_sides =
            step.over(Formula(Quantity{Quantity::Type::LocalSize, by.number}) * std::max(span.sides, 1.0));
        if (by_sides && span.sides > 0) {
            step = *by_sides;
        } else if (span.fixed > 0) {
            step = step * (1 / span.fixed);
        }
    }
    if (step == 0 || step.moves() || step.has(Quantity::Type::Unknown)) return std::nullopt;
    return leading_factor(step) < 0 ? step * -1 : step;
}

bool IndexReader::holds_partial_histograms(const Formula& index) const {
    return counts_locally_ && !index.has(Quantity::Type::LocalSize) && index.has(Quantity::Type::GroupId);
}

Indexing::Type IndexReader::type_of(const Indexing& indexing) const {
    using enum Quantity::Type;
    const Formula& index = indexing.index;
    const int dimensions = std::min(usage_.dimensions(), 2);
    if (index.has(Loaded) && !index.has(&Quantity::is_id)) return Indexing::Type::ByValue;
    if (index.has(Varying) || index.has(Column) || index.has(Row)) return Indexing::Type::Pixels;
    if (dimensions == 0) return index.constant() ? Indexing::Type::Shared : Indexing::Type::Pixels;
    if (holds_partial_histograms(index)) return Indexing::Type::Shared;
    int walked = 0;
    for (int axis = 0; axis < dimensions; ++axis) {
        const bool by_group = index.has({GroupId, axis}) &&
                              (index.has(LocalId) || !usage_.asks_local_id[axis] || (indexing.row && indexing.column));
        if (by_group || (index.has({LocalId, axis}) && !usage_.asks_group_id[axis])) ++walked;
    }
    return walked == dimensions || (walked > 0 && indexing.row) ? Indexing::Type::Pixels : Indexing::Type::Shared;
}

Indexing IndexReader::read(const Formula& index) const {
    using enum Quantity::Type;
    Indexing found{.index = index};
    std::vector<Walk> within_row;
    for (const Quantity::Type type : {GroupId, Column, Row, LocalId, Counter}) {
        for (const Quantity by : quantities_in(index, [=](Quantity each) { return each.type == type; })) {
            const std::optional<Formula> step = step_of(index, by);
            const bool is_minor = type == LocalId || type == Counter;
            if (!step || (is_minor && leading_factor(*step) < 1) || (type == Counter && step->has(LocalSize))) continue;
            const int sizes = sizes_in_step(usage_, *step, channels_);
            found.is_planar |= sizes > 1 && (type == Counter || by.number == 2 || found.row);
            found.takes_lanes |= (type == Counter || (type == GroupId && by.number == 2)) && *step == 1;
            if (sizes == 0 && (type == Counter || by.number < 2)) within_row.push_back({by, *step});
            if (sizes != 1) continue;
            if (!found.row || leading_factor(with_factors(usage_, *step, true)) <
                                  leading_factor(with_factors(usage_, found.pitch, true)))
                found.pitch = *step;
            if (!found.row) found.row = {by, *step};
        }
    }
    // A picture of a fixed size: y * 512 + x.
    if (!found.row && within_row.size() > 1 && within_row[1].by.type == GroupId) {
        if (leading_factor(within_row[0].step) > leading_factor(within_row[1].step))
            std::swap(within_row[0], within_row[1]);
        found.row = within_row[1];
        found.pitch = found.row->step;
    }
    if (!within_row.empty()) found.column = within_row.front();
    found.by_channels =
        channels_ && ((found.column && found.column->step.has(*channels_)) || found.pitch.has(*channels_));
    // Places that could not be followed still show how they are put together.
    if (const Formula steps = index.coefficient({Varying}); channels_ && steps != 0) {
        const bool by_channels = steps.terms().contains({*channels_});
        found.by_channels |= by_channels;
        found.is_planar |= !by_channels && sizes_in_step(usage_, steps, channels_) > 1;
    }
    found.type = type_of(found);
    return found;
}

Indexing IndexReader::read(int argument, bool writes) const {
    if (argument >= usage_.arguments) return {};
    const MemoryUse& memory = usage_.memories[argument];
    const auto merit = [](const Indexing& indexing) {
        const auto worth = [](const std::optional<Walk>& walk) { return !walk ? 0 : walk->by.is_id() ? 2 : 1; };
        const bool is_used = indexing.type != Indexing::Type::Unused;
        return std::tuple(indexing.type == Indexing::Type::Pixels, indexing.type == Indexing::Type::ByValue, is_used,
                          worth(indexing.row) + worth(indexing.column));
    };
    Indexing best;
    bool is_planar = false;
    for (const MemoryAccess& access : memory.accesses) {
        if (access.writes != writes) continue;
        const Indexing found = read(access.index);
        is_planar |= found.is_planar;
        if (merit(found) > merit(best)) best = found;
    }
    for (const MemoryAccess& access : memory.accesses) {
        const Formula offset = access.index - best.index;
        best.takes_lanes |= std::abs(offset.constant().value_or(0)) == 1;
        // The planes of a tensor: i, i + width * height, i + 2 * width * height.
        is_planar |= !offset.moves() && offset.terms().size() == 1 && sizes_in_step(usage_, offset, channels_) > 1;
    }
    // And those of a flat one: i, i + n, i + 2 * n.
    const auto has_offset = [&](const Formula& offset) {
        return std::ranges::any_of(memory.accesses,
                                   [&](const MemoryAccess& access) { return access.index == best.index + offset; });
    };
    for (int other = 0; other < usage_.arguments && !best.row && usage_.dimensions() == 1; ++other) {
        const Formula length = Quantity::argument(other);
        is_planar |= has_offset(length) && has_offset(length * 2) && !has_offset(length * 3) && !has_offset(1);
    }
    // An input's rows are what they are, however many of them a step skips.
    if (!writes && best.pitch.terms().size() == 1) best.pitch = with_factors(usage_, best.pitch, false);
    best.is_planar = is_planar;
    best.takes_lanes |= memory.is_widened;
    return best;
}

}  // namespace wavelens
