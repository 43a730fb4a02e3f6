#include "engine/pipeline/session.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/ops/fourier/filtering.hpp"

namespace wavelens {
namespace {

std::uint64_t default_cache_bytes(const Device& device) {
    return std::min(device.info().memory_bytes / 3, std::uint64_t{4} << 30);
}

/// 64-bit FNV-1a, continued from `hash`. Not std::hash, which has 32 bits on small boards.
std::uint64_t chained_hash(std::uint64_t hash, std::string_view text) {
    for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001B3;
    return hash;
}

constexpr std::uint64_t kHashStart = 0xCBF29CE484222325;

/// Changes when the file does.
std::string file_identity(const std::filesystem::path& path) {
    std::error_code missing;
    return fmt::format("{} {} {}", path.string(), std::filesystem::file_size(path, missing),
                       std::filesystem::last_write_time(path, missing).time_since_epoch().count());
}

/// "notch", or "notch ×3 + lowpass".
std::string label_of(const std::vector<StepContext>& steps) {
    std::vector<std::string> names;
    for (auto first = steps.begin(); first != steps.end();) {
        const Operation& operation = first->step.operation();
        const auto last = std::find_if(first, steps.end(),
                                       [&](const StepContext& other) { return &other.step.operation() != &operation; });
        names.push_back(last - first == 1 ? operation.name : fmt::format("{} ×{}", operation.name, last - first));
        first = last;
    }
    return join(names, " + ");
}

/// Runs `action`, blaming its failure on a step.
template <typename Action>
auto blaming(int index, const Step& step, const Action& action) {
    try {
        return action();
    } catch (const OutOfDeviceMemory&) {
        throw;
    } catch (const FailedStep&) {
        throw;
    } catch (const Error& error) {
        throw FailedStep(index, step, error.what());
    }
}

int index_in(const Recipe& recipe, const StepContext& context) {
    return static_cast<int>(&context.step - recipe.steps().data());
}

}  // namespace

Session::Session(SessionOptions options, const Monitor& monitor)
    : options_(std::move(options)),
      open_(open_working_device(options_.choice, options_.device, monitor)),
      cache_(device(), options_.cache_bytes.value_or(default_cache_bytes(device()))) {}

Stage Session::evaluate(const Document& document, int step_count) {
    try {
        return evaluate_once(document, step_count);
    } catch (const OutOfDeviceMemory&) {
        cache_.clear();
        device().release_spare_memory();
        device().log(
            {.name = "out of memory", .start_ms = log_clock_ms(), .text = "Emptied the stage cache to try again"});
        return evaluate_once(document, step_count);
    }
}

Picture Session::result(const Document& document) {
    const Stage stage = evaluate(document);
    const Device::StepLabel label(device(), "result");
    return download(device(), stage.frame);
}

Gain Session::gain_of(const Document& document, StepSpan run) {
    const Stage input = evaluate(document, run.first);
    return context_of({.key = stage_keys(document, run.last).back()})
        .cached(fmt::format("gain from {}", run.first), [&] {
            std::vector<StepContext> steps = step_contexts(document, run, input);
            std::vector<StepContext> filters;
            std::ranges::copy_if(steps, std::back_inserter(filters), [](const StepContext& context) {
                return context.step.operation().multiply_gain != nullptr;
            });
            const Size size = size_of(input.frame);
            return filters.empty() ? unit_gain(device(), size) : combined_gain(filters, size);
        });
}

Stage Session::run_afresh(const Document& document, StepSpan span, const Frame& input) {
    // No Source has this id, so what the steps cache under it is found by nothing else.
    constexpr std::uint64_t kScratch = UINT64_MAX;
    try {
        Stage stage = run_steps(document, span, {.frame = input, .key = {.source = kScratch}});
        cache_.forget_source(kScratch);
        return stage;
    } catch (...) {
        cache_.forget_source(kScratch);
        throw;
    }
}

StageContext Session::context_of(const Stage& stage) {
    const auto remember = [this, stage_key = stage.key](const std::string& what, const StageContext::Make& make) {
        StageKey key = stage_key;
        key.what = what;
        std::any value = cache_.find(key);
        if (!value.has_value()) {
            value = make();
            cache_.store(key, value);
        }
        return value;
    };
    return {device(), fft(), remember};
}

std::vector<StageKey> Session::stage_keys(const Document& document, int step_count) const {
    const std::uint64_t source = document.source.id();
    std::vector<StageKey> keys = {{source, 0, chained_hash(kHashStart, std::to_string(source))}};
    for (int index = 0; index < step_count; ++index) {
        const Step& step = document.recipe[index];
        StageKey key = keys.back();
        if (step.enabled) {
            key.position = index + 1;
            key.upstream = chained_hash(key.upstream, fmt::format("\n{} {}", index, to_text(step)));
            if (const auto state = step.operation().outside_state)
                key.upstream = chained_hash(key.upstream, state(step));
            for (const Parameter& parameter : step.operation().parameters) {
                if (parameter.type != ParameterType::Operand || !step.is_set(parameter.name)) continue;
                key.upstream = chained_hash(key.upstream, operand_identity(document, step.text(parameter.name)));
            }
        }
        keys.push_back(key);
    }
    return keys;
}

std::string Session::operand_identity(const Document& document, const std::string& reference) const {
    if (referenced_stage(reference)) return {};  // Upstream, so in the key already.
    const auto attached = document.attachments.find(reference);
    if (attached == document.attachments.end()) return file_identity(reference);
    return std::to_string(stage_keys(*attached->second, attached->second->recipe.size()).back().upstream);
}

Frame Session::find_operand(const Document& document, int step_index, const std::string& reference) {
    if (const std::optional<int> stage = referenced_stage(reference)) {
        if (*stage > step_index) throw StepError("{} must name an earlier step, or @0 for the source", reference);
        return evaluate(document, *stage).frame;
    }
    if (const auto attached = document.attachments.find(reference); attached != document.attachments.end()) {
        try {
            return evaluate(*attached->second).frame;
        } catch (const FailedStep& error) {
            throw StepError("in {}, {}", reference, error.what());
        }
    }
    if (!options_.read_file) throw StepError("{} cannot be read: this program reads no files", reference);
    return context_of({}).cached(file_identity(reference),
                                 [&] { return upload(device(), options_.read_file(reference)); });
}

std::vector<StepContext> Session::step_contexts(const Document& document, StepSpan span, const Stage& input) {
    std::vector<StepContext> contexts;
    for (int index = span.first; index < span.last; ++index) {
        const Step& step = document.recipe[index];
        if (!step.enabled) continue;
        const StepContext& context =
            contexts.emplace_back(context_of(input), step, metadata_of(input.frame).calibration,
                                  [this, &document, index](const std::string& reference) {
                                      return find_operand(document, index, reference);
                                  });
        // Steps that share transforms run as one, so whatever can be blamed on one of them is checked first.
        blaming(index, step, [&] {
            step.check();
            for (const Parameter& parameter : step.operation().parameters) {
                const bool given = step.is_set(parameter.name) && step.applies(parameter);
                if (given && parameter.type == ParameterType::Length) context.pixels(parameter.name);
            }
        });
    }
    return contexts;
}

Stage Session::run_steps(const Document& document, StepSpan span, const Stage& input) {
    std::vector<StepContext> steps = step_contexts(document, span, input);
    const Device::StepLabel label(device(), label_of(steps));
    const Step& first = document.recipe[span.first];

    Stage output{.reports = input.reports};
    output.frame = blaming(span.first, first, [&]() -> Frame {
        if (first.operation().run != nullptr) return first.operation().run(steps.front(), input.frame);
        return apply_filters(steps, as_image(device(), input.frame), options_.interactive);
    });
    for (StepContext& context : steps) {
        if (context.report.notes.empty() && !context.report.finding.has_value()) continue;
        output.reports[index_in(document.recipe, context)] = std::move(context.report);
    }
    return output;
}

Stage Session::evaluate_once(const Document& document, int step_count) {
    const std::vector<StageKey> keys = stage_keys(document, step_count);

    // Only the ends of filter runs are places to start from: a result must not depend on what happened to be cached.
    std::vector<StepSpan> spans;
    for (int index = 0; index < step_count; ++index) {
        if (!document.recipe[index].enabled) continue;
        spans.push_back({index, std::min(filter_run_around(document.recipe, index).last, step_count)});
        index = spans.back().last - 1;
    }
    std::size_t done = spans.size();
    std::any cached;
    while (!(cached = cache_.find(keys[done == 0 ? 0 : spans[done - 1].last])).has_value() && done > 0) --done;

    Stage stage;
    if (cached.has_value()) {
        stage = std::any_cast<Stage>(std::move(cached));
        cached.reset();
    } else {
        const Device::StepLabel label(device(), "source");
        stage = {upload(device(), document.source.picture()), keys.front()};
        cache_.store(stage.key, stage);
    }
    for (; done < spans.size(); ++done) {
        stage = run_steps(document, spans[done], stage);
        stage.key = keys[spans[done].last];
        cache_.store(stage.key, stage);
    }
    return stage;
}

}  // namespace wavelens
