#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/lab/difference.hpp"
#include "engine/pipeline/session.hpp"
#include "engine/usercode/reading/diagnosis.hpp"

// Ways to try the code of a recipe's step, by its index. The results are host values.
namespace wavelens {

struct Trial {
    bool succeeded = false;
    CodeReport report;
};

/// Runs the recipe up to and including the step, which leaves the result in the cache. Throws only for an earlier step.
Trial try_code(Session& session, const Document& document, int index);

struct Version {
    std::string label;
    Step step;
};

struct VersionResult {
    std::string label;
    /// Empty if it ran.
    std::string failure;
    /// The best of several launches.
    double device_ms = 0;
    std::size_t bytes_moved = 0;
    /// From the first version that ran; without its map.
    Difference difference;
};

/// Runs each version in the step's place.
std::vector<VersionResult> compare_versions(Session& session, const Document& document, int index,
                                            const std::vector<Version>& versions);

/// The step with each of `numbers` for one of its values, labelled "TILE = 8".
std::vector<Version> versions_over(const Step& step, const std::string& value, const std::vector<double>& numbers);

/// For a step whose passes transform the rows twice, and so make a 2-D transform: ours in its place. Throws CodeError.
std::optional<Version> own_transform_for(const Step& step);

/// Between the step's result and that version's.
Difference compare_with_version(Session& session, const Document& document, int index, const Version& other);

bool oclgrind_installed();

/// Oclgrind runs the top-left corner of this size: odd, so that it ends inside a tile. Of a square it runs a square.
constexpr Size kSimulatedSize{45, 37};

struct MemoryCheck {
    enum class Verdict { Clean, Faulty, NotRun };

    Verdict verdict = Verdict::NotRun;
    /// Of the crop.
    Size size;
    /// Invalid accesses, races and divergent barriers, then whatever stopped the code. The raw log is Oclgrind's.
    CodeReport report;
};

/// Runs the code on a crop under Oclgrind. Throws StepError if it is not installed.
MemoryCheck check_memory_and_races(Session& session, const Document& document, int index);

/// Between the device's result on that crop and Oclgrind's.
Difference compare_with_oclgrind(Session& session, const Document& document, int index);

}  // namespace wavelens
