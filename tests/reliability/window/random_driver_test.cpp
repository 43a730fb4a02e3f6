#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QDesktopServices>
#include <QPixmapCache>
#include <QSettings>
#include <QStandardPaths>
#include <QTabWidget>
#include <QTextBrowser>
#include <QThreadPool>
#include <fstream>

#include <malloc.h>
#include <unistd.h>

#include "engine/algorithms/removal/network.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/work.hpp"
#include "tests/cli/cli_test.hpp"
#include "tests/gui/harness.hpp"
#include "tests/reliability/failing_opencl/faults.hpp"
#include "tests/reliability/window/random_user.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

/// Two devices to switch between, on any machine. PoCL reads this as it starts.
const int kTwoDevices = setenv("POCL_DEVICES", "pthread pthread", 0);

constexpr int kRounds = 10;
constexpr unsigned kLongestActionSeconds = 600;

int number_from(const char* variable, int otherwise) {
    return qEnvironmentVariableIsSet(variable) ? qEnvironmentVariableIntValue(variable) : otherwise;
}

/// What the process holds with every tab closed.
struct Holdings {
    /// Beyond what a fresh device holds.
    std::int64_t device_bytes = 0;
    qsizetype widgets = 0;
    std::ptrdiff_t descriptors = 0;
    std::size_t heap_bytes = 0;
    std::size_t resident_bytes = 0;
};

/// A print screen over soft shapes.
Image printed_picture(Size size, PixelFormat format, double full_scale) {
    Image image(size, format);
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            for (int channel = 0; channel < format.channels + int(format.alpha); ++channel) {
                const double shapes = wave(x, y, {0.02, 0}, channel) * wave(x, y, {0, 0.03});
                const double screen = wave(x, y, {0.15, 0.15}) + wave(x, y, {0.15, -0.15});
                image.set_sample(x, y, channel, float(full_scale * (0.5 + 0.3 * shapes + 0.08 * screen)));
            }
        }
    }
    return image;
}

/// Sets a variable while it lives.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const QByteArray& value) : name_(name), former_(qgetenv(name)) {
        qputenv(name, value);
    }
    ~ScopedVariable() { former_.isNull() ? qunsetenv(name_) : qputenv(name_, former_); }
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;

private:
    const char* name_;
    QByteArray former_;
};

class RandomDriver : public Cli {
protected:
    RandomDriver() {
        std::filesystem::current_path(folder.path());
        for (const char* scheme : kSchemes) QDesktopServices::setUrlHandler(scheme, &link_sink_, "setSource");
        Image page = printed_picture({320, 240}, {}, 255);
        page.metadata.calibration.dpi = {300, 300};
        put("page.tif", page);
        put("photo a #1 é%.png", printed_picture({131, 97}, {.channels = 3}, 255));
        put("deep.png", printed_picture({64, 80}, {.type = SampleType::U16, .channels = 3, .alpha = true}, 65535));
        put("float.tif", printed_picture({96, 96}, {.type = SampleType::F32}, 1));
        put("tiny.pgm", noise_image({3, 2}, {}, 1));
        put_file(folder / "bitmap.pbm", "P4 40 30\n" + std::string(150, '\x3C'));
        put_file(folder / "cut off.png", file_content(folder / "deep.png").substr(0, 300));
        window.emplace();
        window->window()->resize(1366, 768);
        window->window()->show();
        window->engine().warm_up();
    }

    ~RandomDriver() override {
        alarm(0);
        for (DocumentModel* document : window->documents()) document->undo_stack().setClean();
        window.reset();
        QSettings().clear();
        QThreadPool::globalInstance()->waitForDone();
        for (const char* scheme : kSchemes) QDesktopServices::unsetUrlHandler(scheme);
        std::filesystem::current_path(former_folder_);
    }

    template <typename Work>
    auto ask_the_engine(const Work& work) {
        using Result = std::invoke_result_t<Work, Session&>;
        std::optional<Outcome<Result>> reached;
        QObject context;
        window->engine().submit(&context, "test", Succession::Wait, work,
                                [&](Outcome<Result> outcome) { reached = std::move(outcome); });
        if (!wait_until([&] { return reached.has_value(); })) throw Error("the engine never answered");
        return std::get<Result>(*reached);
    }

    /// The tab with the longest recipe, less the steps that fail. Returns its length. A book has its own export and
    /// tests.
    int expect_the_command_lines_picture(RandomUser& user) {
        user.wait_for_rest();
        const auto length = [](const DocumentModel* one) { return one->book() ? -1 : one->recipe().size(); };
        if (std::ranges::all_of(window->documents(), [&](auto* one) { return length(one) < 0; })) {
            user.clear_the_desk();
            window->open_file(folder / "page.tif");
        }
        user.wait_for_rest();
        DocumentModel& document = *std::ranges::max(window->documents(), {}, length);
        window->window()->findChild<QTabWidget*>("documents")->setCurrentWidget(window->view_of(document));
        // The user may have cancelled its work.
        document.recompute();
        for (user.wait_for_rest(); document.outcome().failed_step; user.wait_for_rest()) {
            document.remove_step(*document.outcome().failed_step);
        }
        EXPECT_EQ(document.outcome().failure, "");

        const TemporaryFolder elsewhere;
        write_work(elsewhere / "final.wavelens", work_of(document));
        const bool complex = ask_the_engine([work = document.document()](Session& session) {
            const Picture result = session.result(work);
            return std::holds_alternative<Image>(result) && std::get<Image>(result).format().complex;
        });
        const std::string name = complex ? "final.npy" : "final.tif";
        user.export_result(name);
        EXPECT_TRUE(has("saved/" + name)) << window->messages().join('\n').toStdString();
        const CliRun run = cli(fmt::format("run '{}' -o '{}' --trust-code --trust-files --fft {}",
                                           (elsewhere / "final.wavelens").string(), (elsewhere / name).string(),
                                           name_of(window->engine().status().fft)));
        SCOPED_TRACE(file_content(elsewhere / "final.wavelens"));
        EXPECT_EQ(run.status, 0) << run.err;
        expect_same(picture("saved/" + name), picture(elsewhere / name));
        std::filesystem::remove(folder / "saved" / name);
        return document.recipe().size();
    }

