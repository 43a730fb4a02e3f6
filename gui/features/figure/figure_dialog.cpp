// File > Export a figure, and Export the spectrum.

#include <QCheckBox>
#include <QComboBox>
#include <QCoreApplication>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>

#include "engine/formats/file_access.hpp"
#include "gui/canvas/document_view.hpp"
#include "gui/canvas/image_display.hpp"
#include "gui/canvas/image_pane.hpp"
#include "gui/canvas/spectrum_pane.hpp"
#include "gui/features/figure/figure.hpp"
#include "gui/features/figure/figure_preview.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/engine_bridge.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/export.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/style.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

constexpr int kMostLabelledPeaks = 12;
constexpr const char* kPlacesKey = "figure-places";
/// An exported spectrum has a pixel for each bin, between these sides.
constexpr int kSmallestSpectrum = 512;
constexpr int kLargestSpectrum = 4096;

enum class FigureFormat { Pixels, Svg, Pdf };

class FigureDialog : public QDialog {
    Q_DECLARE_TR_FUNCTIONS(FigureDialog)

public:
    FigureDialog(DocumentView& view, QWidget* parent) : QDialog(parent), view_(view), model_(view.model()) {
        setWindowTitle(tr("Export a figure"));
        const FigureOptions usual;
        content_ =
            add_choice("figure-content", tr("Show"),
                       {tr("Image"), tr("Spectrum"), tr("Image and spectrum"), tr("Image with the spectrum inset")});
        area_ = add_choice("figure-area", tr("Area"), {tr("Everything"), tr("The visible part")});
        area_->setCurrentIndex(view.image_pane().fitted() && view.spectrum_pane().fitted() ? 0 : 1);
        scale_bars_ = add_flag("figure-scale-bars", tr("Scale bars"), true);
        colour_bar_ = add_flag("figure-colour-bar", tr("Colour bar"), false);
        colour_bar_->setChecked(shows_colour_bar(view));
        peaks_ = add_number("figure-peaks", tr("Labelled peaks"), {0, kMostLabelledPeaks, 0}, {},
                            tr("How many of the strongest peaks get their spacing, in the picture's unit"));
        peaks_->setSpecialValueText(tr("None"));
        inset_ = add_number("figure-inset", tr("Inset"), {10, 90, usual.inset_size}, " %",
                            tr("In % of the image's shorter side"));
        width_ = add_number("figure-width", tr("Width"), {20, 1000, int(usual.width_mm)}, tr(" mm"),
                            tr("On the page, in mm"));
        dpi_ = add_number("figure-dpi", tr("Resolution"), {72, 2400, usual.dpi}, tr(" dpi"), tr("Pixels to the inch"));
        text_ = add_number("figure-text", tr("Text"), {4, 72, int(usual.text_points)}, tr(" pt"),
                           tr("In points, of 72 to the inch"));
        format_ = add_choice("figure-format", tr("Format"), {tr("PNG, TIFF or JPEG"), tr("SVG"), tr("PDF")});
        for (const QString& entry : model_.view_value(kPlacesKey).toString().split(';', Qt::SkipEmptyParts)) {
            const QStringList parts = entry.split(',');
            const QPointF place(parts.value(1).toDouble(), parts.value(2).toDouble());
            if (std::isfinite(place.x() + place.y())) preview_->places[parts[0]] = place;
        }
        lay_out();
        show_preview();
    }

    FigureOptions options() const {
        return {static_cast<FigureContent>(content_->currentIndex()),
                area_->currentIndex() == 0,
                scale_bars_->isChecked(),
                colour_bar_->isChecked(),
                peaks_->value(),
                double(width_->value()),
                dpi_->value(),
                double(text_->value()),
                inset_->value(),
                preview_->places};
    }

    FigureFormat format() const { return static_cast<FigureFormat>(format_->currentIndex()); }

    void done(int result) override {
        QStringList entries;
        for (const auto& [name, place] : preview_->places)
            entries << QString("%1,%2,%3").arg(name).arg(place.x()).arg(place.y());
        model_.set_view_value(kPlacesKey, entries.join(';'));
        QDialog::done(result);
    }

private:
    /// Each control's value is kept in the view state, under its name.
    template <typename Control, typename Signal>
    Control* keep(Control* control, const char* key, Signal changed) {
        control->setObjectName(key);
        connect(control, changed, this, [this, key](int value) {
            model_.set_view_value(key, value);
            if (buttons_->parent() != nullptr) show_preview();
        });
        return control;
    }

