#include "gui/features/recipe/fields.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QInputDialog>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPointer>
#include <QPushButton>
#include <QToolButton>
#include <algorithm>
#include <array>

#include "gui/model/document_model.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/style.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

QHBoxLayout* field_row(Field* field, QWidget* control) {
    auto* row = new QHBoxLayout(field);
    row->setContentsMargins({});
    row->setSpacing(2);
    row->addWidget(control, 1);
    field->setFocusProxy(control);
    return row;
}

QString text_of_value(const std::optional<Value>& value) { return value ? to_qt(to_text(*value)) : QString(); }

/// Keeps from a control the events that `rejects` picks, and lets them go on to its parents or to shortcuts.
class EventGuard : public QObject {
public:
    EventGuard(QWidget* control, std::function<bool(QEvent&)> rejects)
        : QObject(control), rejects_(std::move(rejects)) {
        control->installEventFilter(this);
    }

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (!rejects_(*event)) return false;
        event->ignore();
        return true;
    }

private:
    std::function<bool(QEvent&)> rejects_;
};

/// On X11, text fields claim Emacs's keys too, such as Ctrl+E. They still get those that the window has no use for.
void put_commands_before_field_keys(Workbench& workbench) {
    qApp->installEventFilter(new EventGuard(workbench.window(), [](const QEvent& event) {
        if (event.type() != QEvent::ShortcutOverride) return false;
        const QWidget* field = QApplication::focusWidget();
        if (field == nullptr || !field->testAttribute(Qt::WA_InputMethodEnabled)) return false;
        const auto& key = static_cast<const QKeyEvent&>(event);
        constexpr std::array kEditingKeys{QKeySequence::Cut,  QKeySequence::Copy, QKeySequence::Paste,
                                          QKeySequence::Undo, QKeySequence::Redo, QKeySequence::SelectAll};
        return key.modifiers() == Qt::ControlModifier && key.key() >= Qt::Key_A && key.key() <= Qt::Key_Z &&
               std::ranges::none_of(kEditingKeys, [&](QKeySequence::StandardKey each) { return key.matches(each); });
    }));
}

const Registered<Extension> kFieldKeys([] { return Extension{.install = put_commands_before_field_keys}; });

class FlagField : public Field {
public:
    explicit FlagField(const FieldContext& context) {
        field_row(this, box_);
        connect(box_, &QCheckBox::clicked, this, [set = context.set](bool on) { set(on, false); });
    }

    void show_value(const std::optional<Value>& value) override { box_->setChecked(value && std::get<bool>(*value)); }

private:
    QCheckBox* box_ = new QCheckBox;
};

class ChoiceField : public Field {
public:
    explicit ChoiceField(const FieldContext& context) {
        for (const std::string& choice : context.parameter.choices) box_->addItem(to_qt(choice));
        const std::string& unset = context.parameter.placeholder;
        box_->setPlaceholderText(unset.empty() ? QObject::tr("automatic") : to_qt(unset));
        field_row(this, box_);
        ignore_wheel_unless_focused(box_);
        connect(box_, &QComboBox::textActivated, this, context.set_text);
    }

    void show_value(const std::optional<Value>& value) override {
        box_->setCurrentIndex(box_->findText(text_of_value(value)));
    }

private:
    QComboBox* box_ = new QComboBox;
};

class TextField : public Field {
public:
    explicit TextField(const FieldContext& context) {
        QHBoxLayout* row = field_row(this, line_);
        pass_undo_to_window(line_, line_);
        line_->setPlaceholderText(to_qt(context.parameter.placeholder));
        line_->setMaxLength(std::numeric_limits<int>::max());
        connect(line_, &QLineEdit::editingFinished, this, [this, set_text = context.set_text] {
            if (!line_->isModified()) return;
            line_->setModified(false);
            set_text(line_->text());
        });
        if (!context.parameter.lists_files) return;
        auto* browse = new QAction(icon("open"), QObject::tr("Choose a file…"), this);
        connect(browse, &QAction::triggered, this, [context] {
            const auto path = ask_file_to_open(context.workbench.window(), QObject::tr("Choose a file"), {});
            if (path) context.set(path->string(), false);
        });
        row->addWidget(flat_button(browse));
    }

