// Runs wavelens-cli itself, since this program links no codecs.
#include "tests/bench/benchmark.hpp"
#include "tests/bench/child_process.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scans.hpp"

namespace wavelens {
namespace {

/// A4 at 300 dpi.
constexpr Size kScanSize{2480, 3508};

/// `wavelens-cli run` with these words. Returns its peak of resident memory in megabytes.
double run_pages(std::vector<std::string> words) {
    words.insert(words.begin(), {"run", "--overwrite"});
    return static_cast<double>(run_cli(std::move(words)).peak_resident_bytes) / 1e6;
}

/// A folder of `count` links to one scan, as a PNG.
std::string folder_of_scans(const TemporaryFolder& folder, int count) {
    if (!std::filesystem::exists(folder / "scan.png")) {
        const Image scan = scanned_text(kScanSize, 1);
        put_file(folder / "scan.pgm", fmt::format("P5 {} {} 255\n", kScanSize.width, kScanSize.height) +
                                          std::string(scan.row<char>(0), scan.bytes().size()));
        run_pages({folder / "scan.pgm", "-o", folder / "scan.png"});
    }
    const std::filesystem::path scans = folder / std::to_string(count);
    std::filesystem::create_directory(scans);
    for (int number = 0; number < count; ++number)
        std::filesystem::create_symlink(folder / "scan.png", scans / fmt::format("{}.png", number));
    return scans;
}

void run_batch_overlap(Session& /*session*/) {
    const TemporaryFolder folder;
    const std::string scans = folder_of_scans(folder, 12);
    for (const auto& [title, step, output] : {std::tuple("PNG to one G4 TIFF", "threshold:method=sauvola", "book.tif"),
                                              std::tuple("PNG to PNG", "lowpass:period=4", "pages/")}) {
        const auto place = [&, name = output](const char* side) { return folder / fmt::format("{}-{}", side, name); };
        const std::vector<std::string> common = {scans, "-s", step, "-o"};
        const auto with = [&](const std::vector<std::string>& more) {
            std::vector<std::string> words = common;
            words.insert(words.end(), more.begin(), more.end());
            return [words] { run_pages(words); };
        };
        race(fmt::format("12 generated A4 pages at 300 dpi, {}, {}", step, title),
             {{"overlapped", with({place("a")})}, {"--overlap 0", with({place("b"), "--overlap", "0"})}});
        const auto last = [&](const char* side) {
            return is_directory(place(side)) ? place(side) / "11.png" : place(side);
        };
        if (file_content(last("a")) != file_content(last("b"))) throw Error("the results differ");
    }
}

void run_batch_memory(Session& /*session*/) {
    const TemporaryFolder folder;
    const std::string step = "threshold:method=sauvola";
    fmt::print("\nPeak resident memory for generated A4 pages at 300 dpi, {}\n", step);
    // Compiling would count towards the first peak.
    run_pages({folder_of_scans(folder, 1), "-s", step, "-o", folder / "book.tif"});
    for (const int count : {20, 240}) {
        const double binding = run_pages({folder_of_scans(folder, count), "-s", step, "-o", folder / "book.tif"});
        const double splitting =
            run_pages({folder / "book.tif", "-s", "not", "--split-pages", "-o", folder / "pages/"});
        fmt::print("  {:>4} pages: {:>6.0f} MB from PNG files to a book, {:>6.0f} MB from the book to files\n", count,
                   binding, splitting);
    }
}

const Registered<Benchmark> kBatchOverlap([] {
    return Benchmark{"batch-overlap", "A folder of pages, with and without overlapped decoding and encoding",
                     run_batch_overlap};
});
const Registered<Benchmark> kBatchMemory([] {
    return Benchmark{"batch-memory", "The peak memory of a short and of a long batch", run_batch_memory};
});

}  // namespace
}  // namespace wavelens
