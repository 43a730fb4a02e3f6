#include "gui/features/lab/code_editor.hpp"

#include <QFontDatabase>
#include <QPainter>
#include <QRegularExpression>
#include <QScrollBar>
#include <QSyntaxHighlighter>
#include <QTextBlock>
#include <QToolTip>

#include "gui/model/qt_text.hpp"
#include "gui/shell/style.hpp"

namespace wavelens {
namespace {

constexpr int kIndent = 4;
constexpr int kGutterPadding = 6;

/// Dark on a light theme, and light on a dark one.
QColor ink(int hue) { return QColor::fromHsl(hue, 170, dark_palette() ? 175 : 88); }

class OpenClHighlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& text) override {
        // One group for each colour. At any place the first that matches wins, so nothing is found inside a comment.
        static const QRegularExpression lexeme(
            R"((//\s@.*)|(//.*|/\*.*?(?:\*/|$))|("(?:\\.|[^"])*"|\b\d[\w.]*)|(^\s*#\s*\w+))"
            R"(|\b((?:__)?(?:kernel|global|local|constant|private)|__(?:global|device|host|shared|constant|restrict)__|const|restrict|volatile|static|inline|if|else|for)"
            R"(|while|do|return|break|continue|switch|case|default|typedef|struct|union|enum|sizeof)\b)"
            R"(|\b((?:u?(?:char|short|int|long)|float|half|double)(?:2|3|4|8|16)?|void|bool|size_t|unsigned)\b)"
            R"(|\b(get_\w+|(?:thread|block)Idx|(?:block|grid)Dim|__syncthreads|(?:read|write)_image\w+|barrier|v(?:load|store)\w+|convert_\w+|atomic_\w+|CLK_\w+)\b)");
        const std::array colours = {ink(130), quiet_colour(), ink(25), ink(330), ink(275), ink(215), ink(185)};

        qsizetype start = 0;
        setCurrentBlockState(kPlain);
        if (previousBlockState() == kInComment) {
            const qsizetype end = text.indexOf("*/");
            start = end < 0 ? text.size() : end + 2;
            setFormat(0, int(start), quiet_colour());
            if (end < 0) setCurrentBlockState(kInComment);
        }
        for (auto matches = lexeme.globalMatch(text, start); matches.hasNext();) {
            const QRegularExpressionMatch match = matches.next();
            setFormat(int(match.capturedStart()), int(match.capturedLength()),
                      colours.at(match.lastCapturedIndex() - 1));
            if (match.captured().startsWith("/*") && !match.captured().mid(2).endsWith("*/"))
                setCurrentBlockState(kInComment);
        }
    }

private:
    static constexpr int kPlain = 0;
    static constexpr int kInComment = 1;
};

}  // namespace

QColor colour_of(const Diagnosis& diagnosis) { return diagnosis.fatal ? problem_colour() : ink(38).lighter(125); }

CodeEditor::CodeEditor(bool read_only) : gutter_(new QWidget(this)) {
    setReadOnly(read_only);
    setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    setLineWrapMode(NoWrap);
    setTabStopDistance(kIndent * fontMetrics().horizontalAdvance(' '));
    setAcceptDrops(false);
    setAccessibleName(QObject::tr("Code"));
    auto* highlighter = new OpenClHighlighter(static_cast<QObject*>(this));
    highlighter->setDocument(document());
    follow_palette(this, [this, highlighter] {
        // New colours are no edit.
        const QSignalBlocker quiet(this);
        highlighter->rehighlight();
    });
    gutter_->installEventFilter(this);
    connect(this, &QPlainTextEdit::blockCountChanged, this, &CodeEditor::place_gutter);
    connect(this, &QPlainTextEdit::updateRequest, gutter_, qOverload<>(&QWidget::update));
    place_gutter();
}

void CodeEditor::replace_text(const QString& text) {
    if (text == toPlainText()) return;
    const int position = textCursor().position();
    const int scrolled = verticalScrollBar()->value();
    setPlainText(text);
    QTextCursor cursor = textCursor();
    cursor.setPosition(std::min(position, document()->characterCount() - 1));
    setTextCursor(cursor);
    verticalScrollBar()->setValue(scrolled);
}

void CodeEditor::mark(const std::vector<Diagnosis>& diagnoses, const std::string& file) {
    marks_.clear();
    QList<QTextEdit::ExtraSelection> selections;
    for (const Diagnosis& diagnosis : diagnoses) {
        const QTextBlock block = document()->findBlockByNumber(diagnosis.place.line - 1);
        if (diagnosis.place.file != file || !block.isValid()) continue;
        const auto [entry, is_first] = marks_.try_emplace(diagnosis.place.line, Mark{colour_of(diagnosis)});
        entry->second.text += to_qt(diagnosis.text + "\n" + diagnosis.advice).trimmed() + "\n";
        QTextEdit::ExtraSelection line{QTextCursor(block)};
        line.format.setBackground(blend(QPalette().color(QPalette::Base), colour_of(diagnosis), 0.15));
        line.format.setProperty(QTextFormat::FullWidthSelection, true);
        if (is_first) selections << line;
        if (diagnosis.place.column == 0) continue;
        QTextEdit::ExtraSelection word{QTextCursor(block)};
        word.cursor.setPosition(block.position() +
                                std::max(0, std::min(diagnosis.place.column - 1, block.length() - 2)));
        word.cursor.movePosition(QTextCursor::EndOfWord, QTextCursor::KeepAnchor);
        if (!word.cursor.hasSelection()) word.cursor.movePosition(QTextCursor::NextCharacter, QTextCursor::KeepAnchor);
        word.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        word.format.setUnderlineColor(colour_of(diagnosis));
        selections << word;
    }
    setExtraSelections(selections);
    gutter_->update();
}

void CodeEditor::go_to(int line, int column) {
    const QTextBlock block = document()->findBlockByNumber(line - 1);
    if (!block.isValid()) return;
    QTextCursor cursor(block);
    cursor.setPosition(block.position() + std::clamp(column - 1, 0, block.length() - 1));
    setTextCursor(cursor);
    centerCursor();
}

bool CodeEditor::event(QEvent* event) {
    // Until something is typed here, Undo and Redo are the document's.
    if (event->type() == QEvent::ShortcutOverride && !document()->isUndoAvailable() && !document()->isRedoAvailable()) {
        const auto* key = static_cast<QKeyEvent*>(event);
        if (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)) return false;
    }
    return QPlainTextEdit::event(event);
}

