#include <QAbstractSpinBox>
#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMouseEvent>
#include <QSlider>
#include <algorithm>
#include <cmath>

#include "gui/features/recipe/fields.hpp"
#include "gui/features/recipe/recipe_list_model.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/style.hpp"

namespace wavelens {
namespace {

constexpr int kSliderPositions = 1000;

/// Between a slider's travel, from 0 to 1, and values. Typing can go beyond it.
struct SliderScale {
    double low = 0;
    double high = 1;
    bool logarithmic = false;
    bool whole = false;

    double travel_of(double value) const {
        value = std::clamp(value, low, high);
        return logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
    }

    /// Rounded to about what one position can tell apart.
    double value_at(double travel) const {
        const double exact = logarithmic ? low * std::pow(high / low, travel) : std::lerp(low, high, travel);
        const double scale =
            whole ? 1 : std::pow(10, 2 - std::floor(std::log10(logarithmic ? exact : (high - low) * 0.9999)));
        return std::clamp(std::round(exact * scale) / scale, low, high);
    }
};

std::optional<SliderScale> slider_scale(const Parameter& parameter, const Picture& source) {
    SliderScale scale{parameter.minimum, parameter.maximum, parameter.logarithmic,
                      parameter.type == ParameterType::Integer};
    const Size size = size_of(source);
    if (parameter.type == ParameterType::Length || (scale.whole && parameter.unit == "px"))
        scale.high = std::min<double>(scale.high, std::max({size.width, size.height, 16}));
    // A level is in the image's own units, which no declaration can know.
    const auto* image = std::get_if<Image>(&source);
    if (parameter.name == "level" && std::isinf(scale.high) && image != nullptr &&
        image->format().type != SampleType::F32) {
        return SliderScale{.high = image->format().white(), .whole = true};
    }
    if (!std::isfinite(scale.high - scale.low) || scale.high <= scale.low) return std::nullopt;
    if (scale.logarithmic && scale.low <= 0) scale.low = scale.whole ? 1 : scale.high / 1000;
    return scale;
}

/// Takes any text, which the parameter then judges: "0.2 mm", or nothing for the default.
class NumberBox : public QAbstractSpinBox {
public:
    explicit NumberBox(std::function<void(int)> step) : step_(std::move(step)) {}

    using QAbstractSpinBox::lineEdit;
    void stepBy(int steps) override { step_(steps); }

protected:
    StepEnabled stepEnabled() const override { return StepUpEnabled | StepDownEnabled; }

private:
    std::function<void(int)> step_;
};

/// Is down before it jumps to a click, so that the jump belongs to the drag that follows.
class DirectSlider : public QSlider {
public:
    DirectSlider() : QSlider(Qt::Horizontal) {}

protected:
    void mousePressEvent(QMouseEvent* event) override {
        if (event->button() == Qt::LeftButton) setSliderDown(true);
        QSlider::mousePressEvent(event);
    }

    void mouseReleaseEvent(QMouseEvent* event) override {
        QSlider::mouseReleaseEvent(event);
        if (event->buttons() == Qt::NoButton) setSliderDown(false);
    }

    void hideEvent(QHideEvent* /*event*/) override { setSliderDown(false); }
};

class NumberField : public Field {
public:
    explicit NumberField(FieldContext context)
        : context_(std::move(context)), scale_(slider_scale(context_.parameter, context_.document.source().picture())) {
        const Parameter& parameter = context_.parameter;
        auto* row = new QHBoxLayout(this);
        row->setContentsMargins({});
        row->addWidget(box_, 1);
        if (!parameter.unit.empty()) {
            QLabel* unit = quiet_label(to_qt(parameter.unit));
            unit->setWordWrap(false);
            row->addWidget(unit);
        }
        setFocusProxy(box_);
        ignore_wheel_unless_focused(box_);
        pass_undo_to_window(box_, box_->lineEdit());
        box_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        const bool is_limit = parameter.name.starts_with("min-") || parameter.name.starts_with("max-");
        box_->lineEdit()->setPlaceholderText(!parameter.placeholder.empty() ? to_qt(parameter.placeholder)
                                             : parameter.required           ? QObject::tr("needed")
                                             : is_limit                     ? QObject::tr("no limit")
                                                                            : QObject::tr("automatic"));
        connect(box_->lineEdit(), &QLineEdit::textEdited, this, [this] { typing_ = true; });
        connect(box_, &QAbstractSpinBox::editingFinished, this, &NumberField::take_typed_text);
        if (scale_) make_slider();
    }

