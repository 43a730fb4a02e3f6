#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace wavelens {

/// What a Formula is made of: something that a kernel's index can depend on.
struct Quantity {
    enum class Type {
        /// For these four, `number` is the axis.
        LocalId,
        GroupId,
        LocalSize,
        GroupCount,
        /// A flat id modulo a width, and divided by it.
        Column,
        Row,
        /// A loop's variable, from 0; `number` is its place in KernelUsage::loops.
        Counter,
        /// `number` is twice the argument's, and one more for a vector's y or an image's height.
        Argument,
        /// What rounds a size up to a multiple of `number`.
        Padding,
        /// A value from a buffer.
        Loaded,
        /// What the reader could not follow: the same for all work-items, and not.
        Unknown,
        Varying,
    };

    Type type = Type::Unknown;
    int number = 0;

    static Quantity argument(int index) { return {Type::Argument, 2 * index}; }
    bool is_id() const { return type <= Type::GroupId || type == Type::Column || type == Type::Row; }
    /// Whether it differs between work-items.
    bool varies() const { return is_id() || type == Type::Loaded || type == Type::Varying; }
    bool moves() const { return varies() || type == Type::Counter; }
    auto operator<=>(const Quantity&) const = default;
};

/// A polynomial over quantities. One that grows large collapses to Unknown or Varying.
class Formula {
public:
    using Product = std::vector<Quantity>;
    using Test = std::function<bool(Quantity)>;

    Formula(double constant = 0);
    Formula(Quantity quantity) : terms_{{{quantity}, 1}} {}
    Formula(Product product, double factor);

    const std::map<Product, double>& terms() const { return terms_; }
    bool has(const Test& test) const;
    bool has(Quantity quantity) const;
    bool has(Quantity::Type type) const;
    bool varies() const { return has(&Quantity::varies); }
    bool moves() const { return has(&Quantity::moves); }
    std::optional<double> constant() const;
    double constant_term() const;

    /// What multiplies that quantity.
    Formula coefficient(Quantity quantity) const;
    /// The terms with no quantity that passes the test.
    Formula without(const Test& test) const;
    /// Empty unless `divisor` is one term, whose quantities are in each of ours.
    std::optional<Formula> over(const Formula& divisor) const;
    /// Empty if a quantity has no value.
    std::optional<double> value(const std::function<std::optional<double>(Quantity)>& value_of) const;
    /// What stands for any other function of this and `other`.
    Formula opaque(const Formula& other = {}) const;

    Formula operator+(const Formula& other) const;
    Formula operator-(const Formula& other) const { return *this + other * -1; }
    Formula operator*(const Formula& other) const;
    bool operator==(const Formula&) const = default;

private:
    void add(const Product& product, double factor);

    std::map<Product, double> terms_;
};

/// get_global_id(axis), by its parts.
Formula global_id(int axis);

}  // namespace wavelens
