#include "gui/features/batch/tab_recipe.hpp"

#include "engine/batch/common_size.hpp"
#include "engine/project/carry_over.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/opener.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {

TabRecipe::TabRecipe(const DocumentModel* tab, bool all_edits) {
    if (tab == nullptr) {
        description_ = tr("No steps: the pages are only converted. Open one and build a recipe on it.");
        return;
    }
    options_.recipe = all_edits ? tab->recipe() : without_one_picture_edits(tab->recipe());
    options_.attachments = tab->document().attachments;
    options_.calibration = tab->corrected_calibration();
    options_.gathers_tables = !table_names(options_.recipe).empty();
    // The pages of a book of many files are numbered through all of them.
    const bool many_files = tab->origin().book && tab->origin().book->files.size() > 1;
    if (many_files) options_.recipe = without_own_values(options_.recipe);
    options_.paged_file = tab->origin().path;
    options_.write.same_page_size = frames_pages(options_.recipe);
    options_.one_size_across_files = makes_book_pages(options_.recipe);
    origins_ = tab->origins();

    QStringList titles;
    QStringList notes;
    for (const Step& step : options_.recipe.steps()) {
        if (!step.enabled) continue;
        titles << to_qt(step.operation().title);
        notes << to_qt(step.operation().batch_note);
        for (const Parameter& parameter : step.operation().parameters) {
            if (step.is_set(parameter.name)) notes << to_qt(parameter.batch_note);
        }
    }
    constexpr int kMostTitles = 5;
    if (titles.size() > kMostTitles)
        titles = titles.mid(0, kMostTitles - 1) << tr("%1 more").arg(titles.size() - kMostTitles + 1);
    QStringList sentences = {titles.empty()
                                 ? tr("%1 has no steps yet, so the pages are only converted.").arg(tab->origin().title)
                                 : tr("Steps from %1: %2.").arg(tab->origin().title, titles.join(", "))};
    notes.removeAll(QString());
    notes.removeDuplicates();
    sentences << notes;
    if (!all_edits && has_one_picture_edits(tab->recipe()))
        sentences << tr("Added peaks and protected areas are left out.");
    if (without_own_values(options_.recipe) != options_.recipe)
        sentences << tr("Values for single pages count only in %1.").arg(tab->origin().title);
    if (many_files && without_own_values(tab->recipe()) != tab->recipe())
        sentences << tr("Values for single pages are left out: Export uses them.");
    if (options_.calibration) sentences << tr("Every page gets the tab's calibration.");
    description_ = sentences.join(' ');
}

void TabRecipe::open_with(Workbench& workbench, const InputPage& page) const {
    workbench.opener().open_source({.path = page.path, .page = page.page}, [*this](Work& work) {
        const Origin origin = work.origin();
        work.document = {work.document.source.calibrated(options_.calibration), options_.recipe_for(origin.path),
                         options_.attachments};
        work.origins = origins_;
        work.origin() = origin;
    });
}

}  // namespace wavelens
