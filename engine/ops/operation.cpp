#include "engine/ops/operation.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "engine/base/error.hpp"
#include "engine/base/text.hpp"

namespace wavelens {
namespace {

template <typename Declared>
std::vector<std::string> names_of(const std::vector<Declared>& declared) {
    std::vector<std::string> names(declared.size());
    std::ranges::transform(declared, names.begin(), &Declared::name);
    return names;
}

}  // namespace

const char* title_of(Family family) {
    constexpr std::array kTitles = {"Restore", "Frequency masks", "Fourier",  "Threshold",
                                    "Logic",   "Shape",           "Geometry", "Your own code"};
    return kTitles.at(static_cast<std::size_t>(family));
}

const Parameter& Operation::parameter(std::string_view parameter_name) const {
    const auto found = std::ranges::find(parameters, lower_case(parameter_name), &Parameter::name);
    if (found != parameters.end()) return *found;
    throw UsageError("{} has no parameter \"{}\": it takes {}", name, parameter_name,
                     parameters.empty() ? "none" : join(names_of(parameters), ", "));
}

Footprint footprint_of(const Operation& operation) {
    if (operation.footprint) return *operation.footprint;
    // The extended picture, its spectrum, the rows on their way back and the result; and the gain.
    if (operation.family == Family::Mask) return {.planes_per_channel = 4, .planes = 0.5, .paged_per_channel = 1};
    if (operation.family == Family::Logic || operation.family == Family::Shape) {
        return {.result = Footprint::Result::LikeInput};
    }
    return {.planes_per_channel = 1};
}

const std::vector<Operation>& all_operations() {
    static const std::vector<Operation> operations = [] {
        std::vector<Operation> all = Registered<Operation>::all();
        std::ranges::sort(all, {}, [](const Operation& entry) { return std::tie(entry.family, entry.name); });
        return all;
    }();
    return operations;
}

const Operation& find_operation(std::string_view name) {
    const std::string wanted = lower_case(name);
    const auto found = std::ranges::find(all_operations(), wanted, &Operation::name);
    if (found != all_operations().end()) return *found;
    const std::optional<std::string> near = closest_word(wanted, names_of(all_operations()));
    throw UsageError("there is no step \"{}\". {}", name,
                     near ? fmt::format("Did you mean {}?", *near) : "wavelens-cli ops lists the steps");
}

}  // namespace wavelens
