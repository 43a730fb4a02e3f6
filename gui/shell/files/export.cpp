#include "gui/shell/files/export.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

#include "engine/base/text.hpp"
#include "engine/batch/batch.hpp"
#include "engine/formats/file_access.hpp"
#include "engine/formats/replacing.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/engine_bridge.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

const FileFormat* format_named_by(const QString& name) {
    const FileFormat* format = format_with_suffix("name." + QFileInfo(name).suffix().toStdString());
    return format != nullptr && format->writable ? format : nullptr;
}

QString suggested_suffix(const DocumentModel& document, const ExportRequest& request) {
    if (!request.format_suffix.isEmpty()) return request.format_suffix;
    const FileFormat* own = format_named_by(path_text(document.origin().path));
    // Group 4 is what archives and OCR programs ask for.
    if (request.bitmap || (own != nullptr && own->name == "TIFF")) return ".tif";
    if (request.make && overshoots(document.recipe())) return ".tif";
    return lossless_suffix(document.source().picture());
}

/// Empty where one picture may replace the file. That may take decoding it, so the window is painted meanwhile.
QString refusal_to_replace(const std::filesystem::path& path, bool from_its_raw_bytes) {
    const auto failure = run_and_wait([=] { check_replacing(path, {.from_its_raw_bytes = from_its_raw_bytes}); });
    return failure ? as_sentence(failure->message) : QString();
}

class ExportDialog : public QDialog {
    Q_DECLARE_TR_FUNCTIONS(ExportDialog)

public:
    ExportDialog(QWidget* parent, const DocumentModel& document, const ExportRequest& request)
        : QDialog(parent),
          source_(path_text(document.origin().path)),
          raw_source_(document.origin().raw.has_value()),
          bitmap_(request.bitmap) {
        setWindowTitle(request.title);
        setObjectName("export");
        if (document.book()) {
            one_page_ = tr("Only the page on show is exported. ");
        } else if (const Source& source = document.source(); source.pages() > 1) {
            one_page_ =
                tr("Only page %1 of %2 is exported. A batch writes them all. ").arg(source.page()).arg(source.pages());
        }
        name_->setObjectName("name");
        folder_->setObjectName("folder");
        format_->setObjectName("format");
        compression_->setObjectName("compression");
        depth_->setObjectName("depth");
        strip_->setObjectName("strip");
        losses_->setObjectName("losses");
        depth_->setToolTip(
            tr("Automatic keeps the source's, or writes floats where that would clip over 1% of the signal"));
        strip_->setToolTip(tr(
            "EXIF, XMP, IPTC, GeoTIFF, comments and an instrument's settings. The scale and the colour profile stay"));
        for (const FileFormat& format : file_formats()) {
            if (format.writable) format_->addItem(to_qt(format.name), to_qt(format.suffixes.front()));
        }
        folder_->setAccessibleName(tr("Folder"));
        quality_->setToolTip(tr("From 1 to 100, with no unit. More keeps more detail, in a larger file"));
        quality_->setRange(1, 100);
        quality_->setValue(format_with_suffix("picture.jpg")->usual_quality);
        lay_out();

        connect(name_, &QLineEdit::textChanged, this, &ExportDialog::follow_name);
        connect(format_, &QComboBox::activated, this, [this] {
            const QString name = name_->text();
            const QString stem = format_named_by(name) == nullptr ? name : name.left(name.lastIndexOf('.'));
            name_->setText(stem + format_->currentData().toString());
        });
        connect(compression_, &QComboBox::currentIndexChanged, this, &ExportDialog::follow_compression);
        connect(depth_, &QComboBox::activated, this, &ExportDialog::foresee_losses);
        connect(strip_, &QCheckBox::toggled, this, &ExportDialog::foresee_losses);
        const QString suffix = suggested_suffix(document, request);
        set_path(path_named_after(document, request.name_suffix + suffix));
        name_->setSelection(0, static_cast<int>(name_->text().size() - suffix.size()));
    }

    QString path() const {
        const QString name = QDir(typed_folder(folder_->text())).absoluteFilePath(name_->text().trimmed());
        // "scan v1.2" has no suffix, but "scan.pdf" asks for a format, and is refused by name.
        const QString suffix = QFileInfo(name).suffix();
        return !suffix.isEmpty() && suffix.front().isLetter() ? name : name + format_->currentData().toString();
    }

    WriteOptions options() const {
        return {.compression = compression_->currentData().toString().toStdString(),
                .overwrite = replacing_,
                .quality = quality_->value(),
                .depth = static_cast<Depth>(depth_->currentData().toInt()),
                .strip = strip_->isChecked()};
    }

    /// What will be written, once that is known.
    void set_picture(const Picture& picture) {
        picture_ = picture;
        foresee_losses();
    }

