// Times several versions of a step's code, and says whether their outputs agree.
#include <QBoxLayout>
#include <QComboBox>
#include <QDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QTreeWidget>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/lab/trials.hpp"
#include "engine/usercode/code.hpp"
#include "engine/usercode/templates.hpp"
#include "gui/canvas/readout.hpp"
#include "gui/features/lab/lab.hpp"
#include "gui/model/engine_bridge.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/notices.hpp"

namespace wavelens {
namespace {

/// The powers of two in its range; for a float, its ends and its default.
QString suggested_values(const Parameter& parameter) {
    QStringList values;
    for (int power = 1; power <= 64 && parameter.type == ParameterType::Integer; power *= 2) {
        if (power >= parameter.minimum && power <= parameter.maximum) values << QString::number(power);
    }
    if (values.size() < 2 && std::isfinite(parameter.minimum)) {
        values = {QString::number(parameter.minimum), to_qt(*parameter.default_text),
                  QString::number(parameter.maximum)};
        values.removeDuplicates();
    }
    return values.join(' ');
}

std::vector<std::string> listed_words(const QString& text) {
    std::vector<std::string> words;
    for (const QString& word : QString(text).replace(',', ' ').split(' ', Qt::SkipEmptyParts))
        words.push_back(word.toStdString());
    return words;
}

class CompareDialog : public QDialog {
    Q_DECLARE_TR_FUNCTIONS(CompareDialog)

public:
    CompareDialog(Workbench& workbench, Document document, int index)
        : QDialog(workbench.window()),
          engine_(workbench.engine()),
          document_(std::move(document)),
          index_(index),
          step_(document_.recipe[index]) {
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle(tr("Compare versions of step %1").arg(index + 1));
        resize(820, 300);
        results_->setObjectName("comparison");
        results_->setRootIsDecorated(false);
        results_->setAlternatingRowColors(true);
        results_->setHeaderLabels(
            {tr("Version"), tr("Best, ms"), tr("GB/s"), tr("Speed"), tr("Output, against the first")});
        results_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
        results_->setAccessibleName(tr("Results"));
        way_->setAccessibleName(tr("What to compare"));
        entries_->setAccessibleName(tr("The values, or the other expression"));
        run_->setObjectName("run comparison");
        run_->setDefault(true);
        way_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        auto* row = new QHBoxLayout;
        row->addWidget(way_);
        row->addWidget(entries_, 1);
        row->addWidget(run_);
        auto* column = new QVBoxLayout(this);
        column->addLayout(row);
        column->addWidget(problem_);
        column->addWidget(results_, 1);

        connect(way_, &QComboBox::currentIndexChanged, this, [this](int chosen) {
            entries_->setText(ways_.at(chosen).suggestion);
            entries_->setEnabled(ways_.at(chosen).takes_text);
        });
        connect(run_, &QPushButton::clicked, this, &CompareDialog::run);
        using Offers = std::pair<std::vector<DeclaredValue>, std::optional<Version>>;
        run_in_background(
            this,
            [step = step_] { return Offers(read_declarations(written_source(step)).values, own_transform_for(step)); },
            [this](const Outcome<Offers>& outcome) {
                const auto* offers = std::get_if<Offers>(&outcome);
                if (offers != nullptr && offers->second) {
                    offer(tr("Against our 2-D transform"),
                          {false, {}, [this, ours = *offers->second](const QString&) {
                               return std::vector<Version>{{tr("This version").toStdString(), step_}, ours};
                           }});
                }
                offer_ways(offers != nullptr ? offers->first : std::vector<DeclaredValue>());
            });
    }

private:
    struct Way {
        bool takes_text = true;
        QString suggestion;
        /// From what was typed. Throws UsageError.
        std::function<std::vector<Version>(const QString&)> versions;
    };

    void offer(const QString& title, Way way) {
        ways_.push_back(std::move(way));
        way_->addItem(title);
    }

    /// This version, and another on the same inputs.
    std::vector<Version> against(const std::string& label, const char* parameter, const std::string& value) const {
        Step other(step_.operation());
        other.code_trusted = true;
        other.set(parameter, value);
        for (const std::string& input : given_inputs(step_)) other.set(input, step_.text(input));
        if (step_.is_set("values")) other.set("values", step_.text("values"));
        return {{tr("This version").toStdString(), step_}, {label, other}};
    }

