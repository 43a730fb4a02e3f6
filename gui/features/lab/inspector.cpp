// What a log row opens into: the launches of its step, and for each its output, source and arguments.
#include <QBoxLayout>
#include <QComboBox>
#include <QCoreApplication>
#include <QDialog>
#include <QHeaderView>
#include <QLabel>
#include <QListWidget>
#include <QSpinBox>
#include <QSplitter>
#include <QTabWidget>
#include <QTreeWidget>

#include "engine/base/text.hpp"
#include "engine/compute/kernel_files.hpp"
#include "engine/lab/replay.hpp"
#include "engine/usercode/suspects.hpp"
#include "gui/features/lab/code_editor.hpp"
#include "gui/features/lab/lab.hpp"
#include "gui/features/lab/plane_view.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/engine_bridge.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/style.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

std::string source_of_record(const LogRecord& record) {
    if (record.source) return *record.source;
    return std::string(
        embedded_kernel_text(record.file)
            .value_or("// This row has no source of ours: it is a transfer, a message or clFFT's own work."));
}

/// The step that a row's label names: the selected one if it fits, or else the last that does. -1 for none.
int step_of_record(const DocumentModel& model, const LogRecord& record) {
    const Recipe& recipe = model.recipe();
    const auto fits = [&](int index) {
        return index >= 0 && recipe[index].enabled &&
               std::ranges::count(split(record.step, ' '), recipe[index].operation().name) > 0;
    };
    int index = fits(model.selected_step()) ? model.selected_step() : recipe.size() - 1;
    while (index >= 0 && !fits(index)) --index;
    return index;
}

struct Caught {
    std::shared_ptr<const Replay> replay;
    BufferLayout layout;
};

class Inspector : public QDialog {
    Q_DECLARE_TR_FUNCTIONS(Inspector)

public:
    Inspector(Workbench& workbench, const LogRecord& record)
        : QDialog(workbench.window()), engine_(workbench.engine()) {
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle(tr("Kernel inspector"));
        resize(1000, 620);
        lay_out();
        show_record(record);
        const DocumentModel* model = workbench.current_document();
        if (model == nullptr || record.type != LogType::Kernel) {
            launches_->hide();
            tabs_->setTabVisible(0, false);
            return;
        }
        document_ = model->document();
        step_ = step_of_record(*model, record);
        if (step_ < 0) {
            // The rows of the spectrum pane belong to no step.
            document_->recipe = {};
            document_->recipe.append(parse_step("spectrum"));
            step_ = 0;
        }
        replay({.like = record});
    }

private:
    void lay_out() {
        launches_->setObjectName("launches");
        launches_->setToolTip(tr("All that the step launches. Up and Down step through it"));
        view_->setObjectName("buffer view");
        source_->setObjectName("kernel source");
        arguments_->setObjectName("kernel arguments");
        arguments_->setRootIsDecorated(false);
        arguments_->setHeaderLabels({tr("Name"), tr("Type"), tr("Value")});
        arguments_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
        summary_->setTextInteractionFlags(Qt::TextSelectableByMouse);
        buffer_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        // In the order of BufferKind.
        kind_->addItems({tr("Real"), tr("Complex, log magnitude"), tr("Spectrum in slabs"), tr("Gain in slabs"),
                         tr("Packed bits"), tr("Integers"), tr("Bytes")});
        launches_->setAccessibleName(tr("Launches"));
        tabs_->tabBar()->setAccessibleName(tr("Pages"));
        arguments_->setAccessibleName(tr("Arguments"));
        buffer_->setAccessibleName(tr("Buffer"));
        kind_->setAccessibleName(tr("What the buffer holds"));
        width_->setAccessibleName(tr("Width"));
        width_->setToolTip(tr("The length of the buffer's rows, in pixels"));
        width_->setRange(1, 1 << 20);
        width_->setPrefix(tr("Width "));
        width_->setKeyboardTracking(false);

        auto* output = new QWidget;
        auto* choices = new QHBoxLayout;
        for (QWidget* choice : std::initializer_list<QWidget*>{buffer_, kind_, width_}) choices->addWidget(choice);
        choices->addStretch();
        auto* output_column = new QVBoxLayout(output);
        output_column->addLayout(choices);
        output_column->addWidget(view_, 1);
        tabs_->addTab(output, tr("Output"));
        tabs_->addTab(source_, tr("Source"));
        tabs_->addTab(arguments_, tr("Arguments"));
        auto* splitter = new QSplitter;
        splitter->addWidget(launches_);
        splitter->addWidget(tabs_);
        splitter->setSizes({240, 760});
        auto* column = new QVBoxLayout(this);
        scale_font(title_, 1.1, true);
        column->addWidget(title_);
        column->addWidget(summary_);
        column->addWidget(splitter, 1);

        connect(launches_, &QListWidget::currentRowChanged, this, [this](int row) { replay({.index = row}); });
        connect(buffer_, &QComboBox::activated, this,
                [this] { replay({.index = launches_->currentRow(), .argument = buffer_->currentData().toInt()}); });
        connect(kind_, &QComboBox::activated, this, &Inspector::draw);
        connect(width_, &QSpinBox::valueChanged, this, &Inspector::draw);
    }

