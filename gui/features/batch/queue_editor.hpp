#pragma once

#include <QWidget>

#include "gui/features/batch/batch_runner.hpp"

class QCheckBox;
class QLabel;
class QListView;
class QSortFilterProxyModel;

namespace wavelens {

class QueueModel;

/// The list of a batch's pages, with the commands that add, open and remove them.
class QueueEditor : public QWidget {
    Q_OBJECT

public:
    struct Allowed {
        bool adding = true;
        bool removing = true;
        bool clearing = true;
    };

    QueueEditor(Workbench& workbench, QueueModel& queue);

    /// Lists the pages of these files and folders in the background, and offers them.
    void add(const std::vector<std::filesystem::path>& paths);
    /// Call it whenever the queue has changed.
    void allow(Allowed allowed);
    /// Passes the news to the queue, and keeps the page at work in sight.
    void take(const std::vector<PageNews>& news);
    /// Where any page has failed or is flagged.
    void show_only_marked(bool only);

    /// For the menu.
    QAction* add_files_action() const { return add_files_; }
    QAction* add_folder_action() const { return add_folder_; }

signals:
    void pages_offered(const std::vector<wavelens::InputPage>& pages);
    void pages_removed();
    void opening_wanted(const wavelens::InputPage& page);
    void clearing_wanted();

private:
    QLayout* make_buttons();
    void set_up_list();
    void choose_files();
    void choose_folder();
    void open_current();
    void remove_selected();
    void refresh();

    Workbench& workbench_;
    QueueModel* queue_;
    Allowed allowed_;
    QSortFilterProxyModel* shown_;
    QListView* list_;
    QLabel* hint_;
    QCheckBox* only_marked_;
    QAction* add_files_ = nullptr;
    QAction* add_folder_ = nullptr;
    QAction* open_ = nullptr;
    QAction* remove_ = nullptr;
    QAction* clear_ = nullptr;
};

}  // namespace wavelens
