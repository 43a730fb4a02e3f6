#include <QBoxLayout>
#include <QCoreApplication>
#include <QFileInfo>
#include <QLabel>
#include <QMainWindow>
#include <QMenuBar>
#include <QPainter>
#include <QPainterPath>
#include <QPushButton>
#include <QToolButton>
#include <algorithm>

#include "gui/features/recipe/jobs.hpp"
#include "gui/features/samples/samples.hpp"
#include "gui/model/background.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/files/opener.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/style.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

constexpr int kMostRecentButtons = 4;

/// What the window shows while no tab is open: an invitation to drop an image, the recent files, and a sample for each
/// preset.
class WelcomePage : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(WelcomePage)

public:
    explicit WelcomePage(Workbench& workbench);

protected:
    void paintEvent(QPaintEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    void list_recent_files();

    Workbench& workbench_;
    QBoxLayout* recent_;
};

/// A sample's picture above the name of its job. The picture is made when the card is first painted.
class SampleCard : public QAbstractButton {
public:
    SampleCard(const Job& job, const Sample& sample) : job_(job), sample_(sample) {
        setText(job.title);
        setAccessibleDescription(job.summary);
        setToolTip(WelcomePage::tr("Open a sample, with this preset applied"));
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
        const double scale = 1.0 * kPreviewSize.width() / std::max(preview_.width(), 1);
        fill.setTransform(QTransform::fromTranslate((picture.width() - kPreviewSize.width()) / 2.0,
                                                    (picture.height() - kPreviewSize.height()) / 2.0)
                              .scale(scale, scale));
        painter.fillPath(outline.intersected(top), fill);
        painter.strokePath(outline, QPen(lit ? accent_colour() : hairline_colour(), lit ? 2 : 1));

        const int line = fontMetrics().height();
        const QRect caption(10, picture.bottom() + 8, width() - 20, line);
        painter.setPen(quiet_colour());
        painter.drawText(caption.translated(0, line + 1),
                         fontMetrics().elidedText(job_.summary, Qt::ElideRight, caption.width()));
        QFont bold = font();
        bold.setBold(true);
        painter.setFont(bold);
        painter.setPen(palette().color(QPalette::Text));
        painter.drawText(caption, painter.fontMetrics().elidedText(text(), Qt::ElideRight, caption.width()));
    }

private:
    int caption_height() const { return 2 * fontMetrics().height() + 18; }

    void ask_for_preview() {
        const auto work = [sample = &sample_, ratio = devicePixelRatio()] { return sample_preview(*sample, ratio); };
        run_in_background(this, work, [this](const Outcome<QImage>& outcome) {
            if (const auto* image = std::get_if<QImage>(&outcome)) preview_ = *image;
            update();
        });
    }

    const Job& job_;
    const Sample& sample_;
    QImage preview_;
    bool asked_ = false;
};

WelcomePage::WelcomePage(Workbench& workbench) : workbench_(workbench), recent_(new QHBoxLayout) {
    setObjectName("welcome page");
    auto* logo = new QLabel;
    logo->setPixmap(icon("wavelens").pixmap({48, 48}, devicePixelRatio()));
    QLabel* title = plain_label(tr("Drop an image or a folder here"));
    scale_font(title, 2);
    QLabel* subtitle =
        quiet_label(tr("A scan, a photo or a micrograph. See its spectrum, edit it, and watch the picture change."));
    auto* open = new QPushButton(tr("Open an image…"));
    make_prominent(open);
    open->setMinimumSize(160, 32);
    setFocusProxy(open);
    open->setAutoDefault(true);
    connect(open, &QPushButton::clicked, this, [&workbench] { choose_and_open(workbench); });
    auto* open_book = new QPushButton(icon("book"), tr("Open a folder as a book…"));
    open_book->setMinimumSize(160, 32);
    open_book->setAutoDefault(true);
    connect(open_book, &QPushButton::clicked, this, [&workbench] { choose_and_open_book(workbench); });
    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    buttons->addWidget(open);
    buttons->addWidget(open_book);
    buttons->addStretch();
    QLabel* invitation = quiet_label(tr("Or see a preset at work on a sample"));

    auto* cards = new QHBoxLayout;
    cards->setSpacing(14);
    cards->addStretch();
    for (const Job& job : all_jobs()) {
        const Sample& sample = *std::ranges::find(all_samples(), job.preset, &Sample::preset);
        auto* card = new SampleCard(job, sample);
        connect(card, &SampleCard::clicked, this, [&workbench, &sample] { open_sample(workbench, sample); });
        cards->addWidget(card);
    }
    cards->addStretch();

    auto* heading = new QHBoxLayout;
    heading->setSpacing(14);
    heading->addStretch();
    heading->addWidget(logo);
    heading->addWidget(title);
    heading->addStretch();
    for (QLabel* label : {subtitle, invitation}) label->setAlignment(Qt::AlignCenter);
    recent_->setAlignment(Qt::AlignCenter);
    // The list is cleared from a menu, while this page may be in sight.
    connect(static_cast<QMainWindow*>(workbench.window())->menuBar(), &QMenuBar::triggered, this,
            &WelcomePage::list_recent_files, Qt::QueuedConnection);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(32, 24, 32, 28);
    column->addStretch(3);
    column->addLayout(heading);
    column->addWidget(subtitle);
    column->addSpacing(8);
    column->addLayout(buttons);
    column->addSpacing(4);
    column->addLayout(recent_);
    column->addStretch(2);
    column->addWidget(invitation);
    column->addSpacing(2);
    column->addLayout(cards);
    column->addStretch(3);
}

void WelcomePage::list_recent_files() {
    while (const std::unique_ptr<QLayoutItem> item{recent_->takeAt(0)}) delete item->widget();
    for (const QString& file : recent_files().mid(0, kMostRecentButtons)) {
        const QString name = fontMetrics().elidedText(QFileInfo(file).fileName(), Qt::ElideMiddle, 170);
        auto* action = new QAction(icon("recent"), without_mnemonics(name));
        action->setToolTip(plain_tool_tip(file));
        connect(action, &QAction::triggered, this, [this, file] { workbench_.open_file(to_path(file)); });
        QToolButton* button = text_button(action);
        button->setObjectName("recent file");
        button->setMinimumWidth(40);
        action->setParent(button);
        recent_->addWidget(button);
    }
}

void WelcomePage::showEvent(QShowEvent* /*event*/) { list_recent_files(); }

void WelcomePage::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    QPen dashes(blend(hairline_colour(), accent_colour(), 0.3), 1.5);
    dashes.setDashPattern({5, 4});
    painter.setPen(dashes);
    painter.setBrush(blend(palette().color(QPalette::Window), palette().color(QPalette::Base), 0.6));
    painter.drawRoundedRect(QRectF(rect()).adjusted(12, 12, -12, -12), 12, 12);
}

void install_welcome(Workbench& workbench) { workbench.set_welcome(new WelcomePage(workbench)); }

const Registered<Extension> kWelcome([] { return Extension{.order = -2, .install = install_welcome}; });

}  // namespace
}  // namespace wavelens
