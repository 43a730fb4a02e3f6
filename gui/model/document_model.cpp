#include "gui/model/document_model.hpp"

#include <algorithm>

#include "engine/project/book.hpp"
#include "gui/model/qt_text.hpp"

namespace wavelens {
namespace {

/// Each state holds the pixels of its page.
constexpr int kMostUndosInBook = 50;

bool same_content(const auto& first_state, const auto& second_state) {
    const Document& first = first_state.document;
    const Document& second = second_state.document;
    return first.source.id() == second.source.id() && first.recipe == second.recipe &&
           first.attachments == second.attachments && first_state.origin.book == second_state.origin.book;
}

bool same_operations(const Recipe& first, const Recipe& second) {
    const auto operation = [](const Step& step) { return &step.operation(); };
    return std::ranges::equal(first.steps(), second.steps(), {}, operation, operation);
}

void drop_unused_attachments(Document& document) {
    std::erase_if(document.attachments, [&](const auto& attachment) {
        return std::ranges::none_of(document.recipe.steps(), [&](const Step& step) {
            return std::ranges::count(operands_of(step), attachment.first) > 0;
        });
    });
}

QString title_of_step(const Step& step) { return to_qt(step.operation().title); }

}  // namespace

std::shared_ptr<const Book> book_of(const Document& document, const Origin& origin) {
    if (origin.book || !document.recipe.divides()) return origin.book;
    return std::make_shared<const Book>(Book{.files = {{origin.path, document.source.pages()}}});
}

/// Holds whole states, which are small: pixels are shared.
class DocumentModel::Change : public QUndoCommand {
public:
    Change(DocumentModel& model, const QString& text, State after, QString merge_key)
        : QUndoCommand(text),
          model_(model),
          before_(model.state_),
          after_(std::move(after)),
          merge_key_(std::move(merge_key)) {}

    void undo() override { model_.restore(before_); }
    void redo() override { model_.restore(after_); }
    int id() const override { return merge_key_.isEmpty() ? -1 : 0; }

