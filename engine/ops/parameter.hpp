#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/base/geometry.hpp"
#include "engine/image/length.hpp"

namespace wavelens {

/// A line drawn with a round brush; one point makes a dot. As text: "paint RADIUS X Y X Y...; erase RADIUS X Y...".
struct Stroke {
    bool erases = false;
    double radius = 0;
    std::vector<Point> points;

    bool operator==(const Stroke&) const = default;
};

using Strokes = std::vector<Stroke>;

/// Each type names the alternative of Value that holds it.
enum class ParameterType {
    Number,   ///< double
    Integer,  ///< double
    Length,   ///< Length
    Flag,     ///< bool
    Choice,   ///< std::string
    Text,     ///< std::string
    Operand,  ///< std::string: a picture's file, an attachment, or a reference: see reference.hpp
    Strokes,  ///< Strokes
};

using Value = std::variant<double, Length, bool, std::string, Strokes>;

struct Parameter {
    /// Lower case with hyphens.
    std::string name;
    ParameterType type = ParameterType::Number;
    /// A sentence.
    std::string help;
    /// Spelt as on the command line. A parameter with none is either `required` or may be left without a value.
    std::optional<std::string> default_text;
    bool required = false;
    /// What a form starts the parameter at, where it has no default.
    std::string suggestion;
    /// What its field says while it is empty.
    std::string placeholder;
    /// "cycles/px", "°". A Length carries its own.
    std::string unit;
    /// Inclusive. For a Length they bound the amount in pixels.
    double minimum = -std::numeric_limits<double>::infinity();
    double maximum = std::numeric_limits<double>::infinity();
    /// For a Length: it runs through a stack, so the picture's pixels say nothing of it.
    bool in_depth = false;
    /// Whether a slider should move in ratios, not in equal steps.
    bool logarithmic = false;
    std::vector<std::string> choices;
    /// Where set, the parameter counts only while the choice called `depends_on` is one of `depends_on_values`.
    std::string depends_on;
    std::vector<std::string> depends_on_values;
    /// Parameters that say the same in another way, and that a form clears when this one is set.
    std::vector<std::string> replaces;
    /// For a Text: it is paths with ";" between them, which recipes store relative to themselves.
    bool lists_files = false;
    /// Whether a value answers what one picture showed, so that a batch leaves it out.
    bool per_picture = false;
    /// As Operation::batch_note, where the parameter is set.
    std::string batch_note;
    /// Saved steps leave out their defaults. By a file's version, the default of older files, where it differs.
    std::map<int, std::string> defaults_before;

    /// Both throw UsageError, naming the parameter and what it accepts.
    Value parse(std::string_view text) const;
    void check(const Value& value) const;

    /// "a number from 0 to 1", "remove or keep".
    std::string accepted() const;
};

/// "number", "length" and so on.
const char* name_of(ParameterType type);

/// Text that Parameter::parse() turns back into `value`.
std::string to_text(const Value& value);

}  // namespace wavelens
