#include "gui/features/lab/argument_table.hpp"

#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <set>

#include "engine/base/text.hpp"
#include "engine/usercode/reading/wording.hpp"
#include "gui/features/lab/live_code.hpp"
#include "gui/features/recipe/fields.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/style.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

const Registered<FieldWording> kFieldWording([] { return FieldWording{}; });

QStringList string_list(const std::vector<std::string>& texts) {
    QStringList list;
    for (const std::string& text : texts) list << to_qt(text);
    return list;
}

void flag_field(QComboBox& field, bool is_flagged) {
    QPalette colours;
    if (is_flagged) {
        colours.setColor(QPalette::Base, blend(colours.color(QPalette::Base), problem_colour(), 0.2));
        colours.setColor(QPalette::PlaceholderText, blend(problem_colour(), colours.color(QPalette::Text), 0.2));
    }
    field.setPalette(colours);
    field.lineEdit()->setPalette(colours);
    QFont font;
    if (is_flagged) font.setBold(true);
    field.lineEdit()->setFont(font);
}

}  // namespace

ArgumentTable::ArgumentTable(Workbench& workbench, LiveCode& live) : workbench_(workbench), live_(live) {
    setAccessibleName(tr("Arguments of the kernel"));
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
}

std::vector<ArgumentTable::Row> ArgumentTable::rows_of(const CodeReport& report) const {
    std::vector<Row> rows;
    if (report.kernels.size() > 1) {
        const Step& step = live_.step();
        const std::string chosen = step.is_set("passes")         ? step.text("passes")
                                   : step.is_set("name")         ? step.text("name")
                                   : report.launches.size() == 1 ? report.launches.front().kernel
                                                                 : "";
        rows.push_back({tr("Run"),
                        tr("One kernel, or several in turn"),
                        to_qt(chosen),
                        {},
                        string_list(report.kernels) << to_qt(join(report.kernels, " ")),
                        [this](const std::string& text) { live_.choose_kernel(text); },
                        chosen.empty()});
    }
    // A kernel that runs twice has one set of bindings.
    std::set<std::string> shown;
    for (const ShownLaunch& launch : report.launches) {
        if (!shown.insert(launch.kernel).second) continue;
        rows.push_back({.name = to_qt(launch.kernel),
                        .detail = launch.range.empty() ? QString() : tr("Launched on %1").arg(to_qt(launch.range))});
        for (const ShownBinding& argument : launch.arguments) {
            rows.push_back({to_qt(argument.name), to_qt(argument.type), to_qt(argument.choice), to_qt(argument.detail),
                            string_list(argument.choices),
                            [this, name = argument.name](const std::string& text) { live_.bind(name, text); },
                            argument.is_needed});
        }
    }
    if (rows.empty())
        rows.push_back({.name = tr("Arguments"), .detail = tr("They are shown here once the code builds.")});
    return rows;
}

void ArgumentTable::build(const std::vector<Row>& rows) {
    if (QWidget* former = widget()) {
        // First, since a field that loses the focus would hand in its text for a row that is gone.
        for (QObject* child : former->findChildren<QObject*>()) child->disconnect(this);
        // Later, since one of them may be in the middle of a signal.
        takeWidget()->deleteLater();
    }
    auto* content = new QWidget;
    auto* grid = new QGridLayout(content);
    grid->setContentsMargins(6, 2, 6, 2);
    grid->setVerticalSpacing(2);
    grid->setColumnStretch(1, 2);
    grid->setColumnStretch(2, 1);
    cells_.clear();
    for (const Row& row : rows) {
        const std::size_t index = cells_.size();
        const int line = grid->rowCount();
        const Cells& cells = cells_.emplace_back(Cells{plain_label(), row.take ? new QComboBox : nullptr,
                                                       row.take ? quietened(eliding_label()) : quiet_label()});
        cells.name->setText(row.name);
        cells.name->setWordWrap(false);
        if (cells.field == nullptr) {
            QFont bold = cells.name->font();
            bold.setBold(true);
            cells.name->setFont(bold);
            grid->addWidget(cells.name, line, 0, 1, 3);
            grid->addWidget(cells.detail, line + 1, 0, 1, 3);
            continue;
        }
        // What does not fit is in the tool tip.
        cells.detail->setWordWrap(false);
        cells.detail->setMinimumWidth(1);
        constexpr int kFieldLetters = 9;
        cells.field->setObjectName("binding of " + row.name);
        cells.field->setAccessibleName(tr("What %1 gets").arg(row.name));
        cells.field->setEditable(true);
        cells.field->setCompleter(nullptr);
        cells.field->setInsertPolicy(QComboBox::NoInsert);
        cells.field->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        cells.field->setMinimumContentsLength(kFieldLetters);
        ignore_wheel_unless_focused(cells.field);
        pass_undo_to_window(cells.field, cells.field->lineEdit());
        connect(cells.field, &QComboBox::activated, this, [this, index] { take(index); });
        connect(cells.field->lineEdit(), &QLineEdit::editingFinished, this, [this, index] { take(index); });
        grid->addWidget(cells.name, line, 0);
        grid->addWidget(cells.field, line, 1);
        grid->addWidget(cells.detail, line, 2);
    }
    grid->setRowStretch(grid->rowCount(), 1);
    setWidget(content);
}

void ArgumentTable::show_report(const CodeReport& report) {
    std::vector<Row> rows = rows_of(live_.document() != nullptr ? report : CodeReport());
    // The same fields stay, so that the focus does.
    const auto identity = [](const Row& row) { return std::pair(row.name, bool(row.take)); };
    const bool is_new = !std::ranges::equal(rows, rows_, {}, identity, identity);
    if (is_new) build(rows);
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const Row& row = rows[index];
        const auto& [name, field, detail] = cells_[index];
        detail->setText(row.detail);
        detail->setToolTip(plain_tool_tip(row.detail));
        if (field == nullptr) continue;
        name->setToolTip(plain_tool_tip(row.tip));
        field->setToolTip(plain_tool_tip(
            tr("%1. Choose or type what it gets. An empty field goes back to what the code suggests.").arg(row.tip)));
        field->lineEdit()->setPlaceholderText(row.is_needed ? tr("Needed") : QString());
        flag_field(*field, row.is_needed);
        if (!is_new && field->lineEdit()->isModified()) continue;
        field->clear();
        field->addItems(row.choices);
        field->setCurrentIndex(int(row.choices.indexOf(row.text)));
        field->setEditText(row.text);
        field->lineEdit()->setCursorPosition(0);
    }
    rows_ = std::move(rows);
}

void ArgumentTable::take(std::size_t row) {
    QComboBox& field = *cells_[row].field;
    const QString text = field.currentText().trimmed();
    field.lineEdit()->setModified(false);
    if (live_.document() == nullptr || text == rows_[row].text) return;
    rows_[row].text = text;
    try {
        // A copy, since the rows may be replaced meanwhile.
        std::function(rows_[row].take)(text.toStdString());
    } catch (const UsageError& error) {
        workbench_.show_message(Severity::Problem, as_sentence(error.what()));
    }
}

}  // namespace wavelens