    static void expect_same(const Picture& exported, const Picture& expected) {
        ASSERT_EQ(describe(exported), describe(expected));
        ASSERT_EQ(size_of(exported), size_of(expected));
        if (const auto* image = std::get_if<Image>(&exported)) {
            EXPECT_EQ(largest_difference(*image, std::get<Image>(expected)), 0);
        } else {
            EXPECT_TRUE(std::ranges::equal(std::get<Bitmap>(exported).words(), std::get<Bitmap>(expected).words()));
        }
    }

    Holdings holdings(RandomUser& user) {
        user.clear_the_desk();
        // A device keeps the network's weights once it has refined a print, which the user may or may not have done.
        const auto bytes_with_weights = [](Session& session) {
            Device& device = session.device();
            const Planes grey{device.upload(std::vector<float>(64, 0.5F)), {8, 8}, 1};
            run_network(device, grey, grey, 4, {});
            return static_cast<std::int64_t>(device.bytes_in_use());
        };
        const std::int64_t used = ask_the_engine(bytes_with_weights);
        // A device opened afresh, because how many programs it has built is a matter of chance. A switch is not enough:
        // PoCL keeps its compiler's state, 115 MB for each device, until a moment when there is no context at all.
        window->engine().switch_device({.device = 0, .fft = FftBackend::Fused});
        user.wait_for_rest();
        lose_opencl_device();
        Holdings now{.device_bytes = used - ask_the_engine(bytes_with_weights)};
        user.clear_the_desk();
        // These are bounded, at about 10 MB each, but when they are full is a matter of chance too.
        for (QAction* action : window->window()->findChildren<QAction*>()) {
            if (action->toolTip().startsWith("Empty the log")) action->trigger();
        }
        QPixmapCache::clear();
        QApplication::clipboard()->clear();
        malloc_trim(0);
        now.widgets = QApplication::allWidgets().size();
        now.descriptors = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
        now.heap_bytes = mallinfo2().uordblks + mallinfo2().hblkhd;
        std::size_t pages = 0;
        std::size_t pages_of_files = 0;
        std::ifstream("/proc/self/statm") >> pages >> pages >> pages_of_files;
        now.resident_bytes = (pages - pages_of_files) * getpagesize();
        return now;
    }

    std::optional<MainWindow> window;

private:
    static constexpr std::array kSchemes = {"file", "http", "https"};

    // Whatever the user saves or opens stays in the test's folder. The kernel cache stays where it is.
    std::filesystem::path former_folder_ = std::filesystem::current_path();
    ScopedVariable caches_{"XDG_CACHE_HOME",
                           QFile::encodeName(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation))};
    ScopedVariable home_{"HOME", folder.path().c_str()};
    QTextBrowser link_sink_;
};

TEST_F(RandomDriver, NeitherCrashesNorHangsNorGrowsAndAgreesWithTheCommandLine) {
    const int actions = number_from("WAVELENS_DRIVER_ACTIONS", 200);
    const int seed = number_from("WAVELENS_DRIVER_SEED", 1);
    const bool is_long = actions >= 2000;
    const int rounds = is_long ? kRounds : 2;
    RandomUser user(*window, {.seed = unsigned(seed),
                              .folder = folder.path(),
                              .uses_clfft = is_long,
                              .prints_actions = qEnvironmentVariableIsSet("WAVELENS_DRIVER_TRACE")});
    fmt::print("Seed {} on {}\nactions  steps compared  device KB  widgets  files  heap MB  resident MB\n", seed,
               QApplication::platformName().toStdString());
    std::vector<Holdings> history;
    for (int round = 1, done = 0; round <= rounds; ++round) {
        for (; done < actions * round / rounds; ++done) {
            // Kills a process whose GUI thread is stuck.
            alarm(kLongestActionSeconds);
            user.act();
            ASSERT_EQ(misplaced_panels(*window), std::vector<std::string>()) << "after action " << done;
        }
        const int steps = expect_the_command_lines_picture(user);
        const Holdings& now = history.emplace_back(holdings(user));
        fmt::print("{:7} {:15} {:10} {:8} {:6} {:8} {:12}\n", done, steps, now.device_bytes >> 10, now.widgets,
                   now.descriptors, now.heap_bytes >> 20, now.resident_bytes >> 20);
        std::fflush(stdout);
    }
    for (const auto& [kind, count] : user.tally()) fmt::print("{:7} {}\n", count, kind);

    // The first half fills what is bounded: the formats' libraries, and Qt's caches of glyphs and icons.
    const Holdings& half_way = history[rounds / 2 - 1];
    const Holdings& last = history.back();
    EXPECT_LE(last.device_bytes, 1 << 20) << "more than the transforms' tables";
    EXPECT_LE(last.widgets, half_way.widgets + 10);
    EXPECT_LE(last.descriptors, half_way.descriptors + 4);
    if (is_long) {
        EXPECT_LE(last.heap_bytes, half_way.heap_bytes + half_way.heap_bytes / 10);
        EXPECT_LE(last.resident_bytes, half_way.resident_bytes + half_way.resident_bytes / 10);
    }
}

}  // namespace
}  // namespace wavelens
