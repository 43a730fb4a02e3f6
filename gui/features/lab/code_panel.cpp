// The dock in which code is edited.
#include <QBoxLayout>
#include <QCoreApplication>
#include <QDockWidget>
#include <QLabel>
#include <QListWidget>
#include <QMenu>
#include <QPushButton>
#include <QSplitter>
#include <QStyledItemDelegate>
#include <QTabWidget>
#include <QToolButton>

#include "engine/usercode/code.hpp"
#include "engine/usercode/templates.hpp"
#include "gui/features/lab/argument_table.hpp"
#include "gui/features/lab/code_editor.hpp"
#include "gui/features/lab/lab.hpp"
#include "gui/features/lab/live_code.hpp"
#include "gui/model/engine_bridge.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/panels.hpp"
#include "gui/shell/style.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

QString short_name(const std::string& file) { return path_text(std::filesystem::path(file).filename()); }

/// Recomputes a tab when files change under a step that is not being edited. LiveCode looks after the one that is.
class FileFollower : public QObject {
public:
    FileFollower(Workbench& workbench, LiveCode& live) : QObject(&live), workbench_(workbench), live_(live) {
        constexpr int kFollowMs = 700;
        startTimer(kFollowMs);
    }

protected:
    void timerEvent(QTimerEvent* /*event*/) override {
        DocumentModel* document = workbench_.current_document();
        if (document == nullptr || reading_) return;
        std::vector<Step> steps;
        for (int index = 0; index < document->recipe().size(); ++index) {
            const Step& step = document->recipe()[index];
            if (!code_files(step).empty() && (document != live_.document() || index != live_.index()))
                steps.push_back(step);
        }
        if (steps.empty()) return;
        reading_ = true;
        const auto read = [steps] {
            std::string state;
            for (const Step& step : steps) state += step.operation().outside_state(step);
            return state;
        };
        run_in_background(this, read, [this, document = QPointer(document)](const Outcome<std::string>& outcome) {
            reading_ = false;
            const auto* state = std::get_if<std::string>(&outcome);
            if (state != nullptr && document && std::exchange(state_, *state) != *state) document->recompute();
        });
    }

private:
    Workbench& workbench_;
    const LiveCode& live_;
    std::string state_;
    bool reading_ = false;
};

/// Qt measures a wrapped item for a little more width than it paints it in, and then cuts the last line off.
class FindingDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        return QStyledItemDelegate::sizeHint(option, index) + QSize(0, option.fontMetrics.lineSpacing());
    }
};

bool lacks_a_binding(const CodeReport& report) {
    return !report.launches.empty() &&
           std::ranges::any_of(report.launches.back().arguments,
                               [](const ShownBinding& each) { return each.is_needed && each.choice.empty(); });
}

class CodePanel : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(CodePanel)