    void offer_ways(const std::vector<DeclaredValue>& values) {
        for (const DeclaredValue& value : values) {
            const auto versions = [this, parameter = value.parameter](const QString& text) {
                std::vector<double> numbers;
                for (const std::string& word : listed_words(text))
                    numbers.push_back(std::get<double>(parameter.parse(word)));
                return versions_over(step_, parameter.name, numbers);
            };
            offer(tr("Over values of %1").arg(to_qt(value.parameter.name)),
                  {true, suggested_values(value.parameter), versions});
        }
        if (!is_whole_kernel(step_)) {
            return offer(tr("Against another expression"),
                         {true, to_qt(step_.text("code")), [this](const QString& text) {
                              return against(tr("The other").toStdString(), "code", text.toStdString());
                          }});
        }
        offer(tr("Over work-group sizes"), {true, "8x8 16x16 32x8 64x1", [this](const QString& text) {
                                                std::vector<Version> versions;
                                                for (const std::string& size : listed_words(text))
                                                    versions.emplace_back(Version{size, step_}).step.set("local", size);
                                                return versions;
                                            }});
        offer(tr("Against a file…"),
              {false, {}, [this](const QString&) {
                   const auto path =
                       ask_file_to_open(this, tr("Choose the other kernel"), tr("Kernels (*.cl *.cu);;All files (*)"));
                   return path ? against(path->filename().string(), "file", path->string()) : std::vector<Version>();
               }});
        for (const KernelTemplate& entry : kernel_templates()) {
            offer(tr("Against the template %1").arg(to_qt(entry.title)),
                  {false, {}, [this, &entry](const QString&) { return against(entry.title, "code", entry.text); }});
        }
    }

    void run() {
        if (ways_.empty()) return;
        problem_->set_text({});
        std::vector<Version> versions;
        try {
            versions = ways_.at(way_->currentIndex()).versions(entries_->text());
        } catch (const UsageError& error) {
            problem_->set_text(as_sentence(error.what()));
        }
        if (versions.empty()) return;
        results_->clear();
        run_->setEnabled(false);
        const auto work = [document = document_, index = index_, versions](Session& session) {
            return compare_versions(session, document, index, versions);
        };
        engine_.submit(this, "compare", Succession::Interrupt, work,
                       [this](const Outcome<std::vector<VersionResult>>& outcome) {
                           run_->setEnabled(true);
                           if (const auto* failure = std::get_if<Failure>(&outcome))
                               return problem_->set_text(as_sentence(failure->message));
                           show_results(std::get<std::vector<VersionResult>>(outcome));
                       });
    }

    void show_results(const std::vector<VersionResult>& results) {
        const VersionResult* first = nullptr;
        for (const VersionResult& result : results) {
            QStringList cells = {to_qt(result.label), {}, {}, {}, to_qt(result.failure).section('\n', 0, 0)};
            if (result.failure.empty()) {
                if (first == nullptr) first = &result;
                cells[1] = QString::number(result.device_ms, 'f', 3);
                cells[2] = speed_text(double(result.bytes_moved) / result.device_ms / 1e6);
                cells[3] = significant(first->device_ms / result.device_ms, 3) + "×";
                cells[4] = first == &result ? QString() : to_qt(describe(result.difference));
            }
            auto* item = new QTreeWidgetItem(results_, cells);
            for (const int column : {1, 2, 3}) item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
            if (!result.failure.empty()) item->setToolTip(4, plain_tool_tip(to_qt(result.failure)));
        }
    }

    EngineBridge& engine_;
    Document document_;
    int index_;
    Step step_;
    std::vector<Way> ways_;
    QComboBox* way_ = new QComboBox;
    QLineEdit* entries_ = new QLineEdit;
    QPushButton* run_ = new QPushButton(tr("Run"));
    Notice* problem_ = new Notice(Severity::Problem);
    QTreeWidget* results_ = new QTreeWidget;
};

}  // namespace

void open_comparison(Workbench& workbench, const Document& document, int index) {
    (new CompareDialog(workbench, document, index))->show();
}

}  // namespace wavelens