    QComboBox* add_choice(const char* key, const QString& title, const QStringList& choices) {
        auto* box = new QComboBox;
        box->addItems(choices);
        box->setCurrentIndex(std::clamp(model_.view_value(key).toInt(), 0, box->count() - 1));
        form_->addRow(title, box);
        return keep(box, key, &QComboBox::currentIndexChanged);
    }

    QCheckBox* add_flag(const char* key, const QString& title, bool usual) {
        auto* box = new QCheckBox(title);
        box->setChecked(model_.view_value(key, usual).toBool());
        form_->addRow(QString(), box);
        return keep(box, key, &QCheckBox::toggled);
    }

    struct Limits {
        int least;
        int most;
        int usual;
    };

    QSpinBox* add_number(const char* key, const QString& title, Limits limits, const QString& suffix,
                         const QString& help) {
        auto* box = new QSpinBox;
        box->setRange(limits.least, limits.most);
        box->setValue(model_.view_value(key, limits.usual).toInt());
        box->setSuffix(suffix);
        box->setToolTip(help);
        form_->addRow(title, box);
        return keep(box, key, &QSpinBox::valueChanged);
    }

    void lay_out() {
        form_->addRow(QString(), size_);
        form_->addRow(quiet_label(tr("Drag the bars, the labels and the inset to where you want them.")));
        buttons_->button(QDialogButtonBox::Ok)->setText(tr("Export…"));
        QPushButton* reset = buttons_->addButton(tr("Put everything back"), QDialogButtonBox::ResetRole);
        connect(reset, &QPushButton::clicked, this, [this] {
            preview_->places.clear();
            preview_->update();
        });
        connect(content_, &QComboBox::activated, reset, &QPushButton::click);
        connect(buttons_, &QDialogButtonBox::accepted, this, &QDialog::accept);
        connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);
        auto* row = new QHBoxLayout;
        row->addWidget(preview_);
        row->addLayout(form_);
        auto* column = new QVBoxLayout(this);
        column->setSizeConstraint(QLayout::SetFixedSize);
        column->addLayout(row);
        column->addWidget(buttons_);
        content_->setFocus();
    }

    void show_preview() {
        const FigureOptions wanted = options();
        const std::optional<ToneLegend>& legend = view_.image_pane().legend();
        colour_bar_->setEnabled(wanted.content != FigureContent::Spectrum && legend && legend->map);
        peaks_->setEnabled(wanted.content != FigureContent::Image);
        inset_->setEnabled(wanted.content == FigureContent::ImageWithInset);
        view_.engine().cancel(this, "preview");
        QSize size;
        try {
            size = figure_size(view_, wanted);
        } catch (const UsageError& error) {
            preview_->show_problem(as_sentence(error.what()));
        }
        buttons_->button(QDialogButtonBox::Ok)->setEnabled(size.isValid());
        size_->setText(size.isValid() ? tr("%1 × %2 pixels").arg(size.width()).arg(size.height()) : QString());
        const int ticket = ++newest_;
        if (!size.isValid()) return;
        const double detail =
            QSizeF(size).scaled(preview_->size() * devicePixelRatioF(), Qt::KeepAspectRatio).width() / size.width();
        view_.engine().submit(this, "preview", Succession::Wait, figure_parts_maker(view_, wanted, detail),
                              [this, size, wanted, ticket](Outcome<FigureParts> outcome) {
                                  if (ticket != newest_) return;
                                  if (const auto* failure = std::get_if<Failure>(&outcome))
                                      return preview_->show_problem(as_sentence(failure->message));
                                  preview_->show_figure(size, std::get<FigureParts>(std::move(outcome)), wanted);
                              });
    }

    DocumentView& view_;
    DocumentModel& model_;
    QFormLayout* form_ = new QFormLayout;
    QComboBox* content_ = nullptr;
    QComboBox* area_ = nullptr;
    QCheckBox* scale_bars_ = nullptr;
    QCheckBox* colour_bar_ = nullptr;
    QSpinBox* peaks_ = nullptr;
    QSpinBox* inset_ = nullptr;
    QSpinBox* width_ = nullptr;
    QSpinBox* dpi_ = nullptr;
    QSpinBox* text_ = nullptr;
    QComboBox* format_ = nullptr;
    QLabel* size_ = plain_label();
    FigurePreview* preview_ = new FigurePreview;
    /// It gets its parent last, when the dialog is whole.
    QDialogButtonBox* buttons_ = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    int newest_ = 0;
};

