#include "gui/features/batch/output_form.hpp"

#include <QAction>
#include <QComboBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSettings>
#include <QToolButton>

#include "engine/base/error.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/style.hpp"

namespace wavelens {
namespace {

constexpr const char* kFormatSetting = "batch/format";
// The choices of format that are not a suffix.
constexpr const char* kOneBook = "book";
constexpr const char* kOnePdf = "pdf book";
constexpr const char* kSplitTiff = "pages";

}  // namespace

OutputForm::OutputForm()
    : form_(new QFormLayout(this)),
      folder_(new QLineEdit),
      format_(new QComboBox),
      book_name_(new QLineEdit),
      existing_(new QComboBox) {
    format_->addItem(tr("As each input"), "");
    format_->addItem(tr("One TIFF of all pages"), kOneBook);
    format_->addItem(tr("One PDF of all pages"), kOnePdf);
    format_->addItem(tr("A TIFF for each page"), kSplitTiff);
    for (const FileFormat& format : file_formats()) {
        const QString name = names_book("file" + format.suffixes.front())
                                 ? tr("A %1 for each file").arg(to_qt(format.name))
                                 : to_qt(format.name);
        if (format.writable) format_->addItem(name, to_qt(format.suffixes.front()));
    }
    format_->setMaxVisibleItems(format_->count());
    format_->setCurrentIndex(std::max(0, format_->findData(QSettings().value(kFormatSetting, ""))));
    existing_->addItems({tr("Skip the page"), tr("Replace the file")});

    auto* browse = new QAction(icon("open"), tr("Choose the folder for the results"), this);
    connect(browse, &QAction::triggered, this, [this] {
        const QString start = QFileInfo(folder_->text()).isDir() ? folder_->text() : QFileInfo(folder_->text()).path();
        const QString chosen = QFileDialog::getExistingDirectory(this, tr("Folder for the results"), start);
        if (!chosen.isEmpty()) folder_->setText(chosen);
    });
    form_->setContentsMargins(2, 0, 2, 0);
    form_->setVerticalSpacing(4);
    add_row(tr("Save in"), folder_, "batch folder", tr("The folder for the results. It is made if it is missing"),
            flat_button(browse));
    add_row(tr("Format"), format_, "batch format",
            tr("The format of the results. TIFF holds bitmaps as CCITT Group 4"));
    add_row(tr("Name"), book_name_, "batch book name", tr("The name of the one file that takes all pages"));
    add_row(tr("If it exists"), existing_, "batch existing", tr("What to do where a result's file is there already"));

    connect(format_, &QComboBox::currentIndexChanged, this, &OutputForm::follow_format);
    connect(format_, &QComboBox::activated, this,
            [this] { QSettings().setValue(kFormatSetting, format_->currentData()); });
    follow_format();
}

void OutputForm::add_row(const QString& label, QWidget* field, const char* name, const QString& tip, QWidget* beside) {
    field->setObjectName(name);
    field->setAccessibleName(label);
    field->setToolTip(tip);
    field->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    if (beside == nullptr) return form_->addRow(label, field);
    auto* row = new QHBoxLayout;
    row->setSpacing(2);
    row->addWidget(field, 1);
    row->addWidget(beside);
    form_->addRow(label, row);
}

void OutputForm::follow_format() {
    const bool book = format_->currentData() == kOneBook || format_->currentData() == kOnePdf;
    if (const QString name = book_name_->text(); book && names_book(to_path(name)))
        book_name_->setText(name.left(name.lastIndexOf('.')) + (format_->currentData() == kOnePdf ? ".pdf" : ".tif"));
    book_name_->setVisible(book);
    form_->labelForField(book_name_)->setVisible(book);
}

void OutputForm::suggest_for(const std::filesystem::path& input) {
    folder_->setText(writable_or_home(path_text(input.parent_path())).filePath("results"));
    const QString folder_name = path_text(input.parent_path().filename());
    book_name_->setText((folder_name.isEmpty() ? tr("book") : folder_name) + ".tif");
    follow_format();
}

Destination OutputForm::destination() const {
    const std::filesystem::path folder = to_path(typed_folder(folder_->text()));
    if (!folder.is_absolute())
        throw UsageError(tr("Choose a folder for the results, or give its whole path").toStdString());
    const QString format = format_->currentData().toString();
    if (format == kSplitTiff) return {folder, true, ".tif", true};
    if (format != kOneBook && format != kOnePdf) return {folder, true, format.toStdString()};
    std::filesystem::path name = to_path(book_name_->text().trimmed());
    if (name.empty()) throw UsageError(tr("Give the file a name").toStdString());
    if (!names_book(name)) name += format == kOnePdf ? ".pdf" : ".tif";
    return {folder / name};
}

bool OutputForm::replaces() const { return existing_->currentIndex() == 1; }

}  // namespace wavelens
