#pragma once

#include <QCoreApplication>
#include <QWidget>

namespace wavelens {

class Workbench;

/// What the window shows while no tab is open: an invitation to drop an image, and the samples.
class WelcomePage : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(WelcomePage)

public:
    explicit WelcomePage(Workbench& workbench);

protected:
    void paintEvent(QPaintEvent* event) override;
};

}  // namespace wavelens
