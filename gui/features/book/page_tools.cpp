// Offers each tool while the recipe has the step that it corrects.
#include "gui/features/book/page_tools.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QToolBar>
#include <algorithm>

#include "gui/canvas/document_view.hpp"
#include "gui/canvas/image_pane.hpp"
#include "gui/canvas/pane_frame.hpp"
#include "gui/features/geometry/crop_tool.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/page_edits.hpp"
#include "gui/shell/style.hpp"

namespace wavelens {
namespace {

void offer_tool(DocumentView& view, QToolBar& bar, QAction* end_of_tools, const PageTool& added,
                const std::function<std::optional<int>()>& step) {
    DocumentModel& model = view.model();
    QAction* tool = added.action;
    view.image_frame().tool_bar().removeAction(tool);
    bar.insertAction(end_of_tools, tool);
    bar.widgetForAction(tool)->setFocusPolicy(Qt::TabFocus);
    if (added.options != nullptr) {
        QAction* holder = bar.addWidget(added.options);
        holder->setVisible(false);
        QObject::connect(tool, &QAction::toggled, holder, &QAction::setVisible);
    }
    const auto follow = [tool, step] {
        if (!step()) tool->setChecked(false);
        tool->setVisible(step().has_value());
    };
    QObject::connect(&model, &DocumentModel::changed, tool, follow);
    follow();
    QObject::connect(tool, &QAction::toggled, &view, [&view, step](bool chosen) {
        if (!chosen || !step()) return;
        view.set_image_mode(ImageMode::Result);
        view.model().select_step(*step());
    });
    QObject::connect(&model, &DocumentModel::view_value_changed, tool, [&view, tool] {
        if (view.image_pane().mode() != ImageMode::Result) tool->setChecked(false);
    });
}

void attach_page_tools(DocumentView& view) {
    DocumentModel& model = view.model();
    // In a row of their own, since their names and choices would not fit beside the views.
    auto* bar = new QToolBar;
    bar->setAccessibleName(DocumentView::tr("Tools that correct the page"));
    bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    bar->setIconSize(view.image_frame().tool_bar().iconSize());
    bar->setFixedHeight(view.image_frame().tool_bar().maximumHeight());
    QLabel* heading = quietened(plain_label(DocumentView::tr("Correct this page:")));
    heading->setContentsMargins(7, 0, 6, 0);
    bar->addWidget(heading);
    QAction* end_of_tools = bar->addSeparator();
    static_cast<QBoxLayout*>(view.image_frame().layout())->insertWidget(1, bar);
    offer_tool(view, *bar, end_of_tools, add_fold_tool(view), [&model] { return page_step(model, "split"); });
    offer_tool(view, *bar, end_of_tools, {add_page_frame_tool(view)}, [&model] { return framing_step(model); });
    offer_tool(view, *bar, end_of_tools, add_zone_tool(view), [&model] { return page_step(model, "mixed"); });
    offer_tool(view, *bar, end_of_tools, add_page_eraser(view), [&model] { return page_step(model, "erase"); });

    const auto follow = [bar] {
        const auto is_offered = [](const QAction* action) { return action->isCheckable() && action->isVisible(); };
        bar->setVisible(std::ranges::any_of(bar->actions(), is_offered));
    };
    QObject::connect(&model, &DocumentModel::changed, &view, follow);
    follow();
}

const Registered<ViewExtension> kPageTools([] { return ViewExtension{.order = 5, .attach = attach_page_tools}; });

}  // namespace
}  // namespace wavelens