    void accept() override {
        const QFileInfo file(path());
        if (name_->text().trimmed().isEmpty()) return problem_->set_text(tr("Give the file a name."));
        if (!file.dir().exists()) return problem_->set_text(tr("There is no folder %1.").arg(file.path()));
        try {
            check_write_options(to_path(file.fileName()), options());
        } catch (const Error& error) {
            return problem_->set_text(as_sentence(error.what()));
        }
        const bool original = file == QFileInfo(source_);
        const QString warning = original ? tr("It is the original that you are working on.") : QString();
        replacing_ = file.exists();
        if (const QString refusal = replacing_ ? refusal_to_replace(to_path(path()), original && raw_source_) : "";
            !refusal.isEmpty())
            return problem_->set_text(refusal);
        if (!replacing_ || confirm_replacing(this, file.filePath(), warning)) QDialog::accept();
    }

private:
    void lay_out() {
        auto* browse = new QPushButton(tr("&Browse…"));
        browse->setAutoDefault(false);
        connect(browse, &QPushButton::clicked, this, [this] {
            const QString chosen =
                QFileDialog::getSaveFileName(this, windowTitle(), path(), image_name_filters(), nullptr,
                                             QFileDialog::DontConfirmOverwrite | QFileDialog::HideNameFilterDetails);
            if (!chosen.isEmpty()) set_path(chosen);
        });
        auto* place = new QHBoxLayout;
        place->addWidget(folder_);
        place->addWidget(browse);
        folder_->setMinimumWidth(320);
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
        QPushButton* confirm = buttons->addButton(tr("&Export"), QDialogButtonBox::AcceptRole);
        connect(buttons, &QDialogButtonBox::accepted, this, &ExportDialog::accept);
        connect(buttons, &QDialogButtonBox::rejected, this, &ExportDialog::reject);
        form_->addRow(tr("&Name"), name_);
        form_->addRow(tr("Folder"), place);
        form_->addRow(tr("&Format"), format_);
        form_->addRow(tr("C&ompression"), compression_);
        form_->addRow(tr("&Quality"), quality_);
        form_->addRow(tr("&Depth"), depth_);
        form_->addRow(QString(), strip_);
        form_->addRow(losses_);
        form_->addRow(problem_);
        form_->addRow(buttons);
        confirm->setDefault(true);
        form_->setSizeConstraint(QLayout::SetFixedSize);
    }

    void set_path(const QString& path) {
        folder_->setText(QFileInfo(path).path());
        name_->setText(QFileInfo(path).fileName());
    }

    static QString describe_compression(const QString& name) {
        const QMap<QString, QString> texts = {{"none", tr("None")},
                                              {"deflate", tr("Deflate")},
                                              {"best", tr("Deflate, smallest and slowest")},
                                              {"lzw", tr("LZW")},
                                              {"zstd", tr("Zstandard (not every program reads it)")},
                                              {"packbits", tr("PackBits")},
                                              {"jpeg", tr("JPEG (loses detail)")},
                                              {"lossless", tr("Lossless")},
                                              {"lossy", tr("Lossy")}};
        return texts.value(name, name);
    }

    void follow_name() {
        problem_->set_text({});
        const FileFormat* format = format_named_by(name_->text());
        if (format == nullptr || std::exchange(shown_format_, format) == format) return;
        format_->setCurrentText(to_qt(format->name));
        compression_->clear();
        for (const std::string& name : format->compressions) {
            if (name != "g4") {
                compression_->addItem(describe_compression(to_qt(name)), to_qt(name));
            } else if (bitmap_) {
                // The format's default, which suits bitmaps of 4 and 8 bits too.
                compression_->insertItem(0, tr("CCITT Group 4 (if 1 bit a pixel)"), "");
            }
        }
        compression_->setCurrentIndex(0);
        compression_->setEnabled(compression_->count() > 1);

        const QVariant chosen = depth_->currentData();
        depth_->clear();
        depth_->addItem(tr("Automatic"), int(Depth::Automatic));
        for (const Depth depth : format->depths)
            depth_->addItem(depth == Depth::Float    ? tr("Float")
                            : depth == Depth::Bits16 ? tr("16 bits")
                                                     : tr("8 bits"),
                            int(depth));
        depth_->setCurrentIndex(std::max(0, depth_->findData(chosen)));
        depth_->setEnabled(format->depths.size() > 1);
        foresee_losses();
    }

    void foresee_losses() {
        if (!picture_ || shown_format_ == nullptr) return;
        const auto work = [picture = *picture_, name = "name" + shown_format_->suffixes.front(), options = options()] {
            return losses_in_writing(name, picture, options);
        };
        run_in_background(this, work, [this, request = ++requests_](const Outcome<std::vector<std::string>>& outcome) {
            if (request != requests_) return;
            QStringList things;
            if (const auto* lost = std::get_if<0>(&outcome)) {
                for (const std::string& thing : *lost) things << to_qt(thing);
            }
            const QString list = QLocale(QLocale::English, QLocale::UnitedKingdom).createSeparatedList(things);
            const QString loss = tr("This %1 file will lose %2.").arg(to_qt(shown_format_->name), list);
            losses_->set_text((one_page_ + (things.empty() ? QString() : loss)).trimmed());
        });
    }

    void follow_compression() {
        const bool lossy = compression_->currentData() == "jpeg" || compression_->currentData() == "lossy";
        quality_->setVisible(lossy);
        form_->labelForField(quality_)->setVisible(lossy);
    }