void export_drawing(Workbench& workbench, DocumentView& view, const FigureOptions& options, FigureFormat format) {
    const bool svg = format == FigureFormat::Svg;
    const auto make = figure_parts_maker(view, options);
    const QSize size = figure_size(view, options);
    const std::optional<std::filesystem::path> path =
        ask_file_to_save(workbench.window(), FigureDialog::tr("Export the figure"),
                         svg ? FigureDialog::tr("SVG drawings (*.svg)") : FigureDialog::tr("PDF documents (*.pdf)"),
                         path_named_after(view.model(), svg ? "-figure.svg" : "-figure.pdf"));
    if (!path) return;
    const std::shared_ptr<void> progress =
        workbench.show_progress(FigureDialog::tr("Writing %1").arg(path_text(path->filename())));
    const auto tell = [&workbench, path, progress](const Outcome<bool>& outcome) {
        if (const auto* failure = std::get_if<Failure>(&outcome)) return report_failure(workbench, *failure);
        workbench.show_message(Severity::Note, FigureDialog::tr("Exported %1.").arg(path_text(*path)));
    };
    // It belongs to the window, not to the tab, which may close meanwhile.
    workbench.engine().submit(&workbench, "export " + path->string(), Succession::Wait, make,
                              [=, &workbench](Outcome<FigureParts> outcome) {
                                  if (const auto* failure = std::get_if<Failure>(&outcome))
                                      return report_failure(workbench, *failure);
                                  const auto write = [=, parts = std::get<FigureParts>(std::move(outcome))] {
                                      const QByteArray content = (svg ? figure_svg : figure_pdf)(size, parts, options);
                                      write_file(*path, std::string_view(content.data(), content.size()), true);
                                      return true;
                                  };
                                  run_in_background(&workbench, write, tell);
                              });
}

/// A picture without `has_dpi` is of no size on paper.
void export_pixels(Workbench& workbench, DocumentView& view, const FigureOptions& options, ExportRequest request,
                   bool has_dpi) {
    request.make = [=, make = figure_parts_maker(view, options), size = figure_size(view, options)](
                       Session& session, Depth /*depth*/) -> Picture {
        Image image = figure_image(size, make(session), options);
        if (!has_dpi) image.metadata.calibration = {};
        return image;
    };
    request.format_suffix = ".png";
    export_picture(workbench, view.model(), request);
}

void add_view_exports(Workbench& workbench) {
    workbench.add_command(
        Menu::Export, FigureDialog::tr("Export the s&pectrum…"), "wave", [&workbench](DocumentModel& model) {
            const auto [width, height] = size_of(model.source().picture());
            const int side = std::clamp(std::max(width, height), kSmallestSpectrum, kLargestSpectrum);
            export_pixels(
                workbench, DocumentView::of(workbench, model),
                {.content = FigureContent::Spectrum, .scale_bars = false, .width_mm = kMmPerInch, .dpi = side},
                {FigureDialog::tr("Export the spectrum"), "-spectrum"}, false);
        });
    QAction* figure = workbench.add_command(
        Menu::Export, FigureDialog::tr("Export a &figure…"), "image", [&workbench](DocumentModel& model) {
            DocumentView& view = DocumentView::of(workbench, model);
            FigureDialog dialog(view, workbench.window());
            if (dialog.exec() != QDialog::Accepted) return;
            if (dialog.format() != FigureFormat::Pixels)
                return export_drawing(workbench, view, dialog.options(), dialog.format());
            export_pixels(workbench, view, dialog.options(), {FigureDialog::tr("Export the figure"), "-figure"}, true);
        });
    figure->setIconText(FigureDialog::tr("Make a figure"));
    figure->setToolTip(FigureDialog::tr("Export the picture with its scale bar, colour bar, spectrum and spacings"));
    workbench.add_button(figure, CommandRole::Figure);
}

const Registered<Extension> kViewExports([] { return Extension{.order = 89, .install = add_view_exports}; });

}  // namespace
}  // namespace wavelens
