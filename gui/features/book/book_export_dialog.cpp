#include "gui/features/book/book_export_dialog.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QLocale>
#include <QPushButton>
#include <QRegularExpression>
#include <QSettings>
#include <QSpinBox>

#include "engine/batch/spool.hpp"
#include "engine/formats/pdf/recognition.hpp"
#include "gui/model/background.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/style.hpp"

namespace wavelens {
namespace {

/// A format is a suffix, and one for a folder of files ends in this.
constexpr char kFolderMark = '/';
constexpr const char* kLanguageSetting = "book/language";

/// "Chinese (chi_sim)". Whatever is not one of Tesseract's codes for a language that Qt knows stays as it is.
QString language_title(const QString& code) {
    static const QRegularExpression kCode("^[a-z]{3}(_[a-z_]+)?$");
    const auto language = kCode.match(code).hasMatch() ? QLocale::codeToLanguage(code.left(3)) : QLocale::AnyLanguage;
    return language == QLocale::AnyLanguage ? code : QString("%1 (%2)").arg(QLocale::languageToString(language), code);
}

/// "English (eng) + deu" gives "eng+deu".
QString language_codes(QString titles) {
    static const QRegularExpression kTitle(R"([^+(]*\(([^)]*)\))");
    return titles.replace(kTitle, R"(\1)").remove(' ');
}

}  // namespace

BookExportDialog::BookExportDialog(QWidget* parent, DocumentModel& document, std::optional<int> pages, int selected)
    : QDialog(parent),
      document_(document),
      form_(new QFormLayout(this)),
      pages_(new QComboBox),
      format_(new QComboBox),
      name_(new QLineEdit),
      folder_(new QLineEdit),
      quality_(new QSpinBox),
      language_(new QComboBox),
      language_hint_(quietened(plain_label(tr("Makes the PDF searchable. To add a language, install\n"
                                              "its package, such as tesseract-ocr-deu for German.")))),
      title_(new QLineEdit),
      author_(new QLineEdit),
      same_size_(new QCheckBox(tr("Give all pages one &size"))),
      note_(new Notice(Severity::Note)),
      problem_(new Notice(Severity::Problem)) {
    setWindowTitle(tr("Export the book"));
    setObjectName("export book");
    add_choices(pages, selected);
    lay_out();
    recall();
    connect(format_, &QComboBox::currentIndexChanged, this, [this] {
        const QString name = name_->text();
        const bool has_suffix = format_with_suffix(to_path(name)) != nullptr;
        name_->setText((has_suffix ? name.left(name.lastIndexOf('.')) : name) + (writes_folder() ? "" : suffix()));
        quality_->setValue(format().usual_quality);
        follow_format();
    });
    for (const QLineEdit* field : {name_, folder_})
        connect(field, &QLineEdit::textChanged, this, &BookExportDialog::follow_name);
    follow_format();
    name_->setFocus();
}

void BookExportDialog::add_choices(std::optional<int> pages, int selected) {
    pages_->addItem(pages ? tr("All %1").arg(*pages) : tr("All"));
    pages_->addItem(selected == 1 ? tr("The selected one") : tr("The %1 selected").arg(selected));
    pages_->setEnabled(selected > 0);
    format_->addItem(tr("One PDF"), ".pdf");
    format_->addItem(tr("One TIFF"), ".tif");
    for (const FileFormat& format : file_formats()) {
        if (format.writable)
            format_->addItem(tr("A folder of %1 files").arg(to_qt(format.name)),
                             to_qt(format.suffixes.front()) + kFolderMark);
    }
    format_->setMaxVisibleItems(format_->count());
    quality_->setRange(1, 100);
    language_->setEditable(true);
    language_->setInsertPolicy(QComboBox::NoInsert);
    language_->addItem(tr("No"));
    run_in_background(this, installed_languages, [this](const Outcome<std::vector<std::string>>& outcome) {
        const QString typed = language_->currentText();
        QStringList titles;
        if (const auto* languages = std::get_if<0>(&outcome)) {
            for (const std::string& language : *languages) titles << language_title(to_qt(language));
        }
        titles.sort(Qt::CaseInsensitive);
        language_->addItems(titles);
        language_->setCurrentIndex(language_->findText(typed));
        language_->setCurrentText(typed);
    });
}

void BookExportDialog::add_row(const QString& label, QWidget* field, const char* name, const QString& tip) {
    field->setObjectName(name);
    field->setToolTip(tip);
    form_->addRow(label, field);
}

void BookExportDialog::lay_out() {
    auto* browse = new QPushButton(tr("&Browse…"));
    browse->setAutoDefault(false);
    connect(browse, &QPushButton::clicked, this, [this] {
        const QString chosen = QFileDialog::getExistingDirectory(this, windowTitle(), folder_->text());
        if (!chosen.isEmpty()) folder_->setText(chosen);
    });
    folder_->setObjectName("folder");
    folder_->setAccessibleName(tr("Folder"));
    folder_->setMinimumWidth(320);
    auto* place = new QHBoxLayout;
    place->addWidget(folder_);
    place->addWidget(browse);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* confirm = buttons->addButton(tr("&Export"), QDialogButtonBox::AcceptRole);
    connect(buttons, &QDialogButtonBox::accepted, this, &BookExportDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &BookExportDialog::reject);

    add_row(tr("&Name"), name_, "name", tr("That of the file, or of the folder that takes the pages"));
    form_->addRow(tr("Folder"), place);
    add_row(tr("&Format"), format_, "format", tr("Black and white is kept exactly in PDF, TIFF and PNG"));
    add_row(tr("&Pages"), pages_, "pages", tr("Dropped pages are left out"));
    add_row(tr("Picture &quality"), quality_, "quality",
            tr("From 1 to 100, with no unit. More keeps more detail, in a larger file. A PDF's type stays exact"));
    add_row(tr("&Recognise text"), language_, "language",
            tr("Choose one of Tesseract's languages, or type the codes of several: eng+deu"));
    language_hint_->setObjectName("language hint");
    form_->addRow(QString(), language_hint_);
    add_row(tr("&Title"), title_, "title", tr("What a PDF viewer shows for the book"));
    add_row(tr("&Author"), author_, "author", tr("What a PDF viewer shows as its author"));
    add_row({}, same_size_, "same size", tr("Pads the smaller pages with white, each where it lay on its sheet"));
    problem_->setObjectName("problem");
    note_->setObjectName("note");
    for (QWidget* row : std::initializer_list<QWidget*>{note_, problem_, buttons}) form_->addRow(row);
    confirm->setDefault(true);
    form_->setSizeConstraint(QLayout::SetFixedSize);
}

void BookExportDialog::recall() {
    const auto recalled = [this](const char* name, const QVariant& usual) {
        return document_.view_value(QString("export-") + name, usual);
    };
    // A series of pictures is no book to read.
    const bool to_read = frames_pages(document_.recipe()) || document_.recipe().divides() ||
                         !names_book(document_.origin().path) || names_pdf(document_.origin().path);
    format_->setCurrentIndex(std::max(0, format_->findData(recalled("format", to_read ? ".pdf" : ".tif").toString())));
    const bool one_file = document_.book()->files.size() == 1;
    const QFileInfo suggested(path_named_after(document_, one_file ? "-result" : "", Naming::WholeBook));
    // A project may come from a stranger, so it does not choose the folder.
    folder_->setText(suggested.path());
    name_->setText(
        QFileInfo(recalled("name", suggested.fileName() + (writes_folder() ? "" : suffix())).toString()).fileName());
    quality_->setValue(recalled("quality", format().usual_quality).toInt());
    language_->setCurrentText(
        language_title(recalled("language", QSettings().value(kLanguageSetting, tr("No"))).toString()));
    same_size_->setChecked(recalled("same-size", frames_pages(document_.recipe())).toBool());
    title_->setText(to_qt(document_.book()->title));
    author_->setText(to_qt(document_.book()->author));
    if (const QString folder = document_.property("export folder").toString(); !folder.isEmpty())
        folder_->setText(folder);
}

void BookExportDialog::remember() const {
    document_.setProperty("export folder", folder_->text());
    document_.set_view_value("export-format", format_->currentData());
    document_.set_view_value("export-name", QFileInfo(path()).fileName());
    document_.set_view_value("export-quality", quality_->value());
    document_.set_view_value("export-language", language_codes(language_->currentText()));
    document_.set_view_value("export-same-size", same_size_->isChecked());
    QSettings().setValue(kLanguageSetting, language_codes(language_->currentText()));
    document_.edit_book(tr("set the title and author"), [this](Book& book) {
        book.title = title_->text().toStdString();
        book.author = author_->text().toStdString();
    });
}

void BookExportDialog::show_row(QWidget* field, bool shown) {
    field->setVisible(shown);
    if (QWidget* label = form_->labelForField(field)) label->setVisible(shown);
}

void BookExportDialog::follow_format() {
    show_row(quality_, format().holds_text || names_jpeg(to_path("page" + suffix())));
    for (QWidget* field : std::initializer_list<QWidget*>{language_, language_hint_, title_, author_})
        show_row(field, format().holds_text);
    follow_name();
}

void BookExportDialog::follow_name() {
    problem_->set_text({});
    // A suffix that is typed chooses the format.
    const FileFormat* typed = format_with_suffix(to_path(name_->text()));
    if (typed != nullptr && typed->writes_books && (typed != &format() || writes_folder()) && name_->hasFocus())
        format_->setCurrentIndex(format_->findData(to_qt(typed->suffixes.front())));
    const bool resumes = !writes_folder() && QFileInfo::exists(path_text(Spool::folder_for(to_path(path()))));
    note_->set_text(resumes ? tr("An earlier export to this file was not finished. Its pages are used again where "
                                 "nothing about them has changed.")
                            : QString());
}

bool BookExportDialog::writes_folder() const { return format_->currentData().toString().endsWith(kFolderMark); }
QString BookExportDialog::suffix() const { return format_->currentData().toString().remove(kFolderMark); }
const FileFormat& BookExportDialog::format() const { return *format_with_suffix(to_path("page" + suffix())); }
bool BookExportDialog::only_selected() const { return pages_->currentIndex() == 1; }

QString BookExportDialog::path() const {
    const QString name = QDir(typed_folder(folder_->text())).absoluteFilePath(name_->text().trimmed());
    return writes_folder() || format_with_suffix(to_path(name)) == &format() ? name : name + suffix();
}

Destination BookExportDialog::destination() const {
    if (!writes_folder()) return {to_path(path())};
    return {.path = to_path(path()), .folder = true, .suffix = suffix().toStdString(), .split_pages = true};
}

WriteOptions BookExportDialog::options() const {
    WriteOptions options{.overwrite = replacing_, .same_page_size = same_size_->isChecked()};
    // Left alone, it lets the pages of a PDF be copied as they are.
    if (quality_->value() != format().usual_quality && !quality_->isHidden()) options.quality = quality_->value();
    if (!format().holds_text) return options;
    options.title = title_->text().toStdString();
    options.author = author_->text().toStdString();
    if (language_->currentText() != language_->itemText(0))
        options.ocr = language_codes(language_->currentText()).toStdString();
    return options;
}

void BookExportDialog::accept() {
    const QFileInfo target(path());
    if (name_->text().trimmed().isEmpty()) return problem_->set_text(tr("Give the result a name."));
    if (!target.dir().exists()) return problem_->set_text(tr("There is no folder %1.").arg(target.path()));
    try {
        check_write_options(to_path(writes_folder() ? "page" + suffix() : target.fileName()), options());
    } catch (const Error& error) {
        return problem_->set_text(as_sentence(error.what()));
    }
    // The book is read from its files for as long as it is open.
    const std::shared_ptr<const Book> book = document_.book();
    for (const BookFile& file : book->files) {
        const QFileInfo scan(path_text(file.path));
        if (!file.path.empty() && target == (writes_folder() ? QFileInfo(scan.path()) : scan))
            return problem_->set_text(tr("The book's own scans are there. Choose another name."));
    }
    replacing_ = writes_folder() ? target.isDir() && !QDir(target.filePath()).isEmpty() : target.exists();
    const QString warning =
        writes_folder() ? tr("Files with the pages' names are replaced, and any others stay.") : QString();
    if (replacing_ && !confirm_replacing(this, target.filePath(), warning)) return;
    remember();
    QDialog::accept();
}

}  // namespace wavelens