    QWidget* slider() const override { return slider_; }

    void show_value(const std::optional<Value>& value) override {
        value_ = value;
        QString text;
        if (const Length* length = current_length()) {
            text = shown_number(length->amount) + " " + (length->unit.empty() ? "px" : to_qt(length->unit));
        } else if (value) {
            text = shown_number(std::get<double>(*value));
        }
        if (!typing_ && box_->text() != text) box_->lineEdit()->setText(text);
        if (slider_ == nullptr || slider_->isSliderDown()) return;
        const QSignalBlocker quiet(slider_);
        slider_->setValue(static_cast<int>(std::lround(scale_->travel_of(amount()) * slider_->maximum())));
    }

private:
    static QString shown_number(double value) { return QString::number(value, 'g', std::abs(value) < 1 ? 5 : 7); }

    const Length* current_length() const { return value_ ? std::get_if<Length>(&*value_) : nullptr; }

    /// How many pixels the length's own unit is. Nothing for pixels, or where there is no calibration to say.
    std::optional<double> pixels_per_unit() const {
        const Length* length = current_length();
        if (length == nullptr || length->unit.empty() || !context_.document.calibration().metres_per_pixel())
            return std::nullopt;
        return Length{1, length->unit}.in_pixels(context_.document.calibration()).x;
    }

    /// A length's is in pixels.
    double amount() const {
        if (const Length* length = current_length()) return length->amount * pixels_per_unit().value_or(1);
        if (value_) return std::get<double>(*value_);
        return scale_ ? scale_->value_at(0.5) : 0;
    }

    void set_amount(double amount) {
        amount = std::clamp(amount, context_.parameter.minimum, context_.parameter.maximum);
        if (context_.parameter.type != ParameterType::Length) return context_.set(amount, true);
        const std::optional<double> unit = pixels_per_unit();
        context_.set(unit ? Length{brief_number(amount / *unit).toDouble(), current_length()->unit} : Length{amount},
                     true);
    }

    void make_slider() {
        slider_ = new DirectSlider;
        const double span = scale_->high - scale_->low;
        slider_->setMaximum(scale_->whole && !scale_->logarithmic && span < kSliderPositions ? static_cast<int>(span)
                                                                                             : kSliderPositions);
        slider_->setSingleStep(slider_->maximum() == kSliderPositions ? 10 : 1);
        slider_->setPageStep(std::max(slider_->maximum() / 10, 1));
        ignore_wheel_unless_focused(slider_);
        connect(slider_, &QSlider::sliderPressed, &context_.document, &DocumentModel::begin_drag);
        connect(slider_, &QSlider::sliderReleased, &context_.document, &DocumentModel::end_drag);
        connect(slider_, &QSlider::valueChanged, this,
                [this](int position) { set_amount(scale_->value_at(1.0 * position / slider_->maximum())); });
    }

    void take_typed_text() {
        if (!std::exchange(typing_, false)) return;
        box_->lineEdit()->setModified(false);
        // Half the world's keypads have a decimal comma.
        context_.set_text(box_->text().replace(',', '.'));
    }

    void step(int steps) {
        take_typed_text();
        double size = 1;
        if (context_.parameter.type != ParameterType::Integer && !(scale_ && scale_->whole)) {
            const double measure =
                scale_ && !scale_->logarithmic ? (scale_->high - scale_->low) / 20 : std::abs(amount()) / 2;
            if (measure > 0) size = std::pow(10, std::floor(std::log10(measure)) - 1);
        }
        const double next = amount() + steps * size;
        set_amount(std::abs(next) < size / 1e6 ? 0 : QString::number(next, 'g', 10).toDouble());
    }

    FieldContext context_;
    std::optional<SliderScale> scale_;
    std::optional<Value> value_;
    NumberBox* box_ = new NumberBox([this](int steps) { step(steps); });
    QSlider* slider_ = nullptr;
    /// Not the line's isModified(), which the box resets before it reports Enter.
    bool typing_ = false;
};

}  // namespace

Field* make_number_field(const FieldContext& context) { return new NumberField(context); }

}  // namespace wavelens
