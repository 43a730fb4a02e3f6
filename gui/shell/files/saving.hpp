#pragma once

#include <vector>

namespace wavelens {

class DocumentModel;
class Workbench;

/// These ask for a name where they need one, and return whether the file was written.
bool save_project(Workbench& workbench, DocumentModel& document);
bool save_project_as(Workbench& workbench, DocumentModel& document);
bool save_recipe(Workbench& workbench, const DocumentModel& document);

/// Before tabs close: shows each that has unsaved work, and offers to save it. False if they must stay.
bool settle_unsaved_work(Workbench& workbench, std::vector<DocumentModel*> documents);

}  // namespace wavelens
