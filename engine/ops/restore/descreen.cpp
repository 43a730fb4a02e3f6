#include "engine/ops/restore/descreen.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/ops/fourier/filtering.hpp"
#include "engine/ops/patterns/carriers.hpp"
#include "engine/ops/patterns/find_patterns.hpp"
#include "engine/ops/patterns/frequency.hpp"
#include "engine/ops/patterns/waves.hpp"
#include "engine/ops/restore/screen_removal.hpp"
#include "kernels/common/shared_structs.h"

namespace wavelens {
namespace {

constexpr float kProtectionFeather = 4;

std::vector<Point> frequencies_in(const Step& step, std::string_view parameter) {
    return step.is_set(parameter) ? parse_frequencies(step.text(parameter)) : std::vector<Point>{};
}

std::vector<StrokeSegment> protected_segments(const Step& step) {
    std::vector<StrokeSegment> segments;
    if (!step.is_set("protect")) return segments;
    for (const Stroke& stroke : step.strokes("protect")) {
        for (std::size_t i = 0; i < stroke.points.size(); ++i) {
            const Point from = stroke.points[i == 0 ? 0 : i - 1];
            const Point to = stroke.points[i];
            segments.push_back({static_cast<float>(from.x), static_cast<float>(from.y), static_cast<float>(to.x),
                                static_cast<float>(to.y), static_cast<float>(stroke.radius), stroke.erases});
        }
    }
    return segments;
}

DescreenFinding choose_patterns(StepContext& context, const DeviceImage& image) {
    DescreenFinding finding{find_patterns(context, image, frequencies_in(context.step, "add")), {}};
    for (const Pattern& pattern : finding.found.patterns) finding.removed.push_back(pattern.removable());
    for (const Point kept : frequencies_in(context.step, "keep")) {
        if (const auto index = finding.found.pattern_at(kept)) {
            finding.removed[*index] = false;
        } else {
            context.note(fmt::format("There is no pattern to keep at {}", frequencies_text({kept})));
        }
    }
    return finding;
}

void note_patterns(StepContext& context, const DescreenFinding& finding) {
    const std::vector<Pattern>& patterns = finding.found.patterns;
    if (std::ranges::none_of(patterns, &Pattern::removable)) context.note("No pattern found");
    for (std::size_t i = 0; i < patterns.size(); ++i) {
        if (!patterns[i].removable()) continue;
        context.note(fmt::format("{}: {}", finding.removed[i] ? "Removed" : "Kept", patterns[i].name));
    }
}

/// Waves that drive much of the picture into both limits no longer lie over it. Like a halftone's dots they carry
/// it, and are removed in the same way. `waves` has the strongest first.
std::optional<Pattern> as_screen(const std::vector<Peak>& waves, const Tone& tone) {
    Pattern screen{.kind = PatternKind::Screen};
    for (const Peak& peak : waves) {
        screen.rms = std::hypot(screen.rms, peak.amplitude / std::sqrt(2));
        if (peak.amplitude > waves.front().amplitude / 2 && screen.fundamentals.size() < 8)
            screen.fundamentals.push_back(peak.frequency);
    }
    if (tone.clipped < 0.25 || screen.rms < 0.7 * tone.deviation) return std::nullopt;
    if (screen.fundamentals.size() % 2 == 1) screen.fundamentals.push_back(screen.fundamentals.front());
    return screen;
}

Planes remove_patterns(StepContext& context, const DeviceImage& image, const DescreenFinding& finding,
                       double eagerness) {
    const PatternSet& found = finding.found;
    std::vector<Point> spared;
    for (const Peak& peak : found.peaks) {
        if (peak.pattern && found.patterns[*peak.pattern].removable() && !finding.removed[*peak.pattern]) {
            spared.push_back(peak.frequency);
        }
    }
    Tone tone = tone_of(context, image);
    std::optional<Planes> planes;
    const auto try_as_screen = [&](const Pattern& screen) {
        const Planes finite = planes ? *planes : finite_planes(context, image).planes;
        const auto restored = remove_screen(context.device, context.fft, finite, tone, screen, spared, eagerness);
        if (restored) planes = restored;
        return restored.has_value();
    };

    std::vector<Peak> waves;
    for (int i = 0; i < std::ssize(found.patterns); ++i) {
        if (!finding.removed[i] || (!found.patterns[i].overlaid && try_as_screen(found.patterns[i]))) continue;
        std::ranges::copy(found.peaks_of(i), std::back_inserter(waves));
    }
    if (waves.empty()) return *planes;
    std::ranges::sort(waves, std::greater{}, &Peak::amplitude);
    if (const auto screen = as_screen(waves, tone); screen && try_as_screen(*screen)) {
        // Their slow beats lie among the picture's own frequencies, and are still there.
        std::erase_if(waves, [&](const Peak& peak) {
            return peak.period_px() * frequency::length(screen->fundamentals[0]) < 1.3;
        });
        if (waves.empty()) return *planes;
        tone.clip = kNoClipping;
    }
    return subtract_waves(context.device, planes.value_or(image.planes), tone, std::move(waves), eagerness);
}

Frame run_descreen(StepContext& context, const Frame& input) {
    Device& device = context.device;
    const DeviceImage image = as_image(device, input);
    const DescreenFinding finding = choose_patterns(context, image);
    note_patterns(context, finding);
    context.report.finding = finding;
    const double strength = context.step.number("strength");
    if (strength == 0 || std::ranges::count(finding.removed, true) == 0) return input;

    // Painting and weakening change only the blend, so they follow the mouse.
    const auto remove = [&] { return remove_patterns(context, image, finding, std::max(strength, 1.0)); };
    const bool protects = !protected_segments(context.step).empty();
    Planes planes = strength <= 1 ? context.cached(descreen_choice(context.step), remove)
                    : protects
                        ? context.cached(fmt::format("{} at {}", descreen_choice(context.step), strength), remove)
                        : remove();
    if (strength < 1 || protects) planes = blend_descreened(device, context.step, planes, image.planes);
    restore_non_finite(context, image, planes);
    return image.with(planes);
}

void check_descreen(const Step& step) {
    for (const char* parameter : {"keep", "add"}) frequencies_in(step, parameter);
}

Operation declare_descreen() {
    return {
        .name = "descreen",
        .title = "Remove pattern",
        .family = Family::Restore,
        .help =
            "Finds print screens, paper texture and interference, and removes each only where it is. An image "
            "with no pattern is left as it is.",
        .parameters = {{.name = "strength",
                        .help = "Below 1, part of the pattern stays. Above 1, more goes, and some detail with it.",
                        .default_text = "1",
                        .minimum = 0,
                        .maximum = 2},
                       {.name = "keep",
                        .type = ParameterType::Text,
                        .help = "Patterns to leave, each named by one of its peaks in cycles per pixel: FX FY; FX FY."},
                       {.name = "add",
                        .type = ParameterType::Text,
                        .help = "Missed peaks to remove too, in cycles per pixel: FX FY; FX FY."},
                       {.name = "protect",
                        .type = ParameterType::Strokes,
                        .help = "Painted areas of the picture to leave unchanged.",
                        .unit = "px"}},
        .run = run_descreen,
        .check = check_descreen,
        .footprint = Footprint{.planes_per_channel = 4, .planes = 1, .paged_per_channel = 1.1}};
}

const Registered<Operation> kDescreen(declare_descreen);

}  // namespace

Planes fully_descreened(StepContext& context, const DeviceImage& image) {
    return context.cached(descreen_choice(context.step), [&] {
        const DescreenFinding finding = choose_patterns(context, image);
        return std::ranges::count(finding.removed, true) == 0 ? image.planes
                                                              : remove_patterns(context, image, finding, 1);
    });
}

std::string descreen_choice(const Step& step) {
    return fmt::format("descreen keep {} add {}", frequencies_text(frequencies_in(step, "keep")),
                       frequencies_text(frequencies_in(step, "add")));
}

Planes blend_descreened(Device& device, const Step& step, const Planes& restored, const Planes& image, double cell) {
    const std::vector<StrokeSegment> segments = protected_segments(step);
    Planes blended = copy_of(device, restored);
    const Buffer strokes = segments.empty() ? Buffer{} : device.upload(segments);
    for (const Band& band : bands_of(device, blended)) {
        const Planes part = band.read(blended);
        device.launch({"restore/blend.cl", "keep_unprotected"}, cover_runs(device, part.size), 3 * part.bytes(),
                      {part, band.read(image), part.size.width, part.size.height, band.top, part.count,
                       static_cast<float>(std::min(step.number("strength"), 1.0)), strokes,
                       static_cast<int>(segments.size()), static_cast<float>(kProtectionFeather / cell)});
        band.store(blended, part);
    }
    return blended;
}

std::vector<Point> parse_frequencies(std::string_view text) {
    std::vector<Point> frequencies;
    for (const std::string_view entry : split(text, ';')) {
        std::vector<std::string_view> words = split(trim(entry), ' ');
        std::erase(words, "");
        if (words.empty()) continue;
        const auto x = parse_number(words.front());
        const auto y = parse_number(words.back());
        if (words.size() != 2 || !x || !y || std::max(std::abs(*x), std::abs(*y)) > 0.5 || (*x == 0 && *y == 0)) {
            throw UsageError(
                "\"{}\" is not a frequency: write FX FY, each from -0.5 to 0.5 and not both 0, with ; between "
                "frequencies",
                trim(entry));
        }
        frequencies.push_back({*x, *y});
    }
    return frequencies;
}

std::string frequencies_text(const std::vector<Point>& frequencies) {
    std::vector<std::string> entries(frequencies.size());
    std::ranges::transform(frequencies, entries.begin(),
                           [](Point f) { return fmt::format("{:.6g} {:.6g}", f.x, f.y); });
    return join(entries, "; ");
}

}  // namespace wavelens
