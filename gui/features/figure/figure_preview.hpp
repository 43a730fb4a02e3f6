#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "gui/features/figure/figure.hpp"

namespace wavelens {

/// The figure at a reduced size, in which its items are moved.
class FigurePreview : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(FigurePreview)

public:
    FigurePreview();
    void show_figure(QSize size, FigureParts parts, FigureOptions options);
    void show_problem(const QString& problem);

    std::map<QString, QPointF> places;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QTransform to_widget() const;
    std::vector<FigureItem>::const_iterator chosen_item() const;
    const FigureItem* item_at(QPointF position) const;
    void move_chosen(QPointF centre);

    QSize size_{1, 1};
    FigureParts parts_;
    FigureOptions options_;
    QString problem_ = tr("Drawing…");
    std::vector<FigureItem> items_;
    QString chosen_;
    /// From the mouse to the centre of what it holds.
    QPointF grip_;
};

}  // namespace wavelens