    void show_record(const LogRecord& record) {
        title_->setText(to_qt(record.name));
        QStringList facts = {to_qt(record.file), to_qt(record.options)};
        if (record.device_ms > 0)
            facts
                << tr("%1 ms, %2 GB/s").arg(record.device_ms, 0, 'f', 3).arg(speed_text(record.gigabytes_per_second()));
        facts.removeAll("");
        summary_->setText(facts.join("   ·   "));
        const std::string source = source_of_record(record);
        source_->setPlainText(to_qt(source));
        const Tokens tokens(source);
        if (const Token* definition = find_definition(tokens, record.name)) source_->go_to(definition->line);

        arguments_->clear();
        buffer_->clear();
        for (int index = 0; index < std::ssize(record.arguments); ++index) {
            const LoggedArgument& argument = record.arguments[index];
            const QString name = argument.name.empty() ? tr("Argument %1").arg(index + 1) : to_qt(argument.name);
            QString value = to_qt(argument.bytes > 0       ? format_bytes(argument.bytes)
                                  : argument.value.empty() ? "null"
                                                           : argument.value);
            if (argument.planes > 0)
                value +=
                    QString(", %1 × %2 × %3").arg(argument.size.width).arg(argument.size.height).arg(argument.planes);
            arguments_->addTopLevelItem(new QTreeWidgetItem({name, to_qt(argument.type), value}));
            // Of a user's kernel only the output comes back from the worker.
            if (argument.bytes > 0 && !argument.type.starts_with("local") && (!record.source || index == 0))
                buffer_->addItem(name, index);
        }
    }

    void replay(const LaunchChoice& choice) {
        if (view_->picture().image.isNull()) view_->show_message(tr("Running the step again…"));
        const auto work = [document = *document_, step = step_, choice](Session& session) {
            Caught caught{std::make_shared<const Replay>(replay_step(session, document, step, choice))};
            if (caught.replay->argument >= 0)
                caught.layout = guess_layout(*caught.replay, size_of(session.evaluate(document, step).picture));
            return caught;
        };
        engine_.submit(this, "replay", Succession::Interrupt, work, [this](Outcome<Caught> outcome) {
            const auto* failure = std::get_if<Failure>(&outcome);
            if (failure == nullptr) return take(std::get<Caught>(std::move(outcome)));
            if (!failure->cancelled) view_->show_message(as_sentence(failure->message));
        });
    }

    void take(Caught caught) {
        caught_ = std::move(caught);
        const Replay& replay = *caught_.replay;
        if (replay.index < 0) {
            launches_->hide();
            tabs_->setCurrentWidget(source_);
            return view_->show_message(
                tr("An output is caught by running its step again, and no step of this tab launches this kernel."));
        }
        const QSignalBlocker quiet_list(launches_);
        const QSignalBlocker quiet_width(width_);
        if (launches_->count() != std::ssize(replay.launches)) {
            launches_->clear();
            for (const LogRecord& launch : replay.launches)
                launches_->addItem(QString("%1  %2").arg(launches_->count() + 1).arg(to_qt(launch.name)));
            launches_->setCurrentRow(replay.index);
        }
        show_record(replay.launches[replay.index]);
        if (replay.argument < 0)
            return view_->show_message(tr("This kernel writes no picture. Choose a buffer above."));
        buffer_->setCurrentIndex(buffer_->findData(replay.argument));
        kind_->setCurrentIndex(static_cast<int>(caught_.layout.kind));
        width_->setValue(caught_.layout.size.width);
        draw();
    }

    void draw() {
        if (!caught_.replay) return;
        const BufferLayout layout{static_cast<BufferKind>(kind_->currentIndex()),
                                  {width_->value(), caught_.layout.size.height}};
        const auto work = [replay = caught_.replay, layout] {
            return picture_of_plane(buffer_values(*replay, layout), false);
        };
        run_in_background(this, work, [this, ticket = ++drawings_](Outcome<PlanePicture> outcome) {
            if (ticket != drawings_) return;
            if (const auto* failure = std::get_if<Failure>(&outcome))
                return view_->show_message(as_sentence(failure->message));
            view_->show_message(tr("The buffer is too small to be read in this way."));
            view_->show_picture(std::get<PlanePicture>(std::move(outcome)));
        });
    }

    EngineBridge& engine_;
    std::optional<Document> document_;
    int step_ = 0;
    Caught caught_;
    int drawings_ = 0;
    QLabel* title_ = plain_label();
    QLabel* summary_ = quiet_label();
    QListWidget* launches_ = new QListWidget;
    QTabWidget* tabs_ = new QTabWidget;
    QComboBox* buffer_ = new QComboBox;
    QComboBox* kind_ = new QComboBox;
    QSpinBox* width_ = new QSpinBox;
    PlaneView* view_ = new PlaneView;
    CodeEditor* source_ = new CodeEditor(true);
    QTreeWidget* arguments_ = new QTreeWidget;
};

}  // namespace

void open_inspector(Workbench& workbench, const LogRecord& record) { (new Inspector(workbench, record))->show(); }

}  // namespace wavelens
