#include "gui/shell/window/main_window.hpp"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QDockWidget>
#include <QMenuBar>
#include <QMessageBox>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTabBar>
#include <QToolBar>
#include <QToolButton>
#include <algorithm>

#include "gui/canvas/document_view.hpp"
#include "gui/canvas/image_pane.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/mime_data.hpp"
#include "gui/shell/files/opener.hpp"
#include "gui/shell/files/saving.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/keyboard.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/panels.hpp"
#include "gui/shell/progress_area.hpp"
#include "gui/shell/style.hpp"
#include "gui/shell/window/document_tabs.hpp"
#include "gui/shell/window/job_button.hpp"
#include "gui/shell/window/layout_keeper.hpp"

namespace wavelens {
namespace {

constexpr QSize kPreferredWindowSize(1500, 940);

QString tab_title(const DocumentModel& document) {
    const Origin& origin = document.origin();
    if (document.source().pages() == 1 || document.book()) return origin.title;
    return MainWindow::tr("%1, page %2").arg(origin.title, QString::number(origin.page));
}

}  // namespace

MainWindow::MainWindow(SessionOptions options)
    : engine_(std::move(options)), frame_(std::make_unique<InReadingOrder<QMainWindow>>()) {
    frame_->setAcceptDrops(true);
    frame_->setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    frame_->setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    frame_->setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    frame_->setDocumentMode(true);
    frame_->statusBar()->setSizeGripEnabled(false);
    progress_ = new ProgressArea(*this);
    frame_->statusBar()->addPermanentWidget(progress_);
    opener_ = new Opener(*this);
    build_centre();
    build_foot();
    build_menus();

    std::vector<Extension> extensions = Registered<Extension>::all();
    std::ranges::stable_sort(extensions, {}, &Extension::order);
    for (const Extension& extension : extensions) {
        ++installing_;
        extension.install(*this);
    }
    ++installing_;
    add_window_commands();
    arrange_panels();
    refresh_titles();
    centre_->currentWidget()->setFocus();
    frame_->installEventFilter(this);
}

MainWindow::~MainWindow() {
    // Listeners let go of the documents, but are not told that they were closed: nobody has given up their work.
    tabs_->disconnect(this);
    current_ = nullptr;
    emit current_document_changed(nullptr);
    frame_->removeEventFilter(this);
    frame_.reset();
}

void MainWindow::build_centre() {
    tabs_ = new DocumentTabs;
    tabs_->setObjectName("documents");
    tabs_->tabBar()->setAccessibleName(tr("Open images"));
    connect(tabs_, &QTabWidget::currentChanged, this, &MainWindow::follow_current_tab);

    centre_ = new QStackedWidget;
    centre_->addWidget(tabs_);
    frame_->setCentralWidget(centre_);
}

void MainWindow::build_foot() {
    auto* row = new QWidget;
    row->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    notices_ = new NoticeStack;
    foot_ = new QHBoxLayout(row);
    foot_->setContentsMargins(2, 0, 2, 0);
    foot_->addWidget(notices_, 4);
    // The row keeps its height without a message, so that the picture holds still as they come and go.
    foot_->addStrut(notices_->usual_height());
    auto* bar = new QToolBar(tr("Log and messages"));
    bar->setObjectName("foot");
    bar->setMovable(false);
    bar->layout()->setContentsMargins({});
    bar->toggleViewAction()->setVisible(false);
    bar->addWidget(row);
    frame_->addToolBar(Qt::BottomToolBarArea, bar);
}

void MainWindow::add_to_foot(QWidget* content) { foot_->insertWidget(foot_->indexOf(notices_), content, 1); }

void MainWindow::set_welcome(QWidget* content) { centre_->setCurrentIndex(centre_->insertWidget(0, content)); }

void MainWindow::build_menus() {
    QMenu* file = frame_->menuBar()->addMenu(tr("&File"));
    for (const Menu section : {Menu::Import, Menu::File, Menu::Export})
        sections_[section] = {file, file->addSeparator()};
    const std::pair<Menu, QString> others[] = {{Menu::Edit, tr("&Edit")},     {Menu::Image, tr("&Image")},
                                               {Menu::Recipe, tr("&Recipe")}, {Menu::Measure, tr("&Measure")},
                                               {Menu::View, tr("&View")},     {Menu::Help, tr("&Help")}};
    for (const auto& [section, title] : others) {
        QMenu* menu = frame_->menuBar()->addMenu(title);
        menu->menuAction()->setVisible(false);
        sections_[section] = {menu};
    }
    panels_menu_ = new QMenu(tr("Pane&ls"), frame_.get());

    tool_bar_ = frame_->addToolBar(tr("Tool bar"));
    tool_bar_->setObjectName("main tool bar");
    tool_bar_->setMovable(false);
    tool_bar_->setIconSize({20, 20});
    tool_bar_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    tool_bar_->toggleViewAction()->setVisible(false);
}

void MainWindow::add_window_commands() {
    QMenu* file = sections_[Menu::File].menu;
    QAction* close = file->addAction(tr("&Close tab"), this, [this] { close_document(*current_); });
    close->setShortcut(tr("Ctrl+W"));
    close->setEnabled(false);
    connect(this, &Workbench::current_document_changed, close,
            [close](const DocumentModel* document) { close->setEnabled(document != nullptr); });
    file->addAction(tr("&Quit"), frame_.get(), &QWidget::close)->setShortcut(tr("Ctrl+Q"));

    const auto add_tab_command = [this](const QString& text, const QList<QKeySequence>& keys, int direction) {
        const auto turn = [this, direction](DocumentModel&) {
            tabs_->setCurrentIndex((tabs_->currentIndex() + direction + tabs_->count()) % tabs_->count());
        };
        add_command(Menu::View, text, {}, turn, Prominence::MenuOnly)->setShortcuts(keys);
    };
    add_tab_command(tr("Next &tab"), {tr("Ctrl+Tab"), tr("Ctrl+PgDown")}, 1);
    add_tab_command(tr("Previous ta&b"), {tr("Ctrl+Shift+Tab"), tr("Ctrl+PgUp")}, -1);

    ++installing_;
    add_action(Menu::View, panels_menu_->menuAction(), Prominence::MenuOnly);
    layouts_ = new LayoutKeeper(*this, *frame_);
    tabs_->setCornerWidget(text_button(layouts_->spectrum_switch()));
}

void MainWindow::arrange_panels() {
    frame_->resize(kPreferredWindowSize.boundedTo(frame_->screen()->availableSize() - QSize(8, 40)));
    frame_->resizeDocks({first_panels_.at(Qt::BottomDockWidgetArea)}, {frame_->height() / 4}, Qt::Vertical);
    frame_->layout()->activate();
    layouts_->take_bare_layout();
    frame_->restoreGeometry(QSettings().value("window/geometry").toByteArray());
}

std::vector<DocumentModel*> MainWindow::documents() const {
    std::vector<DocumentModel*> all(tabs_->count());
    for (int index = 0; index < tabs_->count(); ++index) all[index] = documents_.at(tabs_->widget(index));
    return all;
}

QWidget* MainWindow::view_of(const DocumentModel& document) const {
    for (int index = 0; index < tabs_->count(); ++index) {
        if (documents_.at(tabs_->widget(index)) == &document) return tabs_->widget(index);
    }
    return nullptr;
}

void MainWindow::show_document(const DocumentModel& document) { tabs_->setCurrentWidget(view_of(document)); }

void MainWindow::open_file(const std::filesystem::path& path) { opener_->open(path); }

DocumentModel& MainWindow::open_picture(Picture picture, const QString& title) {
    Origin origin;
    origin.title = title;
    origin.calibration = metadata_of(picture).calibration;
    return open_document(std::make_unique<DocumentModel>(Document{Source(std::move(picture))}, origin));
}

DocumentModel& MainWindow::open_document(std::unique_ptr<DocumentModel> owned) {
    DocumentModel* document = owned.release();
    document->setParent(this);
    auto* view = new DocumentView(*document, engine_, nullptr);
    documents_[view] = document;
    connect(&document->undo_stack(), &QUndoStack::cleanChanged, this, &MainWindow::refresh_titles);
    connect(document, &DocumentModel::source_changed, this, [this](const Source& former) {
        engine_.forget(former);
        refresh_titles();
    });

    connect(document, &DocumentModel::changed_at_leisure, this, &MainWindow::refresh_titles);

    const int index = tabs_->addTab(view, {});
    auto* close = new QAction(icon("close"), tr("Close this tab"), view);
    connect(
        close, &QAction::triggered, document, [this, document] { close_document(*document); }, Qt::QueuedConnection);
    QToolButton* button = flat_button(close);
    button->setIconSize({13, 13});
    button->setFocusPolicy(Qt::NoFocus);
    tabs_->tabBar()->setTabButton(index, QTabBar::RightSide, button);
    tabs_->setCurrentIndex(index);
    view->image_pane().setFocus();
    refresh_titles();
    emit document_opened(document);
    return *document;
}

void MainWindow::follow_current_tab() {
    DocumentModel* document = tabs_->count() == 0 ? nullptr : documents_.at(tabs_->currentWidget());
    if (document == current_) return;
    if (current_ != nullptr) current_->end_drag();
    current_ = document;
    centre_->setCurrentIndex(document == nullptr ? 0 : 1);
    // A stack is as large as its largest page, in sight or not, and the panels need that room.
    const QSizePolicy::Policy policy = document == nullptr ? QSizePolicy::Preferred : QSizePolicy::Ignored;
    centre_->widget(0)->setSizePolicy(policy, policy);
    if (document == nullptr) centre_->currentWidget()->setFocus();
    refresh_titles();
    emit current_document_changed(document);
    layouts_->show_tab(static_cast<DocumentView*>(tabs_->currentWidget()));
}

void MainWindow::refresh_titles() {
    int index = 0;
    for (DocumentModel* document : documents()) {
        const QString text = without_mnemonics(tab_title(*document)) + (document->undo_stack().isClean() ? "" : " •");
        // Each new text lays out all of the tabs.
        if (tabs_->tabText(index) != text) tabs_->setTabText(index, text);
        tabs_->setTabToolTip(index++, plain_tool_tip(path_text(document->origin().path)));
    }
    frame_->setWindowTitle(current_ == nullptr ? QString() : tab_title(*current_).replace("[*]", "[*][*]") + "[*]");
    frame_->setWindowModified(current_ != nullptr && !current_->undo_stack().isClean());
}

bool MainWindow::close_document(DocumentModel& document) {
    if (!settle_unsaved_work(*this, {&document})) return false;
    remove_tab(document);
    return true;
}

void MainWindow::remove_tab(DocumentModel& document) {
    QWidget* view = view_of(document);
    tabs_->removeTab(tabs_->indexOf(view));
    follow_current_tab();
    documents_.erase(view);
    emit document_closed(&document);
    delete view;
    engine_.cancel(&document, "outcome");
    engine_.forget(document.source());
    document.deleteLater();
}

bool MainWindow::may_quit() {
    QStringList losses;
    if (const QString task = progress_->newest_task(); !task.isEmpty())
        losses << tr("Wavelens is still at work: %1.").arg(task);
    emit listing_losses_on_quit(losses);
    if (!losses.empty()) {
        QMessageBox box(QMessageBox::Question, tr("Quit"), losses.join('\n'), QMessageBox::Cancel, frame_.get());
        box.setTextFormat(Qt::PlainText);
        box.addButton(tr("Quit anyway"), QMessageBox::DestructiveRole);
        if (box.exec() == QMessageBox::Cancel) return false;
    }
    // No tab closes until all may, so that Cancel leaves the window as it was.
    if (!settle_unsaved_work(*this, documents())) return false;
    QSettings().setValue("window/geometry", frame_->saveGeometry());
    for (DocumentModel* document : documents()) remove_tab(*document);
    return true;
}

bool MainWindow::eventFilter(QObject* /*watched*/, QEvent* event) {
    switch (event->type()) {
        case QEvent::Close: event->setAccepted(may_quit()); return true;
        case QEvent::DragEnter:
        case QEvent::DragMove:
        case QEvent::Drop: {
            auto* drop = static_cast<QDropEvent*>(event);
            // A result that is dragged out passes over the window, and letting go there means "never mind".
            if (drop->source() != nullptr) return false;
            if (!may_hold_images(*drop->mimeData())) return false;
            // Never the proposed action: after a move, a file manager would delete the file.
            drop->setDropAction(Qt::CopyAction);
            drop->accept();
            if (event->type() == QEvent::Drop) opener_->open(*drop->mimeData(), tr("Dropped image"));
            return true;
        }
        default: return false;
    }
}

void MainWindow::show_message(Severity severity, const QString& text, const QString& button,
                              std::function<void()> action) {
    notices_->post({severity, text, button, std::move(action)});
}

QStringList MainWindow::messages() const { return notices_->texts(); }

bool MainWindow::idle() const { return engine_.idle() && progress_->newest_task().isEmpty(); }

std::shared_ptr<void> MainWindow::show_progress(const QString& text, std::function<void()> cancel) {
    return progress_->begin_task(text, std::move(cancel));
}

void MainWindow::add_action(Menu menu, QAction* action, Prominence prominence) {
    MenuSection& section = sections_.at(menu);
    const bool new_group = std::exchange(section.last_extension, installing_) != installing_;
    if (new_group && menu != Menu::Import && menu != Menu::Export) section.menu->insertSeparator(section.before);
    section.menu->insertAction(section.before, action);
    section.menu->menuAction()->setVisible(true);
    if (prominence == Prominence::MenuOnly) return;

    if (new_group && !tool_bar_->actions().empty()) tool_bar_->addSeparator();
    tool_bar_->addAction(action);
}

void MainWindow::add_button(QAction* action, CommandRole role) {
    if (role == CommandRole::Presets || role == CommandRole::Export) tool_bar_->addSeparator();
    add_job_button(*this, action, role);
}

QAction* MainWindow::add_command(Menu menu, const QString& text, const QString& icon_name,
                                 std::function<void(DocumentModel&)> run, Prominence prominence) {
    auto* action = new QAction(icon(icon_name), text, frame_.get());
    action->setEnabled(current_ != nullptr);
    connect(this, &Workbench::current_document_changed, action,
            [action](const DocumentModel* document) { action->setEnabled(document != nullptr); });
    connect(action, &QAction::triggered, this, [this, run = std::move(run)] {
        try {
            // A shortcut can arrive while the mouse holds a step that the command would move or delete.
            if (current_ != nullptr && !current_->dragging()) run(*current_);
        } catch (const Error& error) {
            notices_->post({Severity::Problem, as_sentence(error.what())});
        }
    });
    add_action(menu, action, prominence);
    return action;
}

QDockWidget* MainWindow::add_panel(const QString& name, const QString& title, QWidget* content, Qt::DockWidgetArea area,
                                   PanelRole role) {
    auto* panel = panels_[role] = new QDockWidget(title, frame_.get());
    panel->setObjectName(name);
    panel->setWidget(content);
    panel->setTitleBarWidget(make_title_bar(panel));
    frame_->addDockWidget(area, panel);
    if (const auto [first, is_first] = first_panels_.try_emplace(area, panel); !is_first) {
        frame_->tabifyDockWidget(first->second, panel);
    }
    panel->hide();
    panels_menu_->addAction(panel->toggleViewAction());
    connect(panel->toggleViewAction(), &QAction::triggered, panel, &QWidget::raise);
    return panel;
}

}  // namespace wavelens
