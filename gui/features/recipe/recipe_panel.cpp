// The recipe's dock, and the Recipe menu's commands on steps.
#include <QBoxLayout>
#include <QClipboard>
#include <QDockWidget>
#include <QGuiApplication>
#include <QLabel>
#include <QListView>
#include <QMenu>
#include <QPainter>
#include <QScrollArea>
#include <QStyledItemDelegate>
#include <QToolButton>

#include "gui/features/recipe/recipe_list_model.hpp"
#include "gui/features/recipe/step_form.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/keyboard.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/style.hpp"

namespace wavelens {
namespace {

/// After the title, a step's values in a quiet colour, and a sign if it failed or has notes.
class StepDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    static int row_height(const QFontMetrics& metrics) { return metrics.height() + 11; }

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        return {1, row_height(option.fontMetrics)};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& given, const QModelIndex& index) const override {
        QStyleOptionViewItem option = given;
        option.state &= ~QStyle::State_HasFocus;
        if (index.data(Qt::CheckStateRole).toInt() != Qt::Checked)
            option.palette.setColor(QPalette::Text, quiet_colour());
        QStyledItemDelegate::paint(painter, option, index);

        initStyleOption(&option, index);
        const bool selected = option.state.testFlag(QStyle::State_Selected);
        QRect rest = option.widget->style()->subElementRect(QStyle::SE_ItemViewItemText, &option, option.widget);
        rest.adjust(option.fontMetrics.horizontalAdvance(option.text) + 12, 0, -4, 0);
        const bool failed = index.data(RecipeListModel::kFailedRole).toBool();
        if (failed || index.data(RecipeListModel::kHasNotesRole).toBool()) {
            const QIcon sign = failed ? icon("problem", problem_colour()) : icon("note", accent_colour());
            sign.paint(painter, QRect(rest.right() - 16, rest.center().y() - 7, 16, 16), Qt::AlignCenter,
                       selected ? QIcon::Selected : QIcon::Normal);
            rest.adjust(0, 0, -20, 0);
        }
        painter->save();
        painter->setPen(selected ? blend(option.palette.color(QPalette::HighlightedText), accent_colour(), 0.2)
                                 : quiet_colour());
        const QString summary = index.data(RecipeListModel::kSummaryRole).toString();
        painter->drawText(rest, Qt::AlignVCenter, option.fontMetrics.elidedText(summary, Qt::ElideRight, rest.width()));
        painter->restore();
    }
};

class RecipePanel : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(RecipePanel)

public:
    explicit RecipePanel(Workbench& workbench) : workbench_(workbench) {
        list_->setObjectName("recipe");
        list_->setAccessibleName(tr("Steps of the recipe"));
        list_->setModel(steps_);
        list_->setItemDelegate(new StepDelegate(list_));
        list_->setUniformItemSizes(true);
        list_->setDragDropMode(QAbstractItemView::InternalMove);
        list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        list_->setContextMenuPolicy(Qt::ActionsContextMenu);
        scroller_->setWidgetResizable(true);
        scroller_->setFocusPolicy(Qt::NoFocus);
        scroller_->setFrameShape(QFrame::NoFrame);
        hint_->setAlignment(Qt::AlignHCenter | Qt::AlignTop);
        hint_->setMargin(14);
        failure_->setObjectName("failure");
        setMinimumWidth(250);

        auto* column = new QVBoxLayout(this);
        column->setContentsMargins(4, 2, 4, 0);
        column->addLayout(make_commands());
        // It takes all that size_list() allows it, and the form the rest.
        column->addWidget(list_, 1000);
        column->addWidget(hint_);
        column->addWidget(scroller_, 1);
        column->addWidget(failure_);

        // After the commands, so that this has the last word on which of them are enabled.
        connect(&workbench, &Workbench::current_document_changed, this, &RecipePanel::set_document);
        connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &RecipePanel::take_selection);
        set_document(nullptr);
    }

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { size_list(); }

