#pragma once

#include <array>
#include <optional>
#include <vector>

#include "engine/usercode/reading/usage.hpp"

// An index as a walk over a picture: what moves along a row, what goes from row to row, and by how much.
namespace wavelens {

/// How far one work-group's ids lie from the next one's along an axis. Both are 0 where each group has one place.
struct GroupSpan {
    /// In work-groups' sides: 1 for a global id, 2 where each work-item takes two elements.
    double sides = 0;
    /// A constant: the 16 of get_group_id(0) * 16 + get_local_id(0).
    double fixed = 0;
};

struct Walk {
    /// A GroupId stands for the whole place along its axis.
    Quantity by;
    /// In elements, and positive.
    Formula step;

    bool operator==(const Walk&) const = default;
};

struct Indexing {
    enum class Type {
        Unused,
        /// Each work-item has its own place.
        Pixels,
        /// The same few places for many work-items: a mask, a sum for each group.
        Shared,
        /// The place is a value that was read: a look-up table, a histogram.
        ByValue,
    };

    Type type = Type::Unused;
    /// The access that says most.
    Formula index;
    std::optional<Walk> column;
    std::optional<Walk> row;
    /// The elements of a row. 0 for a flat index.
    Formula pitch;
    /// Whether it steps over whole planes, and whether a pixel's step is the argument for the channels.
    bool is_planar = false;
    bool by_channels = false;
    /// Whether it takes neighbouring elements at one place, as the channels of a pixel are.
    bool takes_lanes = false;

    /// What the code rounds a row's elements up to a multiple of: 4 for a BMP file's bytes, and else 1.
    int row_multiple() const;
};

class IndexReader {
public:
    /// `channels` is the argument that counts them, if there is one. `usage` must outlive this.
    IndexReader(const KernelUsage& usage, std::optional<Quantity> channels);

    const std::array<GroupSpan, 3>& spans() const { return spans_; }
    Indexing read(int argument, bool writes) const;

    /// What a value gains from one place to the next of `by`. Empty if it does not move with it alone.
    std::optional<Formula> step_of(const Formula& value, Quantity by) const;

private:
    void learn_spans(const Formula& value);
    bool holds_partial_histograms(const Formula& index) const;
    Indexing::Type type_of(const Indexing& indexing) const;
    Indexing read(const Formula& index) const;

    const KernelUsage& usage_;
    std::optional<Quantity> channels_;
    std::array<GroupSpan, 3> spans_;
    bool counts_locally_ = false;
};

/// The one walker that a compared value moves with: an axis, or else a counter, Column or Row.
std::optional<Quantity> walker_of(const Formula& value);

}  // namespace wavelens
