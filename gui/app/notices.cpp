#include "gui/app/notices.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QTimer>
#include <QToolButton>

#include "gui/app/icons.hpp"
#include "gui/app/style.hpp"

namespace wavelens {
namespace {

constexpr std::size_t kMostNoticesShown = 3;
constexpr int kWidestNotice = 680;
constexpr int kNoticeMargin = 36;

QColor colour_of(Severity severity) { return severity == Severity::Problem ? problem_colour() : accent_colour(); }

int reading_time_ms(const QString& text) { return 5000 + 60 * static_cast<int>(text.size()); }

}  // namespace

Notice::Notice(Severity severity, const QString& text) : severity_(severity), label_(plain_label(text)) {
    auto* sign = new QLabel;
    sign->setPixmap(icon(severity == Severity::Problem ? "problem" : "note", colour_of(severity))
                        .pixmap({18, 18}, devicePixelRatio()));
    label_->setWordWrap(true);
    label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    // A long path or a compiler's line must not widen the panel.
    label_->setMinimumWidth(1);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(9, 7, 7, 7);
    row->setSpacing(8);
    row->addWidget(sign);
    row->addWidget(label_, 1);
    if (text.isEmpty()) hide();
}

void Notice::set_text(const QString& text) {
    label_->setText(text);
    setVisible(!text.isEmpty());
}

QString Notice::text() const { return label_->text(); }

void Notice::paintEvent(QPaintEvent* /*event*/) {
    const QColor base = palette().color(QPalette::Base);
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(blend(base, colour_of(severity_), 0.5));
    painter.setBrush(blend(base, colour_of(severity_), 0.09));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
}

NoticeStack::NoticeStack(QWidget* parent) : QWidget(parent) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSizeConstraint(QLayout::SetNoConstraint);
    parent->installEventFilter(this);
    hide();
}

void NoticeStack::post(Message message) {
    if (texts().contains(message.text)) return;
    waiting_.push_back(std::move(message));
    arrange();
}

QStringList NoticeStack::texts() const {
    QStringList all;
    for (const Notice* notice : shown_) all << notice->text();
    for (const Message& message : waiting_) all << message.text;
    return all;
}

bool NoticeStack::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Resize) arrange();
    return false;
}

Notice* NoticeStack::make_notice(const Message& message) {
    auto* notice = new Notice(message.severity, message.text);
    if (!message.button.isEmpty()) {
        auto* button = new QPushButton(message.button);
        notice->layout()->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, notice, action = message.action] {
            dismiss(notice);
            // Not from within the button, which is about to be deleted: the action may open a dialog.
            QTimer::singleShot(0, this, action);
        });
    } else if (message.severity == Severity::Note) {
        QTimer::singleShot(reading_time_ms(message.text), notice, [this, notice] { dismiss(notice); });
    }
    auto* close = new QAction(icon("close"), tr("Dismiss"), notice);
    connect(close, &QAction::triggered, this, [this, notice] { dismiss(notice); });
    notice->layout()->addWidget(flat_button(close));
    return notice;
}

void NoticeStack::dismiss(Notice* notice) {
    std::erase(shown_, notice);
    notice->hide();
    notice->deleteLater();
    arrange();
}

void NoticeStack::arrange() {
    for (; !waiting_.empty() && shown_.size() < kMostNoticesShown; waiting_.pop_front()) {
        Notice* notice = shown_.emplace_back(make_notice(waiting_.front()));
        layout()->addWidget(notice);
        notice->show();
    }
    setVisible(!shown_.empty());
    if (shown_.empty()) return;
    const QSize room = parentWidget()->size();
    const int width = std::min(kWidestNotice, room.width() - 2 * kNoticeMargin);
    layout()->invalidate();
    const int height = std::min(layout()->totalHeightForWidth(width), room.height() - kNoticeMargin);
    setGeometry((room.width() - width) / 2, room.height() - height - kNoticeMargin, width, height);
    raise();
}

}  // namespace wavelens
