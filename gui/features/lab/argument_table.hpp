#pragma once

#include <QCoreApplication>
#include <QScrollArea>

#include "engine/usercode/reading/diagnosis.hpp"

class QComboBox;
class QLabel;

namespace wavelens {

class LiveCode;
class Workbench;

/// What each of the kernel's arguments was given, with a field to give it something else.
class ArgumentTable : public QScrollArea {
    Q_DECLARE_TR_FUNCTIONS(ArgumentTable)

public:
    ArgumentTable(Workbench& workbench, LiveCode& live);

    void show_report(const CodeReport& report);

private:
    /// A heading has no `take`, and no field.
    struct Row {
        QString name;
        QString tip;
        QString text;
        QString detail;
        QStringList choices;
        std::function<void(const std::string&)> take;
        bool is_needed = false;
    };
    struct Cells {
        QLabel* name;
        QComboBox* field;
        QLabel* detail;
    };

    std::vector<Row> rows_of(const CodeReport& report) const;
    void build(const std::vector<Row>& rows);
    void take(std::size_t row);

    Workbench& workbench_;
    LiveCode& live_;
    std::vector<Row> rows_;
    std::vector<Cells> cells_;
};

}  // namespace wavelens
