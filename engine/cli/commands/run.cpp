#include <algorithm>

#include "engine/cli/conversions.hpp"
#include "engine/cli/output.hpp"
#include "engine/cli/workbench.hpp"
#include "engine/io/file_access.hpp"
#include "engine/pipeline/direct_filter.hpp"

namespace wavelens {
namespace {

Picture result_of(Workbench& bench, const std::filesystem::path& input) {
    const Document document = bench.open(input);
    if (std::ranges::none_of(document.recipe.steps(), &Step::enabled)) return document.source.picture();
    Session& session = bench.session();
    if (std::optional<Image> image = filter_directly(session, document)) return std::move(*image);
    const Stage stage = bench.evaluate(input, document);
    session.forget(document.source);
    const Device::StepLabel label(session.device(), "result");
    try {
        return download(session.device(), stage.frame);
    } catch (const Error& error) {
        throw StepError("{}: {}", input.string(), error.what());
    }
}

void make_folder(const std::filesystem::path& folder) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) throw FileError("{}: the folder cannot be made: {}", folder.string(), error.message());
}

void protect_other_pages(Workbench& bench, const Conversion& conversion) {
    std::error_code missing;
    if (!std::filesystem::equivalent(conversion.input, conversion.output, missing)) return;
    if (const int pages = bench.read(conversion.input).page_count; pages > 1) {
        throw FileError("{}: one page would replace all {}. Choose another name", conversion.output.string(), pages);
    }
}

/// Returns whether it worked. What would fail for every input, such as a missing device, is thrown.
bool convert(Workbench& bench, const Conversion& conversion, const WriteOptions& options) {
    try {
        check_writable(conversion.output, options.overwrite);
        protect_other_pages(bench, conversion);
        const Picture result = result_of(bench, conversion.input);
        print_notes(conversion.output, write_picture(conversion.output, result, options));
        return true;
    } catch (const FileError& error) {
        print_error(error);
    } catch (const StepError& error) {
        print_error(error);
    } catch (const OutOfDeviceMemory& error) {
        print_error(Error("{}: {}", conversion.input.string(), error.what()));
    }
    return false;
}

ExitStatus run_conversions(const Arguments& arguments) {
    const std::filesystem::path out = arguments.text("--output");
    WriteOptions options{.compression = arguments.text("--compression"), .overwrite = arguments.has("--overwrite")};
    options.quality = arguments.integer("--quality", 1, 100).value_or(options.quality);
    Workbench bench(arguments);
    const std::vector<Conversion> conversions =
        plan_conversions(arguments.all("IN"), out, arguments.text("--format"), arguments.has("--raw"));
    for (const Conversion& conversion : conversions) check_write_options(conversion.output, options);
    if (names_folder(out)) make_folder(out);

    int failures = 0;
    for (const Conversion& conversion : conversions) failures += convert(bench, conversion, options) ? 0 : 1;
    if (failures > 0 && conversions.size() > 1) throw Error("{} of {} files failed", failures, conversions.size());
    return failures == 0 ? ExitStatus::Done : ExitStatus::Failed;
}

Command declare_run() {
    const std::vector<Option> own = {
        {.name = "IN", .help = "Images, projects or folders of images", .required = true, .repeats = true},
        {.name = "--output",
         .value_name = "OUT",
         .help = "A file, whose suffix gives the format; or a folder, ending in /",
         .short_name = "-o",
         .required = true},
        {"--format", "SUFFIX", "The format of files in an output folder, such as tif. By default each input's own"},
        {"--compression", "NAME",
         "TIFF: none, deflate, lzw, zstd, packbits, g4. PNG: deflate, best, none. WebP: lossless, lossy"},
        {"--quality", "N", "From 1 to 100, for lossy compression. By default 95"},
        {.name = "--overwrite", .help = "Replace files that exist"}};
    return {"run",
            "Apply steps to images; with no step, convert them",
            {own, recipe_options(), reading_options(), device_options()},
            run_conversions};
}

const Registered<Command> kRun(declare_run);

}  // namespace
}  // namespace wavelens