    bool mergeWith(const QUndoCommand* other) override {
        const auto& next = static_cast<const Change&>(*other);
        const bool leafed = next.before_.document.source.page_id() != after_.document.source.page_id();
        if (next.merge_key_ != merge_key_ || leafed) return false;
        after_ = next.after_;
        setObsolete(same_content(before_, after_));
        return true;
    }

private:
    DocumentModel& model_;
    State before_;
    State after_;
    QString merge_key_;
};

DocumentModel::DocumentModel(Document document, Origin origin, Origins attached_origins)
    : state_{std::move(document), std::move(origin)}, attached_origins_(std::move(attached_origins)) {
    state_.document.recipe.turn_to(source().page_id());
    state_.selected_step = recipe().size() - 1;
    if (!state_.origin.book) return;
    undo_stack_.setUndoLimit(kMostUndosInBook);
    leave_out_dropped_pages(state_.document.recipe, *state_.origin.book, {});
}

// The stack announces that it is being emptied, which must not reach listeners who would look at this model.
DocumentModel::~DocumentModel() { undo_stack_.blockSignals(true); }

std::optional<Calibration> DocumentModel::corrected_calibration() const {
    return calibration() != origin().calibration ? std::optional(calibration()) : std::nullopt;
}

Origins DocumentModel::origins() const {
    Origins all = attached_origins_;
    all[source().id()] = origin();
    return all;
}

void DocumentModel::commit(const QString& text, State next, const QString& merge_key) {
    drop_unused_attachments(next.document);
    next.document.recipe.turn_to(next.document.source.page_id());
    if (const std::shared_ptr<const Book>& edited = next.origin.book)
        leave_out_dropped_pages(next.document.recipe, *edited,
                                origin().book ? origin().book->dropped : std::set<PageId>());
    if (same_content(next, state_)) return;
    next.selected_step = std::min(next.selected_step, next.document.recipe.size() - 1);
    const QString key = dragging_ ? QString("drag %1").arg(drag_count_) : merge_key;
    undo_stack_.push(new Change(*this, text, std::move(next), key));
}

void DocumentModel::restore(State state) {
    const State former = std::exchange(state_, std::move(state));
    const bool rearranged = !same_operations(former.document.recipe, recipe());
    outcome_is_current_ = false;
    if (rearranged) outcome_ = {.bitmap = outcome_.bitmap};
    if (former.document.source.id() != source().id()) emit source_changed(former.document.source);
    recompute();
    if (rearranged || former.selected_step != selected_step()) emit selection_changed(selected_step());
    if (rearranged) emit outcome_changed();
}

void DocumentModel::edit(const QString& text, const std::function<void(Document&)>& change, const QString& merge_key) {
    State next = state_;
    change(next.document);
    commit(text, std::move(next), merge_key);
}

int DocumentModel::insert_step(int index, Step step) {
    const QString text = tr("add %1").arg(title_of_step(step));
    State next = state_;
    next.document.recipe.insert(index, std::move(step));
    next.selected_step = index;
    commit(text, std::move(next));
    return index;
}

int DocumentModel::add_step(Step step) {
    const int index = place_for(recipe(), step);
    return insert_step(index, std::move(step));
}

void DocumentModel::replace_step(int index, Step step, const QString& merge_key) {
    const QString text = tr("change %1").arg(title_of_step(step));
    edit(
        text, [&](Document& document) { document.recipe[index] = std::move(step); }, merge_key);
}

void DocumentModel::set_value(int index, std::string_view parameter, Value value) {
    Step step = recipe()[index];
    step.set(parameter, std::move(value));
    replace_step(index, std::move(step));
}

void DocumentModel::attach(int index, std::string_view parameter, const DocumentModel& other) {
    attached_origins_.merge(other.origins());
    QString name = "tab " + other.origin().title;
    for (int copy = 2; document().attachments.contains(name.toStdString()); ++copy) {
        name = QString("tab %1 (%2)").arg(other.origin().title, QString::number(copy));
    }
    edit(tr("change %1").arg(title_of_step(recipe()[index])), [&](Document& document) {
        document.attachments[name.toStdString()] = std::make_shared<const Document>(other.document());
        document.recipe[index].set(parameter, name.toStdString());
    });
}

void DocumentModel::set_step_enabled(int index, bool enabled) {
    const QString text = enabled ? tr("switch on %1") : tr("switch off %1");
    edit(text.arg(title_of_step(recipe()[index])),
         [&](Document& document) { document.recipe[index].enabled = enabled; });
}

void DocumentModel::remove_step(int index) {
    State next = state_;
    next.document.recipe.erase(index);
    if (next.selected_step > index) --next.selected_step;
    commit(tr("delete %1").arg(title_of_step(recipe()[index])), std::move(next));
}

void DocumentModel::move_step(int from, int to) {
    State next = state_;
    next.document.recipe.move(from, to);
    next.selected_step = to;
    commit(tr("move %1").arg(title_of_step(recipe()[from])), std::move(next));
}

void DocumentModel::set_calibration(const Calibration& calibration) {
    if (calibration == this->calibration()) return;
    replace_source(tr("set the calibration"), source().calibrated(calibration), origin());
}

void DocumentModel::replace_source(const QString& text, Source source, Origin origin, const QString& merge_key) {
    State next = state_;
    next.document.source = std::move(source);
    next.origin = std::move(origin);
    commit(text, std::move(next), merge_key);
}

void DocumentModel::show_page(Source source, Origin origin) {
    State next = state_;
    next.document.source = std::move(source);
    next.document.recipe.turn_to(next.document.source.page_id());
    next.origin = std::move(origin);
    restore(std::move(next));
}

void DocumentModel::edit_book(const QString& text, const std::function<void(Book&)>& change) {
    const std::shared_ptr<const Book> before = book();
    Book edited = before ? *before : Book{.files = {{origin().path, source().pages()}}};
    change(edited);
    if (before && edited == *before) return;
    State next = state_;
    next.origin.book = std::make_shared<const Book>(std::move(edited));
    commit(text, std::move(next));
}

void DocumentModel::begin_drag() {
    ++drag_count_;
    if (!std::exchange(dragging_, true)) emit dragging_changed(true);
}

void DocumentModel::end_drag() {
    if (std::exchange(dragging_, false)) emit dragging_changed(false);
    if (std::exchange(change_put_off_, false)) emit changed_at_leisure();
}

bool DocumentModel::dragging_large() const {
    constexpr std::size_t kMostPixelsToFollow = 1 << 20;
    return dragging_ && size_of(source().picture()).area() > kMostPixelsToFollow;
}

void DocumentModel::recompute() {
    emit changed();
    change_put_off_ = dragging_large();
    if (!change_put_off_) emit changed_at_leisure();
}

void DocumentModel::select_step(int index) {
    if (index < 0 || index >= recipe().size()) index = -1;
    if (std::exchange(state_.selected_step, index) != index) emit selection_changed(index);
}

void DocumentModel::set_outcome(RecipeOutcome outcome) {
    outcome_ = std::move(outcome);
    outcome_is_current_ = true;
    emit outcome_changed();
}

const StepReport* DocumentModel::report(int index) const {
    const auto found = outcome_.reports.find(index);
    return found == outcome_.reports.end() ? nullptr : &found->second;
}

QVariant DocumentModel::view_value(const QString& key, const QVariant& fallback) const {
    return view_state_.value(key, fallback);
}

void DocumentModel::set_view_value(const QString& key, const QVariant& value) {
    if (view_state_.value(key) == value) return;
    view_state_.insert(key, value);
    emit view_value_changed(key);
}

void DocumentModel::set_project_path(std::filesystem::path path) { project_path_ = std::move(path); }

std::optional<int> step_named(const DocumentModel& model, std::string_view operation) {
    const Recipe& recipe = model.recipe();
    const int selected = model.selected_step();
    if (selected >= 0 && recipe[selected].is_a(operation)) return selected;
    for (int index = 0; index < recipe.size(); ++index) {
        if (recipe[index].is_a(operation)) return index;
    }
    return std::nullopt;
}

}  // namespace wavelens
