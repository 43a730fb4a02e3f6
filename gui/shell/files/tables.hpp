#pragma once

#include <QString>

#include "engine/table/table.hpp"

namespace wavelens {

class Workbench;

/// Asks for a file, then writes it in the background and says how that went. It takes a copy, since panels
/// go on working behind the dialog.
void export_table(Workbench& workbench, const QString& title, const QString& suggestion, Table table);

/// To the clipboard, with the tabs that spreadsheets take from there.
void copy_table(Workbench& workbench, const Table& table);

}  // namespace wavelens
