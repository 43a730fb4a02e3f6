#include "gui/features/lab/live_code.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/formats/file_access.hpp"
#include "engine/usercode/code.hpp"
#include "gui/model/engine_bridge.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

/// After the last key.
constexpr int kPauseMs = 250;
/// Files are polled, since notifications miss editors that replace a file, and network folders.
constexpr int kPollMs = 300;

/// The step's first file, if it has one, comes first. One that cannot be read is left out, and a trial says why.
std::vector<LiveCode::File> files_of(const Step& step) {
    std::vector<std::string> names = code_files(step);
    std::vector<LiveCode::File> files;
    try {
        const UserSource source = written_source(step);
        for (const std::string& name : source.files()) {
            if (std::ranges::count(names, name) == 0) names.push_back(name);
        }
    } catch (const Error&) {
        names.resize(std::min<std::size_t>(names.size(), 1));
    }
    for (const std::string& name : names) {
        try {
            files.push_back({name, to_qt(read_code_file(name)).replace("\r\n", "\n")});
        } catch (const FileError&) {
            continue;
        }
    }
    return files;
}

bool same_code(const Step& first, const Step& second) {
    return &first.operation() == &second.operation() && first.value("code") == second.value("code") &&
           code_files(first) == code_files(second);
}

}  // namespace

LiveCode::LiveCode(Workbench& workbench, QObject* parent) : QObject(parent), workbench_(workbench) {
    pause_.setSingleShot(true);
    pause_.setInterval(kPauseMs);
    poll_.setInterval(kPollMs);
    connect(&pause_, &QTimer::timeout, this, &LiveCode::try_draft);
    connect(&poll_, &QTimer::timeout, this, &LiveCode::read_files);
    connect(&workbench, &Workbench::current_document_changed, this, &LiveCode::watch);
}

std::string LiveCode::name() const { return code_files(*step_).empty() ? kInlineCodeName : code_files(*step_).front(); }

Step LiveCode::with_text(const QString& text) const {
    Step step = *step_;
    if (on_disk_ == text || (!code_files(step).empty() && !on_disk_ && text.isEmpty())) {
        step.unset("code");
    } else {
        step.set("code", text.toStdString());
    }
    return step;
}

Document LiveCode::drafted_document() const {
    Document document = document_->document();
    if (loaded_) document.recipe[index_] = with_text(draft_);
    document.recipe[index_].enabled = true;
    return document;
}

void LiveCode::commit(Step step) {
    step_ = step;
    document_->replace_step(index_, std::move(step), QString("code %1").arg(index_));
}

void LiveCode::watch(DocumentModel* document) {
    if (document == document_) return;
    if (document_) {
        document_->disconnect(this);
        document_->undo_stack().disconnect(this);
        // A draft that does not run yet must not be lost.
        if (step_ && loaded_) commit(with_text(draft_));
    }
    document_ = document;
    step_.reset();
    index_ = -1;
    if (document == nullptr) return load();
    connect(document, &DocumentModel::changed, this, &LiveCode::follow_recipe);
    connect(document, &DocumentModel::selection_changed, this, &LiveCode::follow_recipe);
    connect(document, &DocumentModel::selection_changed, this, &LiveCode::take_back_draft);
    connect(&document->undo_stack(), &QUndoStack::indexChanged, this, &LiveCode::take_back_draft);
    connect(document, &DocumentModel::dragging_changed, this, &LiveCode::try_draft);
    follow_recipe();
    if (!step_) load();
}