    void show_value(const std::optional<Value>& value) override {
        if (!line_->isModified() && line_->text() != text_of_value(value)) line_->setText(text_of_value(value));
    }

private:
    QLineEdit* line_ = new QLineEdit;
};

class StrokesField : public Field {
public:
    explicit StrokesField(const FieldContext& context) {
        field_row(this, count_)->addWidget(flat_button(clear_));
        connect(clear_, &QAction::triggered, this, [set = context.set] { set(Strokes(), false); });
    }

    void show_value(const std::optional<Value>& value) override {
        const std::size_t count = value ? std::get<Strokes>(*value).size() : 0;
        count_->setText(count == 0 ? QObject::tr("None painted yet") : QObject::tr("%1 painted").arg(count));
        clear_->setEnabled(count > 0);
    }

private:
    QLabel* count_ = quiet_label();
    QAction* clear_ = new QAction(icon("delete"), QObject::tr("Clear the strokes"), this);
};

class OperandField : public Field {
    Q_DECLARE_TR_FUNCTIONS(OperandField)

public:
    explicit OperandField(FieldContext context) : context_(std::move(context)) {
        field_row(this, button_);
        button_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        button_->setMenu(menu_);
        connect(menu_, &QMenu::aboutToShow, this, &OperandField::fill_menu);
    }

    void show_value(const std::optional<Value>& value) override {
        const QString text = text_of_value(value);
        const std::optional<int> stage = referenced_stage(text.toStdString());
        const std::optional<PageReference> page = referenced_page(text.toStdString());
        const QString name = stage ? stage_name(*stage) : page ? page_name(*page) : text.section('/', -1);
        button_->setText(value ? without_mnemonics(fontMetrics().elidedText(name, Qt::ElideMiddle, 150))
                               : tr("Choose…"));
        button_->setToolTip(plain_tool_tip(text));
    }

private:
    QString stage_name(int stage) const {
        if (stage == 0) return tr("The original");
        const Recipe& recipe = context_.document.recipe();
        if (stage > recipe.size()) return tr("Step %1").arg(stage);
        return tr("Step %1, %2").arg(stage).arg(to_qt(recipe[stage - 1].operation().title));
    }

    static QString page_name(PageReference page) {
        if (!page.relative) return tr("Page %1").arg(page.number);
        if (std::abs(page.number) == 1) return page.number < 0 ? tr("The page before") : tr("The page after");
        return (page.number < 0 ? tr("%1 pages before") : tr("%1 pages after")).arg(std::abs(page.number));
    }

    void offer_pages(const Source& source) {
        menu_->addSeparator();
        for (const char* reference : {"@page1", "@page-1", "@page+1"})
            menu_->addAction(page_name(*referenced_page(reference)), this,
                             [this, reference] { context_.set(reference, false); });
        menu_->addAction(tr("Another page…"), this, [context = context_, pages = source.pages()] {
            bool chosen = false;
            const int page = QInputDialog::getInt(context.workbench.window(), tr("Another page"), tr("Page"), 1, 1,
                                                  pages, 1, &chosen);
            if (chosen) context.set("@page" + std::to_string(page), false);
        });
    }

    void fill_menu() {
        menu_->clear();
        menu_->addAction(icon("open"), tr("A file…"), this, [this] {
            const FieldContext context = context_;
            const auto path =
                ask_file_to_open(context.workbench.window(), tr("Choose the second image"), image_name_filters());
            if (path) context.set(path->string(), false);
        });
        menu_->addSeparator();
        for (const QPointer<DocumentModel> other : context_.workbench.documents()) {
            if (other == &context_.document) continue;
            const QString text = tr("Tab %1, as it is now").arg(without_mnemonics(other->origin().title));
            menu_->addAction(icon("image"), text, this, [this, other] {
                if (other) context_.document.attach(context_.step, context_.parameter.name, *other);
            });
        }
        menu_->addSeparator();
        for (int stage = 0; stage <= context_.step; ++stage) {
            menu_->addAction(without_mnemonics(stage_name(stage)), this,
                             [this, stage] { context_.set("@" + std::to_string(stage), false); });
        }
        if (context_.document.source().pages() > 1) offer_pages(context_.document.source());
        if (context_.parameter.required) return;
        menu_->addSeparator();
        menu_->addAction(tr("None"), this, [this] { context_.set(std::nullopt, false); });
    }

