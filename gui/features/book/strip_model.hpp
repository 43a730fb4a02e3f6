#pragma once

#include <QAbstractListModel>
#include <QCache>
#include <QImage>
#include <set>

#include "gui/features/book/book_survey.hpp"
#include "gui/model/document_model.hpp"

namespace wavelens {

/// A row for each page of a tab's book, dropped ones too, with what a survey has found. It tells which pages are out of
/// date, and does no work itself.
class StripModel : public QAbstractListModel {
    Q_DECLARE_TR_FUNCTIONS(StripModel)

public:
    /// The name of the page's file.
    static constexpr int kFileRole = Qt::UserRole;
    /// Marks, joined.
    static constexpr int kMarksRole = Qt::UserRole + 1;
    enum Mark { Waiting = 1, Dropped = 2, Flagged = 4, Failed = 8, Corrected = 16 };

    StripModel(DocumentModel& document, QObject* parent);

    DocumentModel& document() const { return document_; }
    /// In the book's order, which is the rows' unless the flagged come first.
    const std::vector<PageId>& pages() const { return pages_; }
    PageId page_at(int row) const { return rows_[row]; }
    /// Of the page that shows this part. -1 for none.
    int row_of(PageId page) const;

    void set_flagged_first(bool first);
    bool flagged_first() const { return flagged_first_; }

    /// Why the page is flagged or has failed.
    QStringList remarks_on(PageId page) const;
    /// These leave out the dropped pages.
    int kept_count() const;
    int flagged_count() const;

    /// Whether the page with this number has no thumbnail at all yet.
    bool lacks_thumbnail(int number) const { return !surveyed_.contains(number); }
    /// Changes when the page's result may.
    const std::string& key_of(int number) const;
    bool is_current(int number) const;
    /// Of the pages in the stack.
    int current_count() const;

    /// `key` is empty for a thumbnail of the scan, which stands in until there is a result.
    void take(int number, std::string key, SurveyedPage page);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    Qt::DropActions supportedDropActions() const override { return Qt::MoveAction; }

private:
    struct Entry {
        std::string key;
        SurveyedPage page;
    };

    void follow_document();
    void arrange();
    void find_flags();
    void set_rows(const std::vector<PageId>& rows);
    const SurveyedPart* part_of(PageId page) const;
    int marks_of(PageId page) const;

    DocumentModel& document_;
    std::shared_ptr<const Book> book_;
    /// That of most pages, and those of the ones with values of their own.
    std::string common_key_;
    std::map<int, std::string> own_keys_;
    std::map<int, Entry> surveyed_;
    std::vector<PageId> pages_;
    std::vector<PageId> rows_;
    std::map<PageId, QStringList> remarks_;
    bool flagged_first_ = false;
    /// By number and part.
    mutable QCache<std::pair<int, int>, QImage> unpacked_;
};

}  // namespace wavelens
