#include "engine/batch/output_check.hpp"

#include <algorithm>

#include "engine/base/remedy.hpp"
#include "engine/batch/one_size_folder.hpp"
#include "engine/formats/file_access.hpp"
#include "engine/formats/pdf/binding.hpp"
#include "engine/formats/replacing.hpp"

namespace wavelens {
namespace {

bool may_divide(const InputPage& input, const BatchOptions& options) {
    return options.recipe.divides() || input.project_divides;
}

bool needs_spool(const BatchRun& run, const BatchOutput& output) {
    const PlannedPage& first = run.plan[output.first];
    if (!names_book(first.output) || first.file_per_part) return false;
    const auto pages = std::span(run.plan).subspan(output.first, output.last - output.first);
    if (std::ranges::any_of(pages, [&](const PlannedPage& page) { return may_divide(page.input, run.options); }))
        return true;
    if (pages.size() == 1) return is_copied(first, run.options);
    const bool keeps = run.options.keeps_pages && !overshoots(run.options.recipe);
    return names_pdf(first.output) || run.options.write.same_page_size || (keeps && output.axes.empty());
}

/// A divided page is done once the file of its last part is there, since they are written in order.
bool has_all_parts(const PlannedPage& planned) {
    for (int part = 1; part <= kMostParts; ++part) {
        if (planned.input.part != 0 && planned.input.part != part) continue;
        std::error_code missing;
        if (std::filesystem::file_size(planned.output_for(part), missing) == 0 || missing) return false;
        check_is_result(planned.output_for(part));
    }
    return true;
}

/// Throws FileExists where the name is taken, and FileError where the page cannot be written or skipped.
void check_name(const PlannedPage& planned, BatchOutput& output, const BatchOptions& options) {
    const bool in_place = replaces_input(planned);
    output.is_no_input = !in_place;
    if (in_place && !options.write.overwrite) {
        throw FileError("{}: the file already exists, and is the input. {}", planned.output.string(),
                        advice(Remedy::Overwrite));
    }
    if (planned.file_per_part && options.skip_existing && has_all_parts(planned))
        throw FileExists("{}: the files of its parts exist", planned.output.string());
    // An empty file is what a power cut leaves of a new one. It is no result, and holds nothing to lose.
    std::error_code missing;
    output.overwrite =
        options.write.overwrite || (options.skip_existing && std::filesystem::file_size(planned.output, missing) == 0);
    if (options.skip_existing && !output.overwrite && !missing) check_is_result(planned.output);
    check_writable(planned.output, output.overwrite);
    const int most_pages = (output.last - output.first) * (may_divide(planned.input, options) ? kMostParts : 1);
    // bind_pdfs() knows best whether a PDF that it copies loses anything.
    if (output.overwrite && !is_copied(planned, options))
        check_replacing(planned.output,
                        {most_pages, in_place && options.raw, !output.axes.empty(), output.is_no_input});
}

}  // namespace

bool is_copied(const PlannedPage& planned, const BatchOptions& options) {
    const WriteOptions& write = options.write;
    const bool recodes = !write.compression.empty() || write.quality != 0 || write.depth != Depth::Automatic;
    const bool changes = runs_a_step(options.recipe) || options.calibration || options.raw || write.strip;
    return !recodes && !changes && planned.input.problem.empty() && planned.input.part == 0 &&
           names_pdf(planned.output) && holds_pdf(planned.input.path);
}

void check_is_result(const std::filesystem::path& output) {
    try {
        const PictureFile opened(output);
    } catch (const FileError&) {
        throw FileError("{}: the file already exists, but is no finished result. Delete it, or choose another name",
                        output.string());
    }
}

void check_output(BatchRun& run, PageInFlight& page, Axes axes) {
    const PlannedPage& planned = run.plan[page.index];
    BatchOutput& output = run.output_of(page.index);
    output.axes = std::move(axes);
    output.is_spooled = needs_spool(run, output);
    if (output.is_spooled) output.axes = {};
    try {
        check_name(planned, output, run.options);
        if (output.is_spooled && !output.spool) output.spool = std::make_shared<Spool>(planned.output);
        if (run.options.one_size_across_files && !output.is_book()) output.spool = run.folder.spool();
    } catch (const FileError&) {
        note_write_failure(page, run.options);
    }
    const auto pages = std::span(run.plan).subspan(output.first, output.last - output.first);
    output.given_up = std::ranges::any_of(pages, [](const PlannedPage& one) { return !one.input.problem.empty(); });
}

}  // namespace wavelens