    FieldContext context_;
    QPushButton* button_ = new QPushButton;
    QMenu* menu_ = new QMenu(this);
};

Field* make_field(const FieldContext& context) {
    switch (context.parameter.type) {
        case ParameterType::Number:
        case ParameterType::Integer:
        case ParameterType::Length: return make_number_field(context);
        case ParameterType::Flag: return new FlagField(context);
        case ParameterType::Choice: return new ChoiceField(context);
        case ParameterType::Text: return new TextField(context);
        case ParameterType::Operand: return new OperandField(context);
        case ParameterType::Strokes: break;
    }
    return new StrokesField(context);
}

/// Gives each of its controls a name for screen readers and tests, and a tool tip.
void describe_field(Field& field, const Parameter& parameter, const QString& title) {
    field.setObjectName(to_qt(parameter.name));
    if (field.slider() != nullptr) field.slider()->setObjectName(field.objectName() + " slider");
    for (QWidget* part : {static_cast<QWidget*>(&field), field.focusProxy(), field.slider()}) {
        if (part == nullptr) continue;
        part->setAccessibleName(title);
        part->setToolTip(parameter_tool_tip(parameter));
    }
}

}  // namespace

void FieldRow::set_visible(bool visible) const {
    for (QWidget* part : {label, static_cast<QWidget*>(field), field->slider()}) {
        if (part != nullptr) part->setVisible(visible);
    }
}

QGridLayout* make_field_grid() {
    auto* grid = new QGridLayout;
    grid->setContentsMargins({});
    grid->setColumnMinimumWidth(0, 76);
    grid->setColumnStretch(1, 1);
    grid->setVerticalSpacing(4);
    return grid;
}

FieldRow add_field_row(QGridLayout& grid, const FieldContext& context, const QString& title) {
    Field* field = make_field(context);
    describe_field(*field, context.parameter, title);
    QLabel* label = plain_label(title);
    label->setToolTip(field->toolTip());

    const int row = grid.rowCount();
    grid.addWidget(label, row, 0);
    grid.addWidget(field, row, 1);
    if (QWidget* slider = field->slider()) grid.addWidget(slider, row + 1, 0, 1, 2);
    return {&context.parameter, label, field};
}

QString label_for_name(std::string_view parameter) {
    QString text = to_qt(parameter).replace('-', ' ');
    // Symbols, such as x, k and fx, keep their case.
    if (text.size() > 2 || text == "to") text[0] = text[0].toUpper();
    return text;
}

QString parameter_tool_tip(const Parameter& parameter) {
    QString tip = to_qt(parameter.help);
    if (parameter.type > ParameterType::Length) return plain_tool_tip(tip);
    QString values = to_qt(parameter.accepted());
    // A length's values name their unit. A level's is the image's own, which only its help can say.
    if (!parameter.unit.empty()) {
        values = QObject::tr("%1, in %2")
                     .arg(values, parameter.unit == "°" ? QObject::tr("degrees") : to_qt(parameter.unit));
    } else if (parameter.type != ParameterType::Length && !tip.contains("units")) {
        values = QObject::tr("%1, with no unit").arg(values);
    }
    return plain_tool_tip((tip + '\n' + as_sentence(values.toStdString())).trimmed());
}

void ignore_wheel_unless_focused(QWidget* control) {
    control->setFocusPolicy(Qt::StrongFocus);
    new EventGuard(control,
                   [control](const QEvent& event) { return event.type() == QEvent::Wheel && !control->hasFocus(); });
}

void pass_undo_to_window(QWidget* control, const QLineEdit* line) {
    new EventGuard(control, [line](const QEvent& event) {
        if (event.type() != QEvent::ShortcutOverride || line->isModified()) return false;
        const auto& key = static_cast<const QKeyEvent&>(event);
        return key.matches(QKeySequence::Undo) || key.matches(QKeySequence::Redo);
    });
}

}  // namespace wavelens
