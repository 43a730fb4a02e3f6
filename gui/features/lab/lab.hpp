#pragma once

#include <QString>

#include "engine/compute/log.hpp"

// What the parts of the kernel lab, and the kernel log, open in each other.
namespace wavelens {

class DocumentModel;
class Workbench;
struct Document;

/// A log row's source, options and arguments, and its output where the current recipe launches it.
void open_inspector(Workbench& workbench, const LogRecord& record);

/// For GB/s and the like. Below 1 it has two significant digits, so that a slow kernel's is not 0.
inline QString speed_text(double speed) {
    return speed < 1 ? QString::number(speed, 'g', 2) : QString::number(speed, 'f', 1);
}

/// For the code step at `index`.
void open_comparison(Workbench& workbench, const Document& document, int index);

/// Shows all the code in the document that has not been agreed to, and asks whether to run it.
void review_code(Workbench& workbench, DocumentModel& document);

void show_code_panel(Workbench& workbench);

}  // namespace wavelens
