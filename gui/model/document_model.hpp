#pragma once

#include <QObject>
#include <QUndoStack>
#include <QVariantMap>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>

#include "engine/project/project.hpp"
#include "engine/queries/recipe_outcome.hpp"

namespace wavelens {

/// Where a document's source came from. The path is empty for one that was pasted or generated.
struct Origin : SourceFile {
    /// For the tab: "scan.tif", "Pasted image".
    QString title;
    /// What the source said before the user corrected it.
    Calibration calibration;
    /// Null unless the tab is a book. The source's stack is then the book's, and the file and page are those on show.
    std::shared_ptr<const Book> book;
};

/// A tab is a book if it was opened as one, or if its recipe divides pages. Null otherwise.
std::shared_ptr<const Book> book_of(const Document& document, const Origin& origin);

/// By Source::id().
using Origins = std::map<std::uint64_t, Origin>;

/// One tab's state. Every edit can be undone. Lives on the GUI thread; a copy of document() may go to any other.
class DocumentModel : public QObject {
    Q_OBJECT

public:
    DocumentModel(Document document, Origin origin, Origins attached_origins = {});
    ~DocumentModel() override;

    /// The source in it carries the user's calibration, and the steps are turned to its page.
    const Document& document() const { return state_.document; }
    const Source& source() const { return document().source; }
    const Recipe& recipe() const { return document().recipe; }
    const Calibration& calibration() const { return metadata_of(source().picture()).calibration; }
    /// Nothing while it is the source's own. Other pages get it in place of theirs.
    std::optional<Calibration> corrected_calibration() const;
    const Origin& origin() const { return state_.origin; }
    /// Those of the source and of every attachment.
    Origins origins() const;
    QUndoStack& undo_stack() { return undo_stack_; }

    /// The one way to change the document; the methods below are its common cases. `text` follows "Undo" in the menu.
    /// If `change` throws, or changes nothing, nothing happens. Edits in a row with the same `merge_key`, if it is not
    /// empty, are undone as one.
    void edit(const QString& text, const std::function<void(Document&)>& change, const QString& merge_key = {});

    /// These select the step, and return its index. They throw UsageError when the recipe is full.
    int insert_step(int index, Step step);
    /// At its place_for().
    int add_step(Step step);

    void replace_step(int index, Step step, const QString& merge_key = {});
    /// Throws UsageError for a value that the parameter refuses.
    void set_value(int index, std::string_view parameter, Value value);
    /// Makes another tab's result, as it is now, a step's operand.
    void attach(int index, std::string_view parameter, const DocumentModel& other);
    void set_step_enabled(int index, bool enabled);
    void remove_step(int index);
    void move_step(int from, int to);
    void set_calibration(const Calibration& calibration);
    /// Another page, for one. The recipe stays.
    void replace_source(const QString& text, Source source, Origin origin, const QString& merge_key = {});
    /// Leafs through a book. It is no edit, though undoing one goes back to the page on which it was made.
    void show_page(Source source, Origin origin);
    void edit_book(const QString& text, const std::function<void(Book&)>& change);
    /// Null unless the tab is one: see book_of().
    std::shared_ptr<const Book> book() const { return book_of(document(), origin()); }

    /// Round a drag of a handle, brush or slider: all edits between the two are undone as one.
    void begin_drag();
    void end_drag();
    /// While true, submit work with Succession::Wait, and put off whatever is slow until dragging_changed(false).
    bool dragging() const { return dragging_; }
    /// A drag on a picture so large that running the whole recipe at each move would hold up the image's preview.
    bool dragging_large() const;

    /// -1 for none.
    int selected_step() const { return state_.selected_step; }
    void select_step(int index);

    /// The window keeps this up to date, except during a drag. Its indices are always those of today's recipe: it is
    /// emptied when steps are added, removed or moved.
    const RecipeOutcome& outcome() const { return outcome_; }
    void set_outcome(RecipeOutcome outcome);
    /// False from an edit until its outcome is known.
    bool outcome_is_current() const { return outcome_is_current_; }
    /// Null if the step had nothing to say.
    const StepReport* report(int index) const;

    /// How the document is looked at: zoom, view mode, colour map. Kept in projects, so use strings, numbers and bools.
    /// Not undone, and no reason to save.
    const QVariantMap& view_state() const { return view_state_; }
    QVariant view_value(const QString& key, const QVariant& fallback = {}) const;
    void set_view_value(const QString& key, const QVariant& value);

    /// Empty until the document has been saved as a project, or if it did not come from one.
    const std::filesystem::path& project_path() const { return project_path_; }
    void set_project_path(std::filesystem::path path);

    /// Emits changed(), so that cancelled work is taken up again.
    void recompute();

signals:
    /// The result may differ: the source, its part, the recipe, attachments or calibration changed. Or the book did.
    void changed();
    /// For slow work: as changed(), but while dragging_large() it waits for the end of the drag.
    void changed_at_leisure();
    /// Before changed(), where the source has a new id: another page or calibration.
    void source_changed(const wavelens::Source& former);
    void selection_changed(int step);
    void dragging_changed(bool dragging);
    void outcome_changed();
    void view_value_changed(const QString& key);

private:
    struct State {
        Document document;
        Origin origin;
        int selected_step = -1;
    };
    class Change;

    void commit(const QString& text, State next, const QString& merge_key = {});
    void restore(State state);

    State state_;
    Origins attached_origins_;
    RecipeOutcome outcome_;
    bool outcome_is_current_ = false;
    QVariantMap view_state_;
    std::filesystem::path project_path_;
    bool dragging_ = false;
    bool change_put_off_ = false;
    int drag_count_ = 0;
    QUndoStack undo_stack_;
};

/// The selected step if it is that operation, or else the first that is.
std::optional<int> step_named(const DocumentModel& model, std::string_view operation);

}  // namespace wavelens
