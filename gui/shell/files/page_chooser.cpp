// The tool bar's controls for a file with several pages.
#include <QAbstractSpinBox>
#include <QBoxLayout>
#include <QCoreApplication>
#include <QLabel>
#include <QLineEdit>
#include <QRegularExpression>
#include <QToolBar>
#include <QToolButton>
#include <algorithm>

#include "engine/project/book.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/page_turner.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/keyboard.hpp"
#include "gui/shell/style.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

/// Takes "2" or "2b".
class PageBox : public QAbstractSpinBox {
public:
    explicit PageBox(std::function<void(int direction)> step) : step_(std::move(step)) {
        connect(lineEdit(), &QLineEdit::textEdited, this, [this] { typing_ = true; });
    }

    /// What is being typed stays.
    void show_page(PageId page, int pages) {
        setFixedWidth(std::max(40, fontMetrics().horizontalAdvance(QString::number(pages) + 'b') + 16));
        const QString name = to_qt(to_text(page));
        if (!typing_ && name != text()) lineEdit()->setText(name);
    }

    std::optional<PageId> take_typed() {
        if (!std::exchange(typing_, false)) return std::nullopt;
        try {
            return parse_page_id(text().toStdString());
        } catch (const UsageError&) {
            return std::nullopt;
        }
    }

    QValidator::State validate(QString& input, int& /*position*/) const override {
        static const QRegularExpression kPage("^[0-9]{0,9}[abAB]?$");
        return kPage.match(input).hasMatch() ? QValidator::Acceptable : QValidator::Invalid;
    }

    void stepBy(int steps) override {
        typing_ = false;
        if (steps != 0) step_(steps > 0 ? 1 : -1);
    }

protected:
    StepEnabled stepEnabled() const override { return StepUpEnabled | StepDownEnabled; }

private:
    std::function<void(int)> step_;
    /// Enter clears the line's own isModified() before editingFinished().
    bool typing_ = false;
};

class PageChooser : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(PageChooser)

public:
    explicit PageChooser(Workbench& workbench) : workbench_(workbench) {
        setObjectName("page chooser");
        page_->setObjectName("page");
        count_->setObjectName("page count");
        page_->setButtonSymbols(PageBox::NoButtons);
        page_->setAlignment(Qt::AlignCenter);
        page_->setAccessibleName(tr("Page"));
        page_->setToolTip(tr("The page, counted from 1. The halves of the third scan are 3a and 3b"));
        auto* row = new QHBoxLayout(this);
        row->setContentsMargins(0, 0, 4, 0);
        row->addStretch();
        row->addWidget(flat_button(previous_));
        row->addWidget(plain_label(tr("Page")));
        row->addWidget(page_);
        row->addWidget(count_);
        row->addWidget(flat_button(next_));
        previous_->setShortcut(QKeySequence::MoveToPreviousPage);
        next_->setShortcut(QKeySequence::MoveToNextPage);
        for (QAction* action : {previous_, next_}) set_tool_tip_with_keys(action, action->text());
        connect(previous_, &QAction::triggered, this, [this] { turn_to(neighbour(-1)); });
        connect(next_, &QAction::triggered, this, [this] { turn_to(neighbour(1)); });
        connect(page_, &PageBox::editingFinished, this, &PageChooser::turn_to_typed);

        entry_ = workbench.tool_bar().addWidget(this);
        for (QAction* action : {previous_, next_}) workbench.add_action(Menu::View, action);
        connect(&workbench, &Workbench::current_document_changed, this, &PageChooser::refresh);
        connect(&workbench, &Workbench::document_opened, this, [this](DocumentModel* document) {
            connect(document, &DocumentModel::changed_at_leisure, this, &PageChooser::refresh);
            connect(
                document, &DocumentModel::outcome_changed, this,
                [this, document = QPointer(document)] {
                    if (!document) return;
                    // The second part of a page that has turned out to stay whole.
                    const RecipeOutcome& outcome = document->outcome();
                    const bool known = document->outcome_is_current() && outcome.failure.empty();
                    if (known && document->source().page_id().part > parts_of(outcome.reports))
                        document->show_page(document->source().with_part(1), document->origin());
                    refresh();
                },
                Qt::QueuedConnection);
        });
        refresh();
    }

private:
    void refresh() {
        const DocumentModel* document = workbench_.current_document();
        const bool divided = document != nullptr && parts_of(document->outcome().reports) > 1;
        const bool has_pages = document != nullptr && (document->source().pages() > 1 || divided);
        entry_->setVisible(has_pages);
        previous_->setEnabled(has_pages && neighbour(-1));
        next_->setEnabled(has_pages && neighbour(1));
        if (!has_pages) return;
        const PageId page = turner_->wanted().value_or(document->source().page_id());
        const int count = document->source().pages();
        page_->show_page(divided ? page : page.whole(), count);
        // Once they are split, there are more pages than numbers.
        const QString scans = count == 1 ? tr("of %1 scan") : tr("of %1 scans");
        count_->setText((document->recipe().divides() ? scans : tr("of %1")).arg(count));
    }

    /// In the book's order, where the tab is one. Other pages are taken to be divided until they are seen not to be.
    std::optional<PageId> neighbour(int direction) const {
        const DocumentModel& document = *workbench_.current_document();
        const PageId shown = turner_->wanted().value_or(document.source().page_id());
        const std::shared_ptr<const Book> book = document.book();
        if (!book) {
            const int page = shown.number + direction;
            return page >= 1 && page <= document.source().pages() ? std::optional<PageId>(page) : std::nullopt;
        }
        const std::vector<PageId> pages = arranged_pages(*book, [&](int number) {
            const bool known = number == document.source().page() && document.outcome_is_current();
            return known ? parts_of(document.outcome().reports) : document.recipe().divides() ? kMostParts : 1;
        });
        const auto is_shown = [&](PageId page) { return page == shown || page == shown.whole(); };
        const auto place = std::ranges::find_if(pages, is_shown) - pages.begin() + direction;
        return place >= 0 && place < std::ssize(pages) ? std::optional(pages[place]) : std::nullopt;
    }

    void turn_to_typed() {
        std::optional<PageId> page = page_->take_typed();
        if (const DocumentModel* document = workbench_.current_document(); document != nullptr && page) {
            page->number = std::min(page->number, document->source().pages());
            if (!document->recipe().divides()) page = page->whole();
        }
        turn_to(page);
    }

    void turn_to(const std::optional<PageId>& page) {
        if (DocumentModel* document = workbench_.current_document(); document != nullptr && page)
            turner_->turn(*document, *page);
        refresh();
    }

    Workbench& workbench_;
    QAction* entry_ = nullptr;
    QAction* previous_ = new QAction(icon("previous"), tr("Previous page"), this);
    QAction* next_ = new QAction(icon("next"), tr("Next page"), this);
    PageBox* page_ = new PageBox([this](int direction) { turn_to(neighbour(direction)); });
    QLabel* count_ = plain_label();
    PageTurner* turner_ = new PageTurner(workbench_, this, [this] { refresh(); });
};

void install_page_chooser(Workbench& workbench) { new PageChooser(workbench); }

const Registered<Extension> kPageChooser([] { return Extension{.order = 100, .install = install_page_chooser}; });

}  // namespace
}  // namespace wavelens
