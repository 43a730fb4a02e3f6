// The status bar's description of the current tab's picture.
#include <QLabel>
#include <QStatusBar>

#include "gui/canvas/readout.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/style.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

QString describe_calibration(const Calibration& calibration) {
    const auto pair = [](PerAxis value, double unit) {
        const QString x = significant(value.x / unit), y = significant(value.y / unit);
        return x == y ? x : x + " × " + y;
    };
    if (calibration.reciprocal_pixel)
        return Workbench::tr("%1 nm⁻¹ a pixel").arg(pair(*calibration.reciprocal_pixel, 1e9));
    if (const std::optional<PerAxis> pixel = calibration.pixel_size) {
        // In the unit of the spacings that are measured with it, and so never in pm.
        const DisplayUnit unit = unit_for(std::max(pixel->x, 1e-9));
        return Workbench::tr("%1 %2 a pixel").arg(pair(*pixel, unit.metres), unit.name);
    }
    return calibration.dpi ? Workbench::tr("%1 dpi").arg(pair(*calibration.dpi, 1)) : Workbench::tr("not calibrated");
}

/// The source, and then what the steps change of its size and scale.
QString describe_document(const DocumentModel& document) {
    const auto size_text = [](Size size) { return Workbench::tr("%1 × %2 px").arg(size.width).arg(size.height); };
    const QString dot = "  ·  ";
    const Picture& picture = document.source().picture();
    QString text = size_text(size_of(picture)) + dot + to_qt(describe(picture)) + dot +
                   describe_calibration(document.calibration());
    const std::vector<Plan> plans = settled_plans(document.document(), document.outcome().reports);
    if (plans.empty()) return text;
    const Layout& result = plans.back().output;
    const bool rescaled = result.calibration != document.calibration();
    if (rescaled || result.size != size_of(picture)) text += "  →  " + size_text(result.size);
    if (rescaled) text += dot + describe_calibration(result.calibration);
    return text;
}

void install_description(Workbench& workbench) {
    QLabel* label = plain_label();
    label->setObjectName("description");
    label->setIndent(4);
    label->setMinimumWidth(1);
    workbench.status_bar().addWidget(label);
    const auto refresh = [&workbench, label] {
        const DocumentModel* document = workbench.current_document();
        label->setText(document == nullptr ? QString() : describe_document(*document));
    };
    QObject::connect(&workbench, &Workbench::current_document_changed, label, refresh);
    QObject::connect(&workbench, &Workbench::document_opened, label, [=](DocumentModel* document) {
        QObject::connect(document, &DocumentModel::source_changed, label, refresh);
        QObject::connect(document, &DocumentModel::outcome_changed, label, refresh);
    });
}

const Registered<Extension> kDescription([] { return Extension{.order = 5, .install = install_description}; });

}  // namespace
}  // namespace wavelens
