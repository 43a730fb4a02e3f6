#include "gui/app/application.hpp"

#include <QApplication>
#include <QImageReader>
#include <QProxyStyle>
#include <clocale>

#include "engine/base/version.hpp"
#include "gui/app/icons.hpp"
#include "gui/app/style.hpp"

namespace wavelens {
namespace {

/// The system's style, with our own icons in the places where Qt would otherwise draw ones of another age.
class WindowStyle : public QProxyStyle {
public:
    QIcon standardIcon(StandardPixmap which, const QStyleOption* option, const QWidget* widget) const override {
        switch (which) {
            case SP_MessageBoxInformation: return icon("note", accent_colour());
            case SP_MessageBoxQuestion: return icon("question", accent_colour());
            case SP_MessageBoxWarning:
            case SP_MessageBoxCritical: return icon("problem", problem_colour());
            case SP_LineEditClearButton: return icon("close");
            case SP_ArrowBack: return icon("previous");
            case SP_ArrowForward: return icon("next");
            case SP_FileDialogToParent: return icon("up");
            case SP_FileDialogNewFolder: return icon("add");
            case SP_FileDialogListView: return icon("list");
            case SP_FileDialogDetailedView: return icon("table");
            default: return QProxyStyle::standardIcon(which, option, widget);
        }
    }

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* result) const override {
        if (hint == SH_DialogButtonBox_ButtonsHaveIcons) return 0;
        if (hint == SH_Slider_AbsoluteSetButtons) return Qt::LeftButton;
        return QProxyStyle::styleHint(hint, option, widget, result);
    }
};

}  // namespace

void prepare_application() {
    // Qt has just adopted the user's locale, and clFFT prints the constants of its kernels with its decimal mark.
    std::setlocale(LC_NUMERIC, "C");
    QGuiApplication::setOrganizationName("wavelens");
    QGuiApplication::setApplicationName("wavelens");
    QGuiApplication::setApplicationDisplayName("Wavelens");
    QGuiApplication::setApplicationVersion(version());
    QGuiApplication::setDesktopFileName("wavelens");
    QGuiApplication::setWindowIcon(icon("wavelens"));
    QApplication::setStyle(new WindowStyle);
    // Only pasted images in rare formats pass through Qt's readers. In megabytes: 2^30 pixels of four bytes.
    QImageReader::setAllocationLimit(4096);
}

}  // namespace wavelens