private:
    /// All of its rows, as far as the form leaves room for them, and at least half of the panel.
    void size_list() {
        const int room = height() - list_->y();
        const QWidget* form = scroller_->widget() != nullptr ? scroller_->widget() : hint_;
        const int form_height = std::max(form->heightForWidth(scroller_->width()), form->minimumSizeHint().height());
        const int row = StepDelegate::row_height(list_->fontMetrics());
        const int rows =
            std::clamp(steps_->rowCount(), 2, std::max({room / 2, room - form_height - row, 2 * row}) / row);
        // A most and not a fixed height, which would keep the window from being made smaller.
        list_->setMaximumHeight(rows * row + 2 * list_->frameWidth());
        list_->setMinimumHeight(2 * row);
    }

    void fill_add_menu() {
        add_menu_->setIcon(icon("add"));
        std::map<MenuGroup, QMenu*> groups;
        std::map<std::pair<MenuGroup, std::string>, const Operation*> by_title;
        for (const Operation& operation : all_operations())
            by_title[{operation.group, operation.title + " " + operation.name}] = &operation;
        for (const auto& entry : by_title) {
            const Operation& operation = *entry.second;
            QMenu*& menu = groups[operation.group];
            if (menu == nullptr)
                menu = add_menu_->addMenu(icon(icon_name_of(operation.group)), title_of(operation.group));
            menu->setToolTipsVisible(true);
            QAction* action = menu->addAction(without_mnemonics(to_qt(operation.title)), this,
                                              [this, &operation] { add_step(operation); });
            action->setObjectName("add " + to_qt(operation.name));
            action->setToolTip(plain_tool_tip(to_qt(operation.help)));
        }
    }

    void add_step(const Operation& operation) {
        if (document_ == nullptr || document_->dragging()) return;
        try {
            Step step = Step::suggested(operation);
            step.code_trusted = operation.runs_code;
            document_->add_step(std::move(step));
            parentWidget()->show();
            parentWidget()->raise();
        } catch (const Error& error) {
            workbench_.show_message(Severity::Problem, as_sentence(error.what()));
        }
    }

    QAction* add_step_command(const QString& text, const char* icon_name, const QKeySequence& keys,
                              void (*run)(DocumentModel&, int)) {
        QAction* action = workbench_.add_command(Menu::Recipe, text, icon_name, [run](DocumentModel& document) {
            if (document.selected_step() >= 0) run(document, document.selected_step());
        });
        action->setShortcut(keys);
        set_tool_tip_with_keys(action, text_without_marks(text));
        list_->addAction(action);
        return action;
    }

    QLayout* make_commands() {
        fill_add_menu();
        workbench_.add_action(Menu::Recipe, add_menu_->menuAction());
        up_ = add_step_command(tr("Move the step &up"), "up", tr("Ctrl+Up"),
                               [](DocumentModel& document, int step) { document.move_step(step, step - 1); });
        down_ = add_step_command(tr("Move the step dow&n"), "down", tr("Ctrl+Down"),
                                 [](DocumentModel& document, int step) { document.move_step(step, step + 1); });
        add_step_command(tr("Switch the step &on or off"), "", {}, [](DocumentModel& document, int step) {
            document.set_step_enabled(step, !document.recipe()[step].enabled);
        });
        add_step_command(tr("Dup&licate the step"), "copy", tr("Ctrl+D"), [](DocumentModel& document, int step) {
            document.insert_step(step + 1, document.recipe()[step]);
        });
        add_step_command(tr("&Copy the step as text"), "", {}, [](DocumentModel& document, int step) {
            QGuiApplication::clipboard()->setText(to_qt(to_text(document.recipe()[step])));
        });
        QAction* remove = add_step_command(tr("&Delete the step"), "delete", QKeySequence::Delete,
                                           [](DocumentModel& document, int step) { document.remove_step(step); });

        QToolButton* add = flat_button(add_menu_->menuAction());
        add->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        add->setPopupMode(QToolButton::InstantPopup);
        add->setAutoRaise(false);
        auto* row = new QHBoxLayout;
        row->setSpacing(0);
        row->addWidget(add);
        row->addStretch();
        for (QAction* action : {up_, down_, remove}) row->addWidget(flat_button(action));
        return row;
    }

    void set_document(DocumentModel* document) {
        if (document_ != nullptr) document_->disconnect(this);
        document_ = document;
        // The list moves its selection while rows come and go, which is no choice of the user's.
        following_ = true;
        if (document != nullptr) connect(document, &DocumentModel::changed, this, [this] { following_ = true; });
        steps_->set_document(document);
        if (document != nullptr) {
            connect(document, &DocumentModel::changed, this, &RecipePanel::show_steps);
            connect(document, &DocumentModel::selection_changed, this, &RecipePanel::show_form);
            connect(document, &DocumentModel::selection_changed, this, &RecipePanel::show_failure);
            connect(document, &DocumentModel::outcome_changed, this, &RecipePanel::show_failure);
        }
        add_menu_->menuAction()->setEnabled(document != nullptr);
        show_form();
        show_failure();
    }

    int selected_step() const { return document_ == nullptr ? -1 : document_->selected_step(); }

    void take_selection() {
        const QModelIndexList selected = list_->selectionModel()->selectedRows();
        if (!following_ && document_ != nullptr) document_->select_step(selected.empty() ? -1 : selected.front().row());
    }

    void show_steps() {
        const int count = steps_->rowCount();
        const int step = selected_step();
        following_ = true;
        list_->setCurrentIndex(steps_->index(step));
        following_ = false;
        for (QAction* action : list_->actions()) action->setEnabled(step >= 0);
        up_->setEnabled(step > 0);
        down_->setEnabled(step >= 0 && step < count - 1);

        list_->setVisible(count > 0);
        hint_->setVisible(step < 0);
        if (document_ == nullptr) {
            hint_->setText(
                tr("What you do to an image is listed here, step by step. Each step can be changed, moved or switched "
                   "off later."));
        } else if (count == 0) {
            hint_->setText(
                tr("No steps yet.\n\nChoose one of the Presets for your job, or add a step. To take out a bright spot "
                   "of the spectrum, press N and click it."));
        } else {
            hint_->setText(tr("Select a step to change it."));
        }
        size_list();
    }

    void show_form() {
        show_steps();
        if (auto* former = static_cast<StepForm*>(scroller_->takeWidget())) {
            former->setParent(this);
            former->retire();
        }
        if (selected_step() >= 0) scroller_->setWidget(new StepForm(workbench_, *document_, selected_step()));
        size_list();
    }

    void show_failure() {
        // The Code panel has the errors of the code step that is selected.
        const Step* selected = selected_step() >= 0 ? &document_->recipe()[selected_step()] : nullptr;
        const bool in_code_panel = selected != nullptr && selected->operation().runs_code && selected->code_trusted &&
                                   document_->outcome().failed_step == selected_step();
        const QString failure =
            document_ == nullptr || in_code_panel ? QString() : as_sentence(document_->outcome().failure);
        // A compiler's log can run to pages, and the kernel log has the whole of it.
        constexpr int kLongestFailure = 420;
        const QString brief = shortened(failure, kLongestFailure);
        const bool unseen = !failure.isEmpty() && brief != failure_->text() && visibleRegion().isEmpty();
        if (unseen) workbench_.show_message(Severity::Problem, brief);
        failure_->set_text(brief);
        failure_->setToolTip(plain_tool_tip(failure));
    }

    Workbench& workbench_;
    DocumentModel* document_ = nullptr;
    bool following_ = false;
    RecipeListModel* steps_ = new RecipeListModel(this);
    QListView* list_ = new QListView;
    QLabel* hint_ = quiet_label();
    QScrollArea* scroller_ = new QScrollArea;
    Notice* failure_ = new Notice(Severity::Problem);
    QMenu* add_menu_ = new QMenu(tr("&Add step"), this);
    QAction* up_ = nullptr;
    QAction* down_ = nullptr;
};

void install_recipe_panel(Workbench& workbench) {
    workbench.add_panel("recipe panel", RecipePanel::tr("Recipe"), new RecipePanel(workbench), Qt::RightDockWidgetArea,
                        PanelRole::Recipe);
}

const Registered<Extension> kRecipePanel([] { return Extension{.order = -1, .install = install_recipe_panel}; });

}  // namespace
}  // namespace wavelens
