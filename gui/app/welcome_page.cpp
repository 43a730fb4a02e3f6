#include "gui/app/welcome_page.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPainterPath>
#include <QPushButton>

#include "gui/app/icons.hpp"
#include "gui/app/style.hpp"
#include "gui/app/workbench.hpp"
#include "gui/files/opener.hpp"
#include "gui/model/background.hpp"
#include "gui/samples/samples.hpp"

namespace wavelens {
namespace {

/// A sample's picture above its name. The picture is made when the card is first painted.
class SampleCard : public QAbstractButton {
public:
    explicit SampleCard(const Sample& sample) : sample_(sample) {
        setText(sample.title);
        setCursor(Qt::PointingHandCursor);
        setAttribute(Qt::WA_Hover);
        setFocusPolicy(Qt::TabFocus);
        setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    }

    QSize sizeHint() const override { return {kPreviewSize.width(), kPreviewSize.height() + caption_height()}; }
    QSize minimumSizeHint() const override { return {90, 40 + caption_height()}; }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        if (!std::exchange(asked_, true)) ask_for_preview();
        const bool lit = underMouse() || hasFocus();
        QPainter painter(this);
        painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
        QPainterPath outline;
        outline.addRoundedRect(QRectF(rect()).adjusted(1, 1, -1, -1), 8, 8);
        painter.fillPath(outline, palette().base());

        const QRect picture(0, 0, width(), height() - caption_height());
        QPainterPath top;
        top.addRect(picture);
        QBrush fill = preview_.isNull() ? QBrush(hairline_colour()) : QBrush(preview_);
        fill.setTransform(QTransform::fromTranslate((picture.width() - kPreviewSize.width()) / 2.0,
                                                    (picture.height() - kPreviewSize.height()) / 2.0));
        painter.fillPath(outline.intersected(top), fill);
        painter.strokePath(outline, QPen(lit ? accent_colour() : hairline_colour(), lit ? 2 : 1));

        const int line = fontMetrics().height();
        const QRect caption(10, picture.bottom() + 8, width() - 20, line);
        painter.setPen(quiet_colour());
        painter.drawText(caption.translated(0, line + 1),
                         fontMetrics().elidedText(sample_.hint, Qt::ElideRight, caption.width()));
        QFont bold = font();
        bold.setBold(true);
        painter.setFont(bold);
        painter.setPen(palette().color(QPalette::Text));
        painter.drawText(caption, painter.fontMetrics().elidedText(text(), Qt::ElideRight, caption.width()));
    }

private:
    int caption_height() const { return 2 * fontMetrics().height() + 18; }

    void ask_for_preview() {
        const auto work = [sample = &sample_] { return sample_preview(*sample); };
        run_in_background(this, work, [this](const Outcome<QImage>& outcome) {
            if (const auto* image = std::get_if<QImage>(&outcome)) preview_ = *image;
            update();
        });
    }

    const Sample& sample_;
    QImage preview_;
    bool asked_ = false;
};

}  // namespace

WelcomePage::WelcomePage(Workbench& workbench) {
    auto* logo = new QLabel;
    logo->setPixmap(icon("wavelens").pixmap({64, 64}, devicePixelRatio()));
    QLabel* title = plain_label(tr("Drop an image here"));
    scale_font(title, 2);
    QLabel* subtitle =
        quiet_label(tr("A scan, a photo or a micrograph. See its spectrum, edit it, and watch the picture change."));
    auto* open = new QPushButton(tr("Open an image…"));
    make_prominent(open);
    open->setMinimumSize(160, 32);
    open->setFocusPolicy(Qt::TabFocus);
    connect(open, &QPushButton::clicked, this, [&workbench] { choose_and_open(workbench); });
    QLabel* invitation = quiet_label(tr("Or try a sample"));

    auto* cards = new QHBoxLayout;
    cards->setSpacing(14);
    cards->addStretch();
    for (const Sample& sample : all_samples()) {
        auto* card = new SampleCard(sample);
        connect(card, &SampleCard::clicked, this, [&workbench, &sample] { open_sample(workbench, sample); });
        cards->addWidget(card);
    }
    cards->addStretch();

    for (QLabel* label : {logo, title, subtitle, invitation}) label->setAlignment(Qt::AlignCenter);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(32, 24, 32, 28);
    column->addStretch(3);
    column->addWidget(logo);
    column->addWidget(title);
    column->addWidget(subtitle);
    column->addSpacing(8);
    column->addWidget(open, 0, Qt::AlignHCenter);
    column->addStretch(2);
    column->addWidget(invitation);
    column->addSpacing(2);
    column->addLayout(cards);
    column->addStretch(3);
}

void WelcomePage::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    QPen dashes(blend(hairline_colour(), accent_colour(), 0.3), 1.5);
    dashes.setDashPattern({5, 4});
    painter.setPen(dashes);
    painter.setBrush(blend(palette().color(QPalette::Window), palette().color(QPalette::Base), 0.6));
    painter.drawRoundedRect(QRectF(rect()).adjusted(12, 12, -12, -12), 12, 12);
}

}  // namespace wavelens
