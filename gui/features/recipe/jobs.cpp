#include "gui/features/recipe/jobs.hpp"

#include <QClipboard>
#include <QDockWidget>
#include <QGuiApplication>
#include <QMenu>
#include <algorithm>

#include "engine/project/presets.hpp"
#include "gui/canvas/view_settings.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/keyboard.hpp"
#include "gui/shell/panels.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

Step own_code_step(std::string_view operation) {
    Step step = Step::suggested(find_operation(operation));
    step.code_trusted = true;
    return step;
}

/// The crops, turns and resizes that the user has set. They end at a step that finds its own placement, without which
/// their places would mean something else. Leaving out an instrument's bar moves nothing.
Recipe framing_in(const Recipe& recipe) {
    Recipe framing;
    for (const Step& step : recipe.steps()) {
        if (!step.enabled || (step.is_a("crop") && step.text("to") == "data")) continue;
        const Placement::Type placement = plan_of(step).placement.type;
        if (placement == Placement::Type::Unknown) break;
        if (placement == Placement::Type::Affine) framing.append(step);
    }
    return framing;
}

Recipe recipe_of(const Job& job) {
    if (!job.preset.empty()) return preset_recipe(job.preset);
    Recipe recipe;
    recipe.append(own_code_step(job.first_step));
    return recipe;
}

/// In the place of the selected kernel, if one is, and with none of its settings, which were for other code.
void paste_kernel(Workbench& workbench, DocumentModel& document) {
    const QString code = QGuiApplication::clipboard()->text();
    if (!code.contains('{')) {
        return workbench.show_message(Severity::Note,
                                      Workbench::tr("The clipboard holds no code. Copy a kernel's source first."));
    }
    Step step = own_code_step("kernel");
    step.set("code", code.toStdString());
    const int selected = document.selected_step();
    if (selected < 0 || !document.recipe()[selected].is_a("kernel")) {
        document.add_step(step);
    } else if (document.recipe()[selected] != step) {
        document.replace_step(selected, step);
        workbench.show_message(Severity::Note, Workbench::tr("Undo brings back the kernel that this one replaced."));
    }
}

void install_kernel_pasting(Workbench& workbench) {
    QAction* action =
        workbench.add_command(Menu::Recipe, Workbench::tr("Paste a &kernel"), "paste",
                              [&workbench](DocumentModel& document) { paste_kernel(workbench, document); });
    action->setShortcut(Workbench::tr("Ctrl+Shift+V"));
    set_tool_tip_with_keys(action, Workbench::tr("Run the OpenCL or CUDA code on the clipboard on this picture"));
    workbench.add_button(action, CommandRole::PasteKernel);
}

void install_preset_menu(Workbench& workbench) {
    auto* menu = new QMenu(Workbench::tr("Pr&esets"), workbench.window());
    menu->setIcon(icon("presets"));
    menu->setToolTipsVisible(true);
    menu->menuAction()->setToolTip(Workbench::tr("Start from the steps for a common job"));
    int number = 0;
    for (const Job& job : all_jobs()) {
        QAction* action = menu->addAction(icon(job.icon_name), job.title, menu, [&workbench, &job] {
            DocumentModel* document = workbench.current_document();
            if (document != nullptr && !document->dragging()) start_job(workbench, *document, job);
        });
        action->setObjectName("preset " + to_qt(job.preset.empty() ? job.first_step : job.preset));
        action->setToolTip(job.summary);
        action->setShortcut(Qt::CTRL | Qt::ALT | static_cast<Qt::Key>(Qt::Key_1 + number++));
    }
    workbench.add_action(Menu::Recipe, menu->menuAction());
    workbench.add_button(menu->menuAction(), CommandRole::Presets);
    const auto follow = [menu](const DocumentModel* document) { menu->menuAction()->setEnabled(document != nullptr); };
    QObject::connect(&workbench, &Workbench::current_document_changed, menu, follow);
    follow(nullptr);
}

const Registered<Extension> kPresetMenu([] { return Extension{.order = 15, .install = install_preset_menu}; });
const Registered<Extension> kKernelPasting([] { return Extension{.order = 16, .install = install_kernel_pasting}; });

}  // namespace

const std::vector<Job>& all_jobs() {
    static const std::vector<Job> jobs = {
        {"textured-photo", Workbench::tr("Textured photo"), Workbench::tr("Lose the paper's grain"),
         Workbench::tr("Drag the line to compare, best at 1:1. Then press Export."), "image", "descreen",
         JobKind::Photo},
        {"printed-photo", Workbench::tr("Printed photo"), Workbench::tr("Lose the printing dots"),
         Workbench::tr("Drag the line to compare, best at 1:1. Select Levels to set black and white."), "image",
         "descreen", JobKind::Photo},
        {"printed-page", Workbench::tr("Printed page"), Workbench::tr("Clean black on white"),
         Workbench::tr("Select Despeckle and the Changes view to see what it takes. Export writes a Group 4 TIFF."),
         "page", "descreen", JobKind::Pages},
        {"lattice", Workbench::tr("Crystal lattice"), Workbench::tr("Measure its spacings"),
         Workbench::tr(
             "Read the spacings in the table. Calibration sets their unit, and Strain map uses the strongest peaks."),
         "tool-lattice", "destripe", JobKind::Lattice},
        {"particles", Workbench::tr("Particles"), Workbench::tr("Count and measure"),
         Workbench::tr("Move Level if the outlines are too tight or too loose. The table can be exported."),
         "particles", "segment", JobKind::Particles},
        {"book", Workbench::tr("Book"), Workbench::tr("From spreads to a PDF"),
         Workbench::tr("Look through the pages, and correct any with the tools above the picture. Then press Export."),
         "book", "mixed", JobKind::Pages},
        {{},
         Workbench::tr("Kernel"),
         Workbench::tr("Run your own code"),
         Workbench::tr("Edit the code, or copy a kernel from anywhere and press Paste a kernel. The picture follows."),
         "code",
         "kernel",
         JobKind::Kernel}};
    return jobs;
}

void start_job(Workbench& workbench, DocumentModel& document, const Job& job) {
    const Recipe own = recipe_of(job);
    Recipe recipe = framing_in(document.recipe());
    // A full recipe has no room for both.
    if (recipe.size() + own.size() > kMaxRecipeSteps) recipe = {};
    const bool loses_steps = recipe.size() < document.recipe().size();
    for (const Step& step : own.steps()) recipe.append(step);
    QString message = job.advice;
    if (loses_steps && document.recipe() != recipe) {
        message += ' ' + Workbench::tr("Undo brings back the steps that this preset replaced.");
    }
    set_job_of(document, job.kind);
    // A book's pages are corrected on the result, and a lattice or a kernel has its spectrum to look at. The mode comes
    // before the edit, whose first look is drawn in it.
    const bool compares = !recipe.divides() && job_of(document).spectrum_share == 0;
    set_image_mode_of(document, compares ? ImageMode::Split : ImageMode::Result);
    document.edit(Workbench::tr("apply %1").arg(job.title), [&](Document& edited) { edited.recipe = recipe; });
    const auto first =
        std::ranges::find_if(recipe.steps(), [&](const Step& step) { return step.is_a(job.first_step); });
    document.select_step(static_cast<int>(first - recipe.steps().begin()));
    for (const PanelRole role : {PanelRole::Recipe, job_of(document).panel}) {
        if (role != PanelRole::None) show_panel(workbench.panel(role));
    }
    workbench.show_message(Severity::Note, message);
}

}  // namespace wavelens
