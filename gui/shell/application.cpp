#include "gui/shell/application.hpp"

#include <QApplication>
#include <QImageReader>
#include <clocale>

#include <malloc.h>

#include "engine/base/version.hpp"
#include "gui/shell/appearance.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/window_style.hpp"

namespace wavelens {
namespace {

/// Threads come and go, and glibc would give them up to eight heaps a core. Each keeps what the driver's compiler has
/// freed in it, which in time doubles the resident memory. Set on loading, since QApplication starts the first threads.
const int kOneHeap = mallopt(M_ARENA_MAX, 1);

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
    apply_chosen_appearance();
    // Only pasted images in rare formats pass through Qt's readers. In megabytes: 2^30 pixels of four bytes.
    QImageReader::setAllocationLimit(4096);
}

}  // namespace wavelens