    QString source_;
    /// A sentence, for a source of several pages.
    QString one_page_;
    bool raw_source_;
    bool bitmap_;
    bool replacing_ = false;
    const FileFormat* shown_format_ = nullptr;
    QFormLayout* form_ = new QFormLayout(this);
    QLineEdit* name_ = new QLineEdit;
    QLineEdit* folder_ = new QLineEdit;
    QComboBox* format_ = new QComboBox;
    QComboBox* compression_ = new QComboBox;
    QSpinBox* quality_ = new QSpinBox;
    QComboBox* depth_ = new QComboBox;
    QCheckBox* strip_ = new QCheckBox(tr("Leave out the &metadata"));
    Notice* losses_ = new Notice(Severity::Note);
    std::optional<Picture> picture_;
    /// Only the answer to the last is shown.
    int requests_ = 0;
    Notice* problem_ = new Notice(Severity::Problem);
};

void report_failed_export(Workbench& workbench, const Failure& failure) {
    if (failure.cancelled) return workbench.show_message(Severity::Note, ExportDialog::tr("The export was cancelled."));
    workbench.show_message(Severity::Problem,
                           ExportDialog::tr("Nothing was exported. %1").arg(as_sentence(failure.message)));
}

void write_in_background(Workbench& workbench, const std::filesystem::path& path, const Picture& picture,
                         const WriteOptions& options) {
    const QString name = path_text(path.filename());
    const std::shared_ptr<void> progress = workbench.show_progress(ExportDialog::tr("Writing %1").arg(name));
    const auto work = [=] { return write_picture(path, picture, options); };
    run_in_background(&workbench, work, [&workbench, path, progress](const Outcome<std::vector<std::string>>& outcome) {
        if (const auto* failure = std::get_if<Failure>(&outcome)) return report_failed_export(workbench, *failure);
        QStringList sentences = {ExportDialog::tr("Exported %1.").arg(path_text(path))};
        for (const std::string& note : std::get<0>(outcome)) sentences << as_sentence(note);
        workbench.show_message(Severity::Note, sentences.join(' '));
    });
}

}  // namespace

PictureMaker result_maker(const Document& document) {
    if (document.recipe.empty()) return {};
    return [document](Session& session, Depth depth) { return session.finish(document, rounding_for(depth)).picture; };
}

QString lossless_suffix(const Picture& picture) {
    const auto* image = std::get_if<Image>(&picture);
    if (image != nullptr && image->format().complex) return ".npy";
    const Calibration& calibration = metadata_of(picture).calibration;
    const bool beyond_png =
        image != nullptr && (image->format().type == SampleType::F32 || !image->format().is_grey_or_rgb());
    return beyond_png || calibration.pixel_size || calibration.reciprocal_pixel || metadata_of(picture).no_data
               ? ".tif"
               : ".png";
}

void export_picture(Workbench& workbench, const DocumentModel& document, const ExportRequest& request) {
    ExportDialog dialog(workbench.window(), document, request);
    if (request.make) {
        // A failure is reported when the export itself meets it.
        workbench.engine().submit(&dialog, "export's losses", Succession::Wait, job_of(request.make, Depth::Automatic),
                                  [&dialog](const Outcome<Picture>& outcome) {
                                      if (const auto* picture = std::get_if<Picture>(&outcome))
                                          dialog.set_picture(*picture);
                                  });
    } else {
        dialog.set_picture(document.source().picture());
    }
    if (dialog.exec() != QDialog::Accepted) return;
    const std::filesystem::path path = to_path(dialog.path());
    const WriteOptions options = dialog.options();
    remember_folder_of(path);
    if (!request.make) return write_in_background(workbench, path, document.source().picture(), options);

    // It belongs to the window, not to the tab, which may close meanwhile.
    const std::shared_ptr<void> progress =
        workbench.show_progress(ExportDialog::tr("Computing %1").arg(path_text(path.filename())));
    workbench.engine().submit(&workbench, "export " + path.string(), Succession::Wait,
                              job_of(request.make, options.depth),
                              [&workbench, path, options, progress](const Outcome<Picture>& outcome) {
                                  if (const auto* failure = std::get_if<Failure>(&outcome))
                                      return report_failed_export(workbench, *failure);
                                  write_in_background(workbench, path, std::get<Picture>(outcome), options);
                              });
}

void export_text(Workbench& workbench, const QString& title, const QString& filters, const QString& suggestion,
                 const std::function<std::string()>& make) {
    const std::optional<std::filesystem::path> path = ask_file_to_save(workbench.window(), title, filters, suggestion);
    if (!path) return;
    const QString name = path_text(path->filename());
    const std::shared_ptr<void> progress = workbench.show_progress(ExportDialog::tr("Writing %1").arg(name));
    const auto work = [path, make] {
        write_file(*path, make(), true);
        return true;
    };
    run_in_background(&workbench, work, [&workbench, name, progress](const Outcome<bool>& outcome) {
        if (const auto* failure = std::get_if<Failure>(&outcome)) return report_failure(workbench, *failure);
        workbench.show_message(Severity::Note, ExportDialog::tr("Wrote %1.").arg(name));
    });
}

}  // namespace wavelens
