#include "gui/shell/window/layout_keeper.hpp"

#include <QActionGroup>
#include <QCoreApplication>
#include <QDockWidget>
#include <QLayout>
#include <QMainWindow>
#include <QMenu>
#include <QMouseEvent>
#include <QSettings>
#include <QTabBar>
#include <algorithm>

#include "gui/canvas/document_view.hpp"
#include "gui/model/document_model.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/keyboard.hpp"
#include "gui/shell/panels.hpp"

namespace wavelens {
namespace {

/// Room for a form, or for two pages side by side.
constexpr int kSideWidth = 310;
constexpr const char* kLayoutsGroup = "layouts";

QString layout_key(const JobLayout& job, const char* part) {
    return QString("%1/%2/%3").arg(kLayoutsGroup, job.name, part);
}

/// Drops whichever divider, panel or panel's tab the mouse holds. During such a drag Qt has a second copy of the
/// layout, which it would go on using after the first was replaced.
void end_drags(QMainWindow& frame) {
    const QPointF outside(-1, -1);
    const auto release = [&](QWidget* widget) {
        QMouseEvent event(QEvent::MouseButtonRelease, outside, QCursor::pos(), Qt::LeftButton, {}, {});
        QCoreApplication::sendEvent(widget, &event);
    };
    release(&frame);
    std::ranges::for_each(frame.findChildren<QDockWidget*>(QString(), Qt::FindDirectChildrenOnly), release);
    std::ranges::for_each(frame.findChildren<QTabBar*>(QString(), Qt::FindDirectChildrenOnly), release);
}

/// Qt 6.4 shows the panels' tab bars in a loop over their set. If that lays the window out, the set is freed under it.
bool restore_panels(QMainWindow& frame, const QByteArray& state) {
    frame.layout()->setEnabled(false);
    const bool restored = frame.restoreState(state);
    frame.layout()->setEnabled(true);
    frame.layout()->invalidate();
    return restored;
}

}  // namespace

LayoutKeeper::LayoutKeeper(Workbench& workbench, QMainWindow& frame)
    : QObject(&frame), workbench_(workbench), frame_(frame), choices_(new QActionGroup(this)) {
    add_commands();
}

void LayoutKeeper::add_commands() {
    spectrum_switch_ = workbench_.add_command(Menu::View, tr("Show the spectru&m"), "wave", [this](DocumentModel&) {
        view_->show_spectrum_pane(view_->spectrum_share() == 0);
    });
    spectrum_switch_->setObjectName("switch spectrum");
    spectrum_switch_->setIconText(tr("Spectrum"));
    spectrum_switch_->setCheckable(true);
    spectrum_switch_->setShortcut(Qt::Key_F);
    set_tool_tip_with_keys(spectrum_switch_, tr("Show the spectrum and its tools, or put them away"));
    // The command does nothing during a drag, but its tick has changed by then.
    connect(spectrum_switch_, &QAction::triggered, this,
            [this] { spectrum_switch_->setChecked(view_ && view_->spectrum_share() > 0); });

    auto* menu = new QMenu(tr("La&yout"), &frame_);
    for (const JobLayout& job : job_layouts()) {
        QAction* action = choices_->addAction(menu->addAction(job.title, this, [this, &job] {
            if (view_) set_job_of(view_->model(), job.kind);
        }));
        action->setObjectName(QString("layout ") + job.name);
        action->setCheckable(true);
    }
    choices_->setEnabled(false);
    workbench_.add_action(Menu::View, menu->menuAction());

    auto* reset = new QAction(icon("reset"), tr("&Reset the layout"), &frame_);
    connect(reset, &QAction::triggered, this, [this] {
        QSettings().remove(kLayoutsGroup);
        workbench_.panel(PanelRole::Batch).hide();
        arrange_panels();
        share_tab();
    });
    workbench_.add_action(Menu::View, reset);
}

void LayoutKeeper::take_bare_layout() {
    frame_.resizeDocks({&workbench_.panel(PanelRole::Pages)}, {kSideWidth}, Qt::Horizontal);
    bare_layout_ = frame_.saveState();
}

void LayoutKeeper::show_tab(DocumentView* view) {
    remember();
    if (view_) {
        view_->disconnect(this);
        view_->model().disconnect(this);
    }
    view_ = view;
    choices_->setEnabled(view != nullptr);
    const JobLayout* job = view != nullptr ? &job_of(view->model()) : nullptr;
    if (std::exchange(job_, job) != job) arrange_panels();
    if (view == nullptr) return;
    connect(view, &DocumentView::spectrum_pane_shown, this,
            [this](bool shown) { spectrum_switch_->setChecked(shown); });
    connect(&view->model(), &DocumentModel::changed, this, &LayoutKeeper::follow_job);
    connect(&view->model(), &DocumentModel::view_value_changed, this, [this](const QString& key) {
        if (key == kJobKey) follow_job();
    });
    share_tab();
}

void LayoutKeeper::follow_job() {
    const JobLayout* job = &job_of(view_->model());
    if (job == job_) return;
    remember();
    job_ = job;
    arrange_panels();
    share_tab();
}

void LayoutKeeper::remember() const {
    if (job_ == nullptr || !view_) return;
    end_drags(frame_);
    QSettings settings;
    settings.setValue(layout_key(*job_, "panels"), frame_.saveState());
    settings.setValue(layout_key(*job_, "spectrum"), view_->spectrum_share());
}

void LayoutKeeper::arrange_panels() {
    end_drags(frame_);
    // A book's pages and a batch's queue are there for as long as the book and the batch are, whatever the job.
    QDockWidget& pages = workbench_.panel(PanelRole::Pages);
    QDockWidget& batch = workbench_.panel(PanelRole::Batch);
    const bool had_pages = !pages.isHidden(), had_batch = !batch.isHidden(), batch_in_front = within_reach(&batch);

    const bool remembered =
        job_ != nullptr && restore_panels(frame_, QSettings().value(layout_key(*job_, "panels")).toByteArray());
    if (!remembered) restore_panels(frame_, bare_layout_);
    pages.setVisible(had_pages);
    batch.setVisible(had_batch);
    if (!remembered && job_ != nullptr) {
        QDockWidget& recipe = workbench_.panel(PanelRole::Recipe);
        show_panel(recipe);
        frame_.resizeDocks({&recipe, &pages}, {kSideWidth, kSideWidth}, Qt::Horizontal);
        if (job_->panel != PanelRole::None) {
            QDockWidget& answer = workbench_.panel(job_->panel);
            show_panel(answer);
            frame_.resizeDocks({&answer}, {qRound(frame_.height() * job_->panel_share)}, Qt::Vertical);
        }
    }
    if (batch_in_front) batch.raise();
    frame_.layout()->activate();
}

void LayoutKeeper::share_tab() const {
    if (!view_) return;
    choices_->actions().at(static_cast<int>(job_->kind))->setChecked(true);
    view_->set_spectrum_share(QSettings().value(layout_key(*job_, "spectrum"), job_->spectrum_share).toDouble());
}

}  // namespace wavelens
