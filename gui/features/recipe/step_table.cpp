#include "gui/features/recipe/step_table.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QTableView>
#include <QToolButton>

#include "gui/model/document_model.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/model/table_model.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/files/tables.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/keyboard.hpp"
#include "gui/shell/style.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {

QWidget* make_step_table(Workbench& workbench, DocumentModel& document, int step,
                         const std::function<std::shared_ptr<const Table>()>& find) {
    constexpr int kRowsInSight = 8;
    const ResultName<Table> name = document.recipe()[step].operation().table;
    auto* content = new QWidget;
    auto* model = new TableModel(content);
    auto* view = new QTableView;
    view->setObjectName("step table");
    view->setAccessibleName(Workbench::tr("What the step measured"));
    view->setModel(model);
    set_up_table(*view);
    view->setMinimumHeight(kRowsInSight * view->verticalHeader()->defaultSectionSize());

    auto* copy = new QAction(icon("copy"), Workbench::tr("Copy"), content);
    auto* save = new QAction(icon("export"), Workbench::tr("CSV…"), content);
    save->setObjectName("export step table");
    copy->setToolTip(Workbench::tr("Copy the table"));
    save->setToolTip(Workbench::tr("Export the table as CSV"));
    answer_copy_key(view, copy);
    QObject::connect(copy, &QAction::triggered, content,
                     [&workbench, model] { copy_table(workbench, model->table()); });
    QObject::connect(save, &QAction::triggered, content, [&workbench, &document, model, name] {
        export_table(workbench, Workbench::tr("Export the table"),
                     path_named_after(document, "-" + to_qt(name.text) + ".csv"), model->table());
    });
    QLabel* count = plain_label();
    auto* heading = new QHBoxLayout;
    heading->addWidget(count, 1);
    for (QAction* action : {copy, save}) heading->addWidget(text_button(action));
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins({});
    column->addLayout(heading);
    column->addWidget(view);

    const auto refresh = [=, &document] {
        std::shared_ptr<const Table> table = find ? find() : nullptr;
        if (!table) table = result_of(document.outcome().reports, step, name);
        model->set_table(table ? *table : Table());
        view->resizeColumnsToContents();
        count->setText(!table             ? QString()
                       : table->rows == 1 ? Workbench::tr("1 row")
                                          : Workbench::tr("%1 rows").arg(table->rows));
        for (QAction* action : {copy, save}) action->setEnabled(table != nullptr);
    };
    QObject::connect(&document, &DocumentModel::outcome_changed, content, refresh);
    refresh();
    return content;
}

}  // namespace wavelens
