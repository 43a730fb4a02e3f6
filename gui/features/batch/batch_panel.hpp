#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "gui/features/batch/batch_runner.hpp"
#include "gui/features/batch/tab_recipe.hpp"

class QCheckBox;
class QLabel;
class QProgressBar;
class QPushButton;

namespace wavelens {

class Notice;
class OutputForm;
class QueueEditor;
class QueueModel;

/// Sets up and runs a batch. Until Start, the queue can be edited and the recipe is the current
/// tab's. From then on both are fixed, until the batch is set up again.
class BatchPanel : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(BatchPanel)

public:
    explicit BatchPanel(Workbench& workbench);
    ~BatchPanel() override;

    /// The pages that it offers join a queue that has not started, and replace one that has finished.
    QueueEditor& editor() const { return *editor_; }

private:
    QLayout* make_run_buttons();
    void follow_tab(DocumentModel* tab);

    void take_pages(const std::vector<InputPage>& pages);
    void clear();

    void start_or_stop();
    void plan();
    void begin(const BatchPlan& plan, const TabRecipe& recipe, const BatchOptions& options, int originals);
    void resume();
    void take_news(const std::vector<PageNews>& news);
    void conclude(const QString& problem);
    void set_up_again();
    void save_report();
    void save_table();
    QString beside_results(const std::string& name) const;
    void bring_up();

    TabRecipe recipe() const;
    bool running() const { return runner_ && runner_->running(); }
    bool unfinished() const;
    QString summary() const;
    void refresh();
    void show_progress();

    Workbench& workbench_;
    /// Both exist from Start on.
    std::unique_ptr<BatchRunner> runner_;
    std::optional<TabRecipe> started_with_;
    bool planning_ = false;
    QMetaObject::Connection tab_changes_;

    QueueModel* queue_;
    QueueEditor* editor_;
    QWidget* controls_;
    QLabel* recipe_text_;
    QCheckBox* all_edits_;
    OutputForm* output_;
    Notice* problem_;
    QProgressBar* bar_;
    QLabel* status_;
    QPushButton* go_;
    QAction* again_ = nullptr;
    QAction* report_ = nullptr;
    QAction* table_ = nullptr;
};

}  // namespace wavelens
