#pragma once

#include <QPlainTextEdit>
#include <map>
#include <vector>

#include "engine/usercode/reading/diagnosis.hpp"

namespace wavelens {

/// OpenCL C with highlighting, line numbers and marked lines.
class CodeEditor : public QPlainTextEdit {
public:
    explicit CodeEditor(bool read_only = false);

    /// Keeps the cursor and the scroll position, as far as the new text allows.
    void replace_text(const QString& text);
    /// Marks those that are in `file`.
    void mark(const std::vector<Diagnosis>& diagnoses, const std::string& file);
    /// Both count from 1.
    void go_to(int line, int column = 1);

protected:
    bool event(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Mark {
        QColor colour;
        QString text;
    };

    void place_gutter();
    void paint_gutter();

    QWidget* gutter_;
    /// By line.
    std::map<int, Mark> marks_;
};

QColor colour_of(const Diagnosis& diagnosis);

}  // namespace wavelens