public:
    explicit CodePanel(Workbench& workbench) : workbench_(workbench), live_(new LiveCode(workbench, this)) {
        new FileFollower(workbench, *live_);
        editor_->setObjectName("code editor");
        files_->setTabBarAutoHide(true);
        files_->setDocumentMode(true);
        files_->addTab(editor_, {});
        findings_->setObjectName("code findings");
        findings_->setWordWrap(true);
        findings_->setItemDelegate(new FindingDelegate(findings_));
        findings_->setTextElideMode(Qt::ElideNone);
        findings_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        findings_->setResizeMode(QListView::Adjust);
        findings_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
        findings_->setSpacing(3);
        findings_->setAccessibleName(tr("Findings"));
        files_->tabBar()->setAccessibleName(tr("Files of the kernel"));
        raw_log_->setAccessibleName(tr("Raw log"));
        raw_log_->setReadOnly(true);
        raw_log_->setFont(editor_->font());
        status_->setObjectName("code status");
        status_->setMinimumWidth(1);

        auto* reports = new QTabWidget;
        reports->tabBar()->setAccessibleName(tr("Reports"));
        reports->setDocumentMode(true);
        reports->setTabPosition(QTabWidget::South);
        reports->addTab(findings_, tr("Findings"));
        reports->addTab(raw_log_, tr("Raw log"));
        auto* splitter = new QSplitter;
        splitter->addWidget(files_);
        splitter->addWidget(arguments_);
        splitter->addWidget(reports);
        splitter->setSizes({2400, 1400, 950});
        auto* column = new QVBoxLayout(this);
        column->setContentsMargins(4, 0, 4, 0);
        column->addWidget(splitter, 1);
        setFocusProxy(editor_);

        connect(editor_, &QPlainTextEdit::textChanged, this, [this] {
            if (!showing_) live_->set_draft(editor_->toPlainText());
        });
        connect(live_, &LiveCode::text_changed, this, &CodePanel::show_text);
        connect(live_, &LiveCode::state_changed, this, &CodePanel::show_state);
        for (const auto chosen : {&QListWidget::itemClicked, &QListWidget::itemActivated})
            connect(findings_, chosen, this, [this] { go_to(shown_.at(findings_->currentRow()).place); });
    }

    /// The panel is whole once these have been made.
    QLayout* make_controls() {
        auto* row = new QHBoxLayout;
        row->addWidget(status_, 1);
        row->addWidget(review_);
        connect(review_, &QPushButton::clicked, this, [this] { review_code(workbench_, *live_->document()); });
        const auto add_button = [&](const char* icon_name, const QString& text, const QString& tip,
                                    const std::function<void()>& run) {
            auto* action = new QAction(icon(icon_name), text, this);
            action->setToolTip(tip);
            if (run) connect(action, &QAction::triggered, this, run);
            row->addWidget(text_button(action));
            return action;
        };
        auto* templates = new QMenu(this);
        for (const KernelTemplate& entry : kernel_templates()) {
            templates->addAction(to_qt(entry.title), this, [this, &entry] { live_->use_template(entry.text); });
        }
        auto* file = new QMenu(this);
        file->addAction(tr("Open a kernel file…"), this, [this] {
            if (const auto path = ask_file_to_open(this, tr("Open a kernel"), file_filter())) live_->use_file(*path);
        });
        file->addAction(tr("Save the kernel"), this, [this] { save(live_->name() == kInlineCodeName); });
        file->addAction(tr("Save the kernel as…"), this, [this] { save(true); });
        kernel_actions_ = {add_button("code", tr("Templates"), tr("Start from a kernel that works"), {}),
                           add_button("save", tr("File"), tr("Keep the kernel in a file"), {})};
        kernel_actions_[0]->setMenu(templates);
        kernel_actions_[1]->setMenu(file);
        trial_actions_ = {
            add_button("chart", tr("Compare…"), tr("Time several versions, and see whether they agree"),
                       [this] { open_comparison(workbench_, live_->drafted_document(), live_->index()); }),
            add_button("search", tr("Check memory and races"), tr("Run a corner of the picture through Oclgrind"),
                       [this] { check(); })};
        follow_palette(this, [this] { show_state(); });
        return row;
    }

