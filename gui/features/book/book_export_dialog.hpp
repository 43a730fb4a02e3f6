#pragma once

#include <QCoreApplication>
#include <QDialog>

#include "engine/batch/plan.hpp"

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QSpinBox;

namespace wavelens {

class DocumentModel;
class Notice;

/// Asks where and how to write the pages of a book. It remembers the answers in the document's view state.
class BookExportDialog : public QDialog {
    Q_DECLARE_TR_FUNCTIONS(BookExportDialog)

public:
    /// `pages` is how many the book has, where that is known yet.
    BookExportDialog(QWidget* parent, DocumentModel& document, std::optional<int> pages, int selected);

    Destination destination() const;
    WriteOptions options() const;
    bool only_selected() const;

    void accept() override;

private:
    void add_choices(std::optional<int> pages, int selected);
    void lay_out();
    void add_row(const QString& label, QWidget* field, const char* name, const QString& tip);
    void show_row(QWidget* field, bool shown);
    void recall();
    void remember() const;
    void follow_format();
    void follow_name();
    QString path() const;
    QString suffix() const;
    const FileFormat& format() const;
    bool writes_folder() const;

    DocumentModel& document_;
    bool replacing_ = false;
    QFormLayout* form_;
    QComboBox* pages_;
    QComboBox* format_;
    QLineEdit* name_;
    QLineEdit* folder_;
    QSpinBox* quality_;
    QComboBox* language_;
    QLabel* language_hint_;
    QLineEdit* title_;
    QLineEdit* author_;
    QCheckBox* same_size_;
    Notice* note_;
    Notice* problem_;
};

}  // namespace wavelens
