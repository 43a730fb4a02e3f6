#pragma once

#include <QPointer>
#include <QTimer>
#include <optional>

#include "engine/lab/trials.hpp"
#include "gui/model/document_model.hpp"

namespace wavelens {

class Workbench;

/// The code that is being edited: that of the code step last selected. A draft is tried as it changes, and enters the
/// recipe only once it runs, so the picture is always the last good result. Files are followed on disk.
class LiveCode : public QObject {
    Q_OBJECT

public:
    struct File {
        std::string name;
        /// As on disk.
        QString text;

        bool operator==(const File&) const = default;
    };

    LiveCode(Workbench& workbench, QObject* parent);

    /// Null while there is no code step.
    DocumentModel* document() const { return step_ ? document_.data() : nullptr; }
    int index() const { return index_; }
    const Step& step() const { return *step_; }
    /// The document with the draft in its step.
    Document drafted_document() const;

    /// The first file, or kInlineCodeName.
    std::string name() const;
    const QString& draft() const { return draft_; }
    void set_draft(const QString& text);
    /// Whether there is a file, and the draft differs from it.
    bool unsaved() const { return on_disk_ && *on_disk_ != draft_; }
    /// Further files and headers.
    const std::vector<File>& others() const { return others_; }

    /// Empty until the code has been tried.
    const std::optional<Trial>& trial() const { return trial_; }
    bool has_ever_run() const { return last_good_.has_value(); }
    bool busy() const { return pause_.isActive() || trying_; }

    /// These replace the step's code, and can be undone.
    void use_template(const std::string& text);
    void use_file(const std::filesystem::path& path);
    /// These change the step and try the draft again. An empty text goes back to what the code suggests.
    void bind(const std::string& argument, const std::string& text);
    void choose_kernel(const std::string& name);
    /// Writes the draft, and makes that the step's first file.
    void save(const std::filesystem::path& path);

signals:
    /// Another step, a draft that the editor did not give, or other files.
    void text_changed();
    void state_changed();

private:
    /// A draft that had not entered the recipe when its step was replaced or removed.
    struct SetAside {
        QPointer<DocumentModel> document;
        int undo_index;
        Step step;
        QString draft;
    };

    void watch(DocumentModel* document);
    void follow_recipe();
    void take_back_draft();
    void load();
    void read_files();
    void take_files(std::vector<File> files);
    void try_draft();
    void take_trial(Trial trial, const QString& tried);
    Step with_text(const QString& text) const;
    void commit(Step step);
    void change_setting(const std::function<void(Step&)>& change);

    Workbench& workbench_;
    QPointer<DocumentModel> document_;
    int index_ = -1;
    /// As it stands in the recipe.
    std::optional<Step> step_;
    int recipe_size_ = 0;
    /// Counts load()s, so that an answer about other code is known for one.
    int generation_ = 0;

    QString draft_;
    std::vector<SetAside> set_aside_;
    std::optional<QString> on_disk_;
    std::optional<QString> last_good_;
    std::vector<File> others_;
    std::optional<Trial> trial_;
    bool loaded_ = false;
    bool reading_ = false;
    bool trying_ = false;
    bool files_changed_ = false;
    QTimer pause_;
    QTimer poll_;
};

}  // namespace wavelens