private:
    static QString file_filter() { return tr("Kernels (*.cl *.cu);;All files (*)"); }

    void save(bool ask) {
        const QString suggestion =
            live_->name() == kInlineCodeName
                ? path_named_after(*live_->document(), live_->draft().contains("__global__") ? ".cu" : ".cl")
                : to_qt(live_->name());
        const auto path =
            ask ? ask_file_to_save(this, tr("Save the kernel"), file_filter(), suggestion) : to_path(suggestion);
        if (path) live_->save(*path);
    }

    static QString verdict_text(const MemoryCheck& found) {
        if (found.verdict == MemoryCheck::Verdict::NotRun) return tr("Not checked: Oclgrind could not run this code");
        return (found.verdict == MemoryCheck::Verdict::Clean
                    ? tr("Oclgrind found no bad access and no race in the top-left %1 × %2 pixels")
                    : tr("Oclgrind found faults in the top-left %1 × %2 pixels"))
            .arg(found.size.width)
            .arg(found.size.height);
    }

    void check() {
        status_->setText(tr("Running under Oclgrind…"));
        const auto work = [document = live_->drafted_document(), index = live_->index()](Session& session) {
            return check_memory_and_races(session, document, index);
        };
        workbench_.engine().submit(this, "check", Succession::Interrupt, work,
                                   [this, checked = live_->draft()](const Outcome<MemoryCheck>& outcome) {
                                       show_state();
                                       if (const auto* failure = std::get_if<Failure>(&outcome)) {
                                           report_failure(workbench_, *failure);
                                       } else if (checked == live_->draft()) {
                                           const auto& found = std::get<MemoryCheck>(outcome);
                                           show_report(found.report);
                                           status_->setText(verdict_text(found));
                                       }
                                   });
    }

    void show_text() {
        showing_ = true;
        editor_->replace_text(live_->draft());
        showing_ = false;
        const std::vector<LiveCode::File>& others = live_->others();
        while (files_->count() > std::ssize(others) + 1) delete files_->widget(files_->count() - 1);
        for (int index = 0; index < std::ssize(others); ++index) {
            if (index + 1 == files_->count()) files_->addTab(new CodeEditor(true), {});
            editor_at(index + 1).replace_text(others[index].text);
        }
        for (int tab = 0; tab < files_->count(); ++tab)
            files_->setTabText(tab, without_mnemonics(short_name(file_at(tab))));
    }

    QString status_text() const {
        if (live_->document() == nullptr) return tr("Add an Expression, Frequency gain or Kernel step, or select one.");
        const std::optional<Trial>& trial = live_->trial();
        QString name = tr("Step %1").arg(live_->index() + 1);
        if (live_->name() != kInlineCodeName)
            name += ", " + short_name(live_->name()) + (live_->unsaved() ? tr(" (unsaved)") : "");
        if (awaits_trust(live_->step())) return tr("%1: this code came from a file, and has not been run").arg(name);
        if (!live_->step().enabled) return tr("%1 is switched off").arg(name);
        if (live_->busy() || !trial) return tr("%1: building…").arg(name);
        if (!trial->succeeded && lacks_a_binding(trial->report))
            return tr("%1: fill in the fields that say Needed").arg(name);
        if (!trial->succeeded && !live_->has_ever_run()) return tr("%1: this does not run").arg(name);
        if (!trial->succeeded) return tr("%1: this does not run. The picture is the last good result").arg(name);
        if (trial->report.device_ms <= 0) return tr("%1: ran").arg(name);
        return tr("%1: ran in %2 ms, %3 GB/s")
            .arg(name)
            .arg(trial->report.device_ms, 0, 'f', 2)
            .arg(speed_text(double(trial->report.bytes_moved) / trial->report.device_ms / 1e6));
    }

    void show_state() {
        const bool has_step = live_->document() != nullptr;
        const bool trusted = has_step && !awaits_trust(live_->step());
        status_->setText(status_text());
        review_->setVisible(has_step && !trusted);
        editor_->setReadOnly(!trusted);
        for (QAction* action : kernel_actions_) action->setEnabled(trusted && is_whole_kernel(live_->step()));
        for (QAction* action : trial_actions_) action->setEnabled(trusted);
        arguments_->setVisible(trusted && is_whole_kernel(live_->step()));
        if (live_->busy()) return;
        const CodeReport report = live_->trial() ? live_->trial()->report : CodeReport();
        show_report(report);
        arguments_->show_report(report);
    }

    void show_report(const CodeReport& report) {
        shown_ = report.diagnoses;
        findings_->clear();
        for (const Diagnosis& diagnosis : shown_) {
            QString place = diagnosis.place.file == file_at(0) ? QString() : short_name(diagnosis.place.file) + " ";
            if (diagnosis.place.line > 0) place += tr("Line %1: ").arg(diagnosis.place.line);
            const QString text =
                place + to_qt(diagnosis.text) +
                (diagnosis.advice.empty() ? ""
                                          : (diagnosis.text.ends_with('?') ? "\n" : ".\n") + to_qt(diagnosis.advice));
            findings_->addItem(
                new QListWidgetItem(icon(diagnosis.fatal ? "problem" : "note", colour_of(diagnosis)), text));
        }
        raw_log_->setPlainText(to_qt(report.raw_log + "\n" + report.printed).trimmed());
        for (int tab = 0; tab < files_->count(); ++tab) editor_at(tab).mark(shown_, file_at(tab));
    }

    void go_to(const Place& place) {
        for (int tab = 0; tab < files_->count(); ++tab) {
            if (file_at(tab) != place.file) continue;
            files_->setCurrentIndex(tab);
            editor_at(tab).go_to(place.line, place.column);
            editor_at(tab).setFocus();
        }
    }

    CodeEditor& editor_at(int tab) const { return *static_cast<CodeEditor*>(files_->widget(tab)); }
    std::string file_at(int tab) const {
        if (tab > 0) return live_->others().at(tab - 1).name;
        return live_->document() != nullptr ? live_->name() : std::string();
    }

    Workbench& workbench_;
    LiveCode* live_;
    CodeEditor* editor_ = new CodeEditor;
    QTabWidget* files_ = new QTabWidget;
    ArgumentTable* arguments_ = new ArgumentTable(workbench_, *live_);
    QListWidget* findings_ = new QListWidget;
    QPlainTextEdit* raw_log_ = new QPlainTextEdit;
    QLabel* status_ = plain_label();
    QPushButton* review_ = new QPushButton(tr("Review the code…"));
    std::vector<QAction*> kernel_actions_;
    std::vector<QAction*> trial_actions_;
    std::vector<Diagnosis> shown_;
    bool showing_ = false;
};

void install_code_panel(Workbench& workbench) {
    auto* panel = new CodePanel(workbench);
    add_to_title_bar(
        workbench.add_panel("code panel", CodePanel::tr("Code"), panel, Qt::BottomDockWidgetArea, PanelRole::Code),
        panel->make_controls());
}

const Registered<Extension> kCodePanel([] { return Extension{.order = 70, .install = install_code_panel}; });

}  // namespace

void show_code_panel(Workbench& workbench) {
    // A height that the user has chosen stays.
    QDockWidget& panel = workbench.panel(PanelRole::Code);
    show_panel(panel, panel.isHidden() ? workbench.window()->height() * 9 / 20 : 0);
}

}  // namespace wavelens