void CodeEditor::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    place_gutter();
}

void CodeEditor::keyPressEvent(QKeyEvent* event) {
    if (!isReadOnly() && event->key() == Qt::Key_Tab && !textCursor().hasSelection()) {
        return insertPlainText(QString(kIndent - textCursor().positionInBlock() % kIndent, ' '));
    }
    if (event->key() == Qt::Key_Backtab) {
        QWidget::focusNextPrevChild(false);  // NOLINT(bugprone-parent-virtual-call): an editor's own refuses.
        return;
    }
    if (isReadOnly() || (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter))
        return QPlainTextEdit::keyPressEvent(event);
    const QString before = textCursor().block().text().left(textCursor().positionInBlock());
    const auto indent =
        std::ranges::find_if_not(before, [](QChar letter) { return letter.isSpace(); }) - before.begin();
    insertPlainText("\n" + before.left(indent) + QString(before.endsWith('{') ? kIndent : 0, ' '));
    ensureCursorVisible();
}

bool CodeEditor::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QPlainTextEdit::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto mark = marks_.find(cursorForPosition(help->pos()).blockNumber() + 1);
    QToolTip::showText(help->globalPos(),
                       mark == marks_.end() ? QString() : plain_tool_tip(mark->second.text.trimmed()), this);
    return true;
}

bool CodeEditor::eventFilter(QObject* watched, QEvent* event) {
    if (watched != gutter_ || event->type() != QEvent::Paint) return QPlainTextEdit::eventFilter(watched, event);
    paint_gutter();
    return true;
}

void CodeEditor::place_gutter() {
    const int width = fontMetrics().horizontalAdvance(QString::number(std::max(blockCount(), 10))) + 2 * kGutterPadding;
    setViewportMargins(width, 0, 0, 0);
    gutter_->setGeometry(contentsRect().left(), contentsRect().top(), width, contentsRect().height());
}

void CodeEditor::paint_gutter() {
    QPainter painter(gutter_);
    painter.setFont(font());
    painter.fillRect(gutter_->rect(), palette().alternateBase());
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const QRectF box = blockBoundingGeometry(block).translated(contentOffset());
        if (box.top() > gutter_->height()) break;
        const QRectF cell(0, box.top(), gutter_->width(), fontMetrics().height());
        const auto mark = marks_.find(block.blockNumber() + 1);
        if (mark != marks_.end()) painter.fillRect(cell, mark->second.colour);
        painter.setPen(mark != marks_.end() ? palette().color(QPalette::Base) : quiet_colour());
        painter.drawText(cell.adjusted(0, 0, -kGutterPadding, 0), Qt::AlignRight,
                         QString::number(block.blockNumber() + 1));
    }
}

}  // namespace wavelens