void LiveCode::follow_recipe() {
    const std::vector<Step>& steps = document_->recipe().steps();
    const auto runs_code = [&](int index) {
        return index >= 0 && index < std::ssize(steps) && steps[index].operation().runs_code;
    };
    int former = -1;
    if (step_) {
        const bool stayed = std::ssize(steps) == recipe_size_ && runs_code(index_);
        const auto moved = std::ranges::find(steps, *step_);
        former = stayed && (steps[index_] == *step_ || moved == steps.end()) ? index_
                 : moved == steps.end()                                      ? -1
                                                                             : int(moved - steps.begin());
    }
    const int next = runs_code(document_->selected_step()) ? document_->selected_step() : former;
    recipe_size_ = static_cast<int>(steps.size());
    if (next < 0 && !step_) return;

    const bool kept = former >= 0 && same_code(steps[former], *step_);
    if (kept && next == former) {
        index_ = next;
        step_ = steps[next];
        return try_draft();
    }
    if (kept && loaded_) {
        step_ = steps[former];
        // Later, since the model is in the middle of announcing a change.
        QTimer::singleShot(0, document_, [document = document_, former, before = *step_, after = with_text(draft_)] {
            if (former < document->recipe().size() && document->recipe()[former] == before)
                document->replace_step(former, after);
        });
    } else if (loaded_ && with_text(draft_) != *step_) {
        // The stack's index moves only after the change has been announced.
        set_aside_.push_back({document_, document_->undo_stack().index(), *step_, draft_});
    }
    index_ = next;
    step_ = next >= 0 ? std::optional(steps[next]) : std::nullopt;
    load();
}

void LiveCode::take_back_draft() {
    std::erase_if(set_aside_, [](const SetAside& each) { return !each.document; });
    if (document() == nullptr) return;
    const auto found = std::ranges::find_if(set_aside_, [&](const SetAside& each) {
        return each.document == document_ && each.undo_index == document_->undo_stack().index() && each.step == *step_;
    });
    if (found == set_aside_.end()) return;
    set_draft(found->draft);
    set_aside_.erase(found);
    emit text_changed();
}

void LiveCode::load() {
    ++generation_;
    pause_.stop();
    workbench_.engine().cancel(this, "try");
    on_disk_.reset();
    last_good_.reset();
    trial_.reset();
    others_.clear();
    loaded_ = reading_ = trying_ = files_changed_ = false;
    draft_ = step_ && step_->is_set("code") ? to_qt(step_->text("code")) : QString();
    step_ ? poll_.start() : poll_.stop();
    emit text_changed();
    emit state_changed();
    read_files();
}

void LiveCode::read_files() {
    if (document() == nullptr || reading_) return;
    if (loaded_ && code_files(*step_).empty() && others_.empty() && !draft_.contains("include")) return;
    reading_ = true;
    const auto done = [this, generation = generation_](Outcome<std::vector<File>> outcome) {
        if (generation != generation_ || document() == nullptr) return;
        reading_ = false;
        if (auto* files = std::get_if<std::vector<File>>(&outcome)) take_files(std::move(*files));
    };
    run_in_background(
        this, [step = loaded_ ? with_text(draft_) : *step_] { return files_of(step); }, done);
}

void LiveCode::take_files(std::vector<File> files) {
    std::optional<QString> first;
    if (!files.empty() && files.front().name == name()) {
        first = files.front().text;
        files.erase(files.begin());
    }
    // An editor that saves by replacing leaves no file for a moment.
    if (loaded_ && !first) first = on_disk_;
    if (loaded_ && first == on_disk_ && files == others_) return;

    const bool edited_here = loaded_ && on_disk_ ? unsaved() : step_->is_set("code") || !draft_.isEmpty();
    if (first && !edited_here) {
        draft_ = *first;
    } else if (loaded_ && first != on_disk_ && first != draft_) {
        const auto reload = [self = QPointer(this), generation = generation_] {
            if (!self || self->generation_ != generation || !self->on_disk_) return;
            self->set_draft(*self->on_disk_);
            emit self->text_changed();
        };
        workbench_.show_message(Severity::Problem,
                                tr("%1 has changed on disk. Your unsaved edits here are kept.").arg(to_qt(name())),
                                tr("Take the file's text"), reload);
    }
    files_changed_ = loaded_;
    loaded_ = true;
    on_disk_ = first;
    others_ = std::move(files);
    emit text_changed();
    try_draft();
}

void LiveCode::set_draft(const QString& text) {
    if (document() == nullptr || text == draft_) return;
    draft_ = text;
    pause_.start();
    emit state_changed();
}

