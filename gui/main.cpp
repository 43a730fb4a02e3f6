#include <QApplication>
#include <QCommandLineParser>
#include <QThreadPool>

#include "gui/app/application.hpp"
#include "gui/app/main_window.hpp"
#include "gui/model/qt_text.hpp"

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    wavelens::prepare_application();

    QCommandLineParser parser;
    parser.setApplicationDescription(QObject::tr("A workbench for an image's frequencies."));
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument("file", QObject::tr("Images or projects to open, a tab each."), "[file...]");
    parser.process(application);

    wavelens::MainWindow window;
    window.window()->show();
    for (const QString& name : parser.positionalArguments()) window.open_file(wavelens::to_path(name));
    const int status = QApplication::exec();
    QThreadPool::globalInstance()->waitForDone();
    return status;
}
