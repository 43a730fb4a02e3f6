// Help > Find a command or step: type a few letters, and press Enter.
#include <QBoxLayout>
#include <QCoreApplication>
#include <QDialog>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QRegularExpression>
#include <QTextDocumentFragment>
#include <QToolBar>
#include <QToolButton>
#include <QTreeWidget>
#include <algorithm>

#include "gui/model/qt_text.hpp"
#include "gui/shell/command_list.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/keyboard.hpp"
#include "gui/shell/style.hpp"
#include "gui/shell/window/search_words.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

/// In lower case and without hyphens or accents, so that "lowpass" finds "Low-pass", and "moire" finds "moiré".
QString folded(const QString& text) {
    static const QRegularExpression kIgnored(R"([-\p{Mn}])");
    return text.normalized(QString::NormalizationForm_D).toCaseFolded().remove(kIgnored);
}

struct SearchEntry {
    explicit SearchEntry(const ListedCommand& command)
        : action(command.action), title(text_without_marks(action->text())), place(command.place.join(" › ")) {
        // An action without a tool tip gives its own text for one.
        const QString tip = action->toolTip();
        help = (Qt::mightBeRichText(tip) ? QTextDocumentFragment::fromHtml(tip).toPlainText() : tip).simplified();
        if (text_without_marks(help) == title) help.clear();
        for (const SearchWords& known : search_words()) {
            if (known.titles.contains(title)) other_words += ' ' + folded(known.words);
        }
    }

    /// Lower is better. Nothing if one of the words is nowhere in it. A step's action is named after its name on the
    /// command line.
    std::optional<int> rank_for(const QStringList& words) const {
        const QString name = folded(title), names = name + ' ' + folded(action->objectName());
        const auto has_all = [&](const QString& text) {
            return std::ranges::all_of(words, [&](const QString& word) { return text.contains(word); });
        };
        const QString phrase = words.join(' ');
        const std::array matches = {name == phrase || folded(action->objectName()).endsWith(' ' + phrase),
                                    name.startsWith(phrase),
                                    (other_words + ' ').contains(' ' + phrase + ' '),
                                    has_all(names),
                                    has_all(names + other_words),
                                    has_all(names + other_words + ' ' + folded(place)),
                                    has_all(names + other_words + ' ' + folded(place + ' ' + help))};
        const auto best = static_cast<int>(std::ranges::find(matches, true) - matches.begin());
        return best < std::ssize(matches) ? std::optional(words.empty() ? 0 : best) : std::nullopt;
    }

    QPointer<QAction> action;
    QString title;
    QString place;
    QString help;
    QString other_words;
};

class CommandSearch : public QDialog {
    Q_DECLARE_TR_FUNCTIONS(CommandSearch)

public:
    explicit CommandSearch(Workbench& workbench) : QDialog(workbench.window()) {
        setObjectName("command search");
        setWindowTitle(tr("Find a command or step"));
        for (const ListedCommand& command : list_commands(workbench)) {
            if (command.action->isVisible()) entries_.emplace_back(command);
        }
        lay_out();
        connect(words_, &QLineEdit::textChanged, this, &CommandSearch::list_matches);
        connect(list_, &QTreeWidget::currentItemChanged, this, &CommandSearch::show_help);
        connect(list_, &QTreeWidget::itemClicked, this, &CommandSearch::accept);
        list_matches();
    }

    /// Null while no row is chosen.
    QAction* chosen() const { return current() != nullptr ? current()->action.data() : nullptr; }

    void accept() override {
        if (chosen() != nullptr && chosen()->isEnabled()) QDialog::accept();
    }

protected:
    /// The keys that the line of text has no use for come here.
    void keyPressEvent(QKeyEvent* event) override {
        const int key = event->key();
        if (key == Qt::Key_Return || key == Qt::Key_Enter) return accept();
        const bool moves = key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp || key == Qt::Key_PageDown;
        // Not by sendEvent(), which would bring back here a key that the list ignores.
        if (moves && !list_->hasFocus()) static_cast<QObject*>(list_)->event(event);
        if (!moves) QDialog::keyPressEvent(event);
    }

private:
    void lay_out() {
        words_->setObjectName("command filter");
        words_->setAccessibleName(tr("Search"));
        words_->setPlaceholderText(tr("Type a part of its name, or what it does"));
        words_->addAction(icon("search"), QLineEdit::LeadingPosition);
        list_->setObjectName("commands");
        list_->setAccessibleName(tr("Commands and steps"));
        list_->setColumnCount(3);
        list_->setHeaderHidden(true);
        list_->setRootIsDecorated(false);
        list_->setUniformRowHeights(true);
        list_->setAllColumnsShowFocus(true);
        list_->setColumnWidth(0, 270);
        list_->setColumnWidth(1, 270);
        help_->setAlignment(Qt::AlignTop);
        help_->setFixedHeight(3 * fontMetrics().lineSpacing());
        auto* column = new QVBoxLayout(this);
        column->addWidget(words_);
        column->addWidget(list_);
        column->addWidget(help_);
        resize(700, 440);
    }

    const SearchEntry* current() const {
        const QTreeWidgetItem* item = list_->currentItem();
        return item != nullptr ? &entries_[item->data(0, Qt::UserRole).toInt()] : nullptr;
    }

    void list_matches() {
        const QStringList words = folded(words_->text()).split(' ', Qt::SkipEmptyParts);
        // What cannot be used now comes last.
        std::vector<std::tuple<bool, int, int>> matches;
        for (int index = 0; index < std::ssize(entries_); ++index) {
            const SearchEntry& entry = entries_[index];
            if (const std::optional<int> rank = entry.action ? entry.rank_for(words) : std::nullopt)
                matches.emplace_back(!entry.action->isEnabled(), *rank, index);
        }
        std::ranges::sort(matches);
        list_->clear();
        for (const auto& [disabled, rank, index] : matches) {
            const SearchEntry& entry = entries_[index];
            auto* item = new QTreeWidgetItem(
                list_, {entry.title, entry.place, entry.action->shortcut().toString(QKeySequence::NativeText)});
            item->setData(0, Qt::UserRole, index);
            item->setForeground(1, quiet_colour());
            item->setDisabled(disabled);
        }
        if (!matches.empty() && !std::get<0>(matches.front())) list_->setCurrentItem(list_->topLevelItem(0));
        show_help();
    }

    void show_help() {
        if (current() != nullptr) return help_->setText(current()->help);
        help_->setText(list_->topLevelItemCount() == 0 ? tr("No command or step has all of these words.")
                                                       : tr("None of these can be used now. Most need an open image."));
    }

    std::vector<SearchEntry> entries_;
    QLineEdit* words_ = new QLineEdit;
    QTreeWidget* list_ = new QTreeWidget;
    QLabel* help_ = quiet_label();
};

void install_command_search(Workbench& workbench) {
    auto* action = new QAction(icon("search"), CommandSearch::tr("Find a &command or step…"), workbench.window());
    action->setIconText(CommandSearch::tr("Find"));
    action->setShortcut(Qt::CTRL | Qt::Key_P);
    set_tool_tip_with_keys(action, CommandSearch::tr("Find a command or step"));
    QObject::connect(action, &QAction::triggered, &workbench, [&workbench] {
        CommandSearch search(workbench);
        if (search.exec() == QDialog::Accepted) search.chosen()->trigger();
    });
    workbench.add_action(Menu::Help, action, Prominence::ToolBar);
}

const Registered<Extension> kCommandSearch([] { return Extension{.order = 99, .install = install_command_search}; });

}  // namespace
}  // namespace wavelens