void LiveCode::try_draft() {
    if (document() == nullptr || !loaded_ || document_->dragging()) return;
    pause_.stop();
    if (awaits_trust(*step_) || !step_->enabled) {
        trial_.reset();
        emit state_changed();
        return;
    }
    trying_ = true;
    const auto work = [document = drafted_document(), index = index_](Session& session) {
        return try_code(session, document, index);
    };
    const auto done = [this, generation = generation_, tried = draft_](Outcome<Trial> outcome) {
        if (generation != generation_ || tried != draft_ || document() == nullptr) return;
        trying_ = false;
        const auto* failure = std::get_if<Failure>(&outcome);
        if (failure == nullptr) {
            take_trial(std::get<Trial>(std::move(outcome)), tried);
        } else if (!failure->cancelled) {
            trial_ = Trial{.report = {.diagnoses = {{.place = {"recipe"}, .text = failure->message}}}};
        }
        emit state_changed();
    };
    workbench_.engine().submit(this, "try", Succession::Interrupt, work, done);
    emit state_changed();
}

void LiveCode::take_trial(Trial trial, const QString& tried) {
    if (trial.succeeded) last_good_ = tried;
    trial_ = std::move(trial);
    // Where the file itself has gone bad, this puts its last good text into the step until it is mended.
    const Step next = last_good_ ? with_text(*last_good_) : *step_;
    const bool files_changed = std::exchange(files_changed_, false);
    if (next != *step_) {
        commit(next);
    } else if (files_changed && (trial_->succeeded || !last_good_)) {
        document_->recompute();
    }
}

void LiveCode::use_template(const std::string& text) {
    Step step(step_->operation());
    step.code_trusted = true;
    step.set("code", text);
    if (text.find("* b") != std::string::npos) {
        const bool packed = text.find("uint* b") != std::string::npos || text.find("uchar* b") != std::string::npos;
        step.set("b", step_->is_set("b") ? step_->text("b") : fmt::format("@{}", packed ? index_ : 0));
    }
    commit(with_text(draft_));
    step_ = step;
    load();
    document_->replace_step(index_, std::move(step));
}

void LiveCode::use_file(const std::filesystem::path& path) {
    commit(with_text(draft_));
    step_->unset("code");
    step_->set("file", path.string());
    load();
    document_->replace_step(index_, *step_);
}

void LiveCode::change_setting(const std::function<void(Step&)>& change) {
    Step step = *step_;
    change(step);
    if (step == *step_) return;
    // The setting is meant for the draft, and may not suit the last good code.
    step_ = step;
    last_good_.reset();
    commit(with_text(draft_));
}

void LiveCode::bind(const std::string& argument, const std::string& text) {
    change_setting([&](Step& step) {
        std::map<std::string, std::string> bindings = parse_bindings(step.is_set("bind") ? step.text("bind") : "");
        bindings.erase(argument);
        if (!text.empty()) bindings[argument] = text;
        bindings.empty() ? step.unset("bind")
                         : step.set("bind", bindings_text(parse_bindings(bindings_text(bindings))));
    });
}

void LiveCode::choose_kernel(const std::string& name) {
    change_setting([&](Step& step) {
        step.unset("name");
        step.unset("passes");
        if (!name.empty()) step.set(words_of(name).size() > 1 ? "passes" : "name", name);
    });
}

void LiveCode::save(const std::filesystem::path& path) {
    const auto write = [path, text = draft_.toStdString()] {
        write_file(path, text, true);
        return true;
    };
    run_in_background(this, write, [this, path, text = draft_, generation = generation_](const Outcome<bool>& outcome) {
        if (const auto* failure = std::get_if<Failure>(&outcome)) return report_failure(workbench_, *failure);
        if (generation != generation_ || document() == nullptr) return;
        std::vector<std::string> files = code_files(*step_);
        files.resize(std::max<std::size_t>(files.size(), 1));
        files.front() = path.string();
        step_->set("file", join(files, ";"));
        // A read that is under way has the old text.
        ++generation_;
        reading_ = false;
        on_disk_ = text;
        commit(with_text(last_good_.value_or(text)));
        emit text_changed();
        try_draft();
    });
}

}  // namespace wavelens
