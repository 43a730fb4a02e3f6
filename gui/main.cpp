#include <QApplication>
#include <QCommandLineParser>
#include <QThreadPool>
#include <algorithm>
#include <cstdio>

#include "engine/base/version.hpp"
#include "engine/process/process.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/application.hpp"
#include "gui/shell/files/opener.hpp"
#include "gui/shell/window/main_window.hpp"

namespace {

/// Answers --help, --version and wrong usage itself, and exits.
QStringList files_to_open() {
    QCommandLineParser parser;
    parser.setApplicationDescription(QObject::tr("A workbench for an image's frequencies."));
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument(
        "file", QObject::tr("Images or projects to open, a tab each. A folder or many files make one book."),
        "[file...]");
    parser.process(QCoreApplication::arguments());
    return parser.positionalArguments();
}

bool has_option(int argc, char** argv, const QStringList& names) {
    char** end = std::find(argv + 1, argv + argc, std::string_view("--"));
    return std::any_of(argv + 1, end, [&](const char* word) { return names.contains(word); });
}

/// Without one, QApplication aborts the process.
bool has_display(int argc, char** argv) {
    const bool named =
        !std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}, qEnvironmentVariableIsEmpty);
    return named || has_option(argc, argv, {"-platform", "--platform", "-display", "--display"});
}

}  // namespace

int main(int argc, char** argv) {
    if (!has_display(argc, argv) || has_option(argc, argv, {"-h", "--help", "-v", "--version"})) {
        const QCoreApplication without_window(argc, argv);
        QCoreApplication::setApplicationName("wavelens");
        QCoreApplication::setApplicationVersion(wavelens::version());
        files_to_open();
        std::fputs("wavelens: there is no display to open a window on. wavelens-cli works without one\n", stderr);
        return 1;
    }
    wavelens::prepare_process();
    const QApplication application(argc, argv);
    wavelens::prepare_application();
    const QStringList files = files_to_open();

    wavelens::MainWindow window;
    window.window()->show();
    window.opener().open_all(wavelens::to_paths(files));
    window.engine().warm_up();
    const int status = QApplication::exec();
    QThreadPool::globalInstance()->waitForDone();
    return status;
}
