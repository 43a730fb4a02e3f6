#include "gui/shell/files/opener.hpp"

#include <QFileDialog>
#include <QMessageBox>
#include <set>

#include "engine/base/text.hpp"
#include "engine/batch/plan.hpp"
#include "engine/formats/file_access.hpp"
#include "engine/project/book.hpp"
#include "engine/project/carry_over.hpp"
#include "engine/project/files_read.hpp"
#include "engine/project/project_file.hpp"
#include "gui/model/engine_bridge.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/files/mime_data.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

constexpr std::size_t kMostTabsAtOnce = 20;

QString name_of_file(const std::filesystem::path& path) { return QDir(path_text(path)).dirName(); }

std::filesystem::path absolute_path(const std::filesystem::path& path) {
    std::error_code empty;
    return std::filesystem::absolute(path, empty);
}

/// Follows sources that have moved to within reach of `folder`, and returns one that is still missing.
std::optional<std::filesystem::path> follow_moved_sources(Project& project, const std::filesystem::path& folder) {
    std::optional<std::filesystem::path> missing;
    for_each_source(project, [&](SourceFile& source) {
        if (std::error_code unreadable; std::filesystem::exists(source.path, unreadable)) return;
        if (const auto found = find_moved_source(source, folder)) {
            source.path = *found;
        } else {
            missing = source.path;
        }
    });
    return missing;
}

/// The pages of a TIFF or PDF, unless they are an instrument's series.
bool holds_book(const std::filesystem::path& path, const Source& source) {
    const Metadata& metadata = metadata_of(source.picture());
    const bool measured = metadata.calibration.pixel_size || metadata.calibration.reciprocal_pixel || metadata.series;
    return source.pages() > 1 && source.pages() <= kMaxBookPages && names_book(path) && !measured &&
           PictureFile(path).axes().empty();
}

/// Takes out the values for pages that a document of so many lacks, and names those. Left in, they could be neither
/// seen nor removed, and the command line would refuse the saved project.
QStringList drop_values_of_missing_pages(Recipe& recipe, int pages) {
    std::set<PageId> missing;
    for (const auto& [step, page] : stray_values(recipe, pages)) {
        recipe[step].set_own_values(page, false);
        missing.insert(page);
    }
    QStringList names;
    for (const PageId page : missing) names << to_qt(to_text(page));
    return names;
}

QStringList path_texts(const std::vector<std::filesystem::path>& paths) {
    QStringList texts;
    for (const std::filesystem::path& path : paths) texts << path_text(path);
    return texts;
}

bool confirm_raw_reading(QWidget* parent, const QString& project, const std::vector<std::filesystem::path>& files) {
    QMessageBox box(QMessageBox::Warning, Opener::tr("Read these files?"),
                    Opener::tr("%1 would read these files as bare pixels, from outside its folder or from a hidden "
                               "place:\n\n%2\n\nWhatever they hold can end up in the result. Agree only if they are "
                               "the pictures that you expect.")
                        .arg(project, path_texts(files).join('\n')),
                    QMessageBox::Cancel, parent);
    box.setTextFormat(Qt::PlainText);
    box.addButton(Opener::tr("&Read them"), QMessageBox::AcceptRole);
    box.setDefaultButton(QMessageBox::Cancel);
    box.exec();
    return box.buttonRole(box.clickedButton()) == QMessageBox::AcceptRole;
}

}  // namespace

struct Opener::ProjectRequest {
    Project project;
    /// Where to look for sources that have moved.
    std::filesystem::path folder;
    Adopt adopt;
    /// The project's own, where the files that it reads must be shown to the user. Else empty.
    std::filesystem::path unvetted_file;
    /// Whether a source that holds a book opens as one.
    bool may_be_book = false;
};

Opener::Opener(Workbench& workbench) : QObject(&workbench), workbench_(workbench) {}

void Opener::enqueue(const QString& name, std::function<void()> start) {
    waiting_.emplace_back(name, std::move(start));
    if (!reading_) start_next();
}

void Opener::start_next() {
    reading_ = true;
    const auto [name, start] = std::move(waiting_.front());
    waiting_.pop_front();
    progress_ = workbench_.show_progress(tr("Reading %1").arg(name), [this] {
        ++cancellations_;
        waiting_.clear();
        finish();
    });
    start();
}

void Opener::finish() {
    reading_ = false;
    progress_.reset();
    if (!waiting_.empty()) start_next();
}

template <typename Result, typename Then>
auto Opener::stage(const Then& then) {
    return [this, then, cancellations = cancellations_](Outcome<Result> outcome) {
        if (cancellations != cancellations_) return;
        if (auto* result = std::get_if<Result>(&outcome)) return then(std::move(*result));
        report_failure(workbench_, std::get<Failure>(outcome));
        finish();
    };
}

void Opener::open(const std::filesystem::path& name) {
    const std::filesystem::path path = absolute_path(name);
    if (is_folder(path)) {
        take_many({path});
    } else if (is_project_name(path)) {
        open_project(path, [this, path](Work work) {
            std::unique_ptr<DocumentModel> model = model_of(std::move(work));
            model->set_project_path(path);
            workbench_.open_document(std::move(model));
            remember_recent_file(path);
        });
    } else if (lower_case(path.extension().string()) == kRecipeSuffix) {
        apply_recipe(path);
    } else {
        const auto adopt = [this, path](Work work) {
            workbench_.open_document(model_of(std::move(work)));
            remember_recent_file(path);
        };
        enqueue(name_of_file(path),
                [=, this] { read_sources({.project = {.source = {path}}, .adopt = adopt, .may_be_book = true}); });
    }
}

void Opener::open_all(const std::vector<std::filesystem::path>& paths) {
    const auto open_each = [this, paths] {
        for (const std::filesystem::path& path : paths) open(path);
    };
    if (paths.size() <= kMostTabsAtOnce || std::ranges::any_of(paths, is_recipe_or_project_name)) return open_each();
    take_many(paths);
    workbench_.show_message(Severity::Note, tr("The %1 files were taken together.").arg(paths.size()),
                            tr("Open them as tabs"), open_each);
}

void Opener::take_many(const std::vector<std::filesystem::path>& paths) {
    const DocumentModel* tab = workbench_.current_document();
    if (tab == nullptr || tab->recipe().empty() || tab->book()) return open_book(paths);
    take_batch_(paths);
    workbench_.show_message(Severity::Note, tr("The pages went to the batch, for the steps of this tab."),
                            tr("Open them as a book"), [this, paths] { open_book(paths); });
}

void Opener::open_book(const std::vector<std::filesystem::path>& paths) {
    using Listed = std::pair<Project, std::vector<std::string>>;
    const auto list = [paths] {
        std::vector<std::filesystem::path> sorted;
        sorted.reserve(paths.size());
        for (const std::filesystem::path& path : paths) sorted.push_back(absolute_path(path).lexically_normal());
        std::ranges::sort(sorted, in_natural_order);
        const Listing listing = list_inputs(sorted);
        const Book book = book_of(listing.pages);
        const auto first = std::ranges::find_if(
            listing.pages, [](const InputPage& page) { return page.problem.empty() && page.source.empty(); });
        if (first == listing.pages.end()) throw FileError(listing.pages.front().problem);
        return Listed({.source = {first->path}, .book = book}, listing.notes);
    };
    const auto adopt = [this, paths](Work work) {
        workbench_.open_document(model_of(std::move(work)));
        if (paths.size() == 1) remember_recent_file(absolute_path(paths.front()));
    };
    const auto then = [this, adopt](const Listed& listed) {
        for (const std::string& note : listed.second) workbench_.show_message(Severity::Note, shortened(to_qt(note)));
        read_sources({.project = listed.first, .adopt = adopt});
    };
    enqueue(name_of_file(paths.front()), [=, this] { run_in_background(this, list, stage<Listed>(then)); });
}

void Opener::open_source(const SourceFile& file, const std::function<void(Work&)>& prepare) {
    const auto adopt = [this, file, prepare](Work work) {
        if (prepare) prepare(work);
        workbench_.open_document(model_of(std::move(work)));
        if (!file.raw) remember_recent_file(file.path);
    };
    enqueue(name_of_file(file.path), [=, this] { read_sources({.project = {.source = file}, .adopt = adopt}); });
}

void Opener::open_project(const std::filesystem::path& path, const Adopt& adopt, Author author) {
    enqueue(name_of_file(path), [=, this] {
        const auto then = [=, this](Project project) {
            check_sources({std::move(project), path.parent_path(), adopt, author == Author::Unknown ? path : ""});
        };
        const auto read = [path] {
            Project project = read_project(path);
            drop_unused_attachments(project, SwitchedOff::Counts);
            return project;
        };
        run_in_background(this, read, stage<Project>(then));
    });
}

void Opener::check_sources(const ProjectRequest& request) {
    using Checked = std::pair<Project, std::optional<std::filesystem::path>>;
    const auto work = [project = request.project, folder = request.folder] {
        Checked checked{project, {}};
        checked.second = follow_moved_sources(checked.first, folder);
        return checked;
    };
    run_in_background(
        this, work, stage<Checked>([this, request](const Checked& checked) {
            const ProjectRequest next{checked.first, request.folder, request.adopt, request.unvetted_file};
            if (checked.second) return offer_to_locate(next, *checked.second);
            if (next.project.source.path != request.project.source.path) {
                workbench_.show_message(
                    Severity::Note,
                    tr("The image has moved, and was found at %1.").arg(path_text(next.project.source.path)));
            }
            next.unvetted_file.empty() ? read_sources(next) : vet_files(next);
        }));
}

void Opener::vet_files(const ProjectRequest& request) {
    struct Files {
        std::vector<std::filesystem::path> named;
        std::vector<std::filesystem::path> foreign_raw;
    };
    const auto work = [project = request.project, file = request.unvetted_file] {
        return Files{files_named_by(project), foreign_raw_files(project, file)};
    };
    const auto then = [this, request](const Files& files) {
        const QString name = name_of_file(request.unvetted_file);
        if (!files.foreign_raw.empty() && !confirm_raw_reading(workbench_.window(), name, files.foreign_raw))
            return finish();
        tell_files_read(request.unvetted_file, files.named);
        read_sources(request);
    };
    run_in_background(this, work, stage<Files>(then));
}

void Opener::tell_files_read(const std::filesystem::path& reader, const std::vector<std::filesystem::path>& files) {
    if (files.empty()) return;
    workbench_.show_message(Severity::Note, tr("%1 reads %2.").arg(name_of_file(reader), path_texts(files).join(", ")));
}

void Opener::offer_to_locate(const ProjectRequest& request, const std::filesystem::path& missing) {
    // The project on disk still names the old place, so there is something to save.
    const auto adopt = [this, inner = request.adopt](Work work) {
        inner(std::move(work));
        workbench_.current_document()->undo_stack().resetClean();
    };
    const auto locate = [=, this] {
        const auto chosen = ask_file_to_open(workbench_.window(), tr("Locate %1").arg(name_of_file(missing)),
                                             image_name_filters(), path_text(request.folder));
        if (!chosen) return;
        ProjectRequest next{request.project, chosen->parent_path(), adopt, request.unvetted_file};
        for_each_source(next.project, [&](SourceFile& source) {
            if (source.path == missing) source.path = *chosen;
        });
        enqueue(name_of_file(*chosen), [this, next] { check_sources(next); });
    };
    workbench_.show_message(Severity::Problem, tr("The project's image is no longer at %1.").arg(path_text(missing)),
                            tr("Locate…"), locate);
    finish();
}

void Opener::read_sources(const ProjectRequest& request) {
    using Read = std::pair<Work, QStringList>;
    Project project = request.project;
    bool raw = false;
    for_each_source(project, [&](const SourceFile& source) { raw |= source.raw.has_value(); });
    const auto read = [project, may_be_book = request.may_be_book](const std::function<Device&()>& device) {
        QStringList notes;
        Work work = read_work(project, device, notes);
        if (const Source& source = work.document.source; may_be_book && holds_book(project.source.path, source))
            work.origin().book = std::make_shared<const Book>(Book{.files = {{project.source.path, source.pages()}}});
        return Read(std::move(work), notes);
    };
    const auto done = stage<Read>([this, adopt = request.adopt](Read result) {
        auto [work, notes] = std::move(result);
        if (work.document.source.pages() > 1 && !work.origin().book) notes << tr("Turn the pages in the tool bar.");
        told_.erase(work.origin().path);
        tell_notes(work.origin(), notes);
        adopt(std::move(work));
        finish();
    });
    if (!raw)
        return run_in_background(
            this, [read] { return read({}); }, done);
    const auto on_device = [read](Session& session) { return read([&]() -> Device& { return session.device(); }); };
    workbench_.engine().submit(this, "read", Succession::Wait, on_device, done);
}

void Opener::tell_notes(const Origin& origin, const QStringList& notes) {
    QStringList& told = told_[origin.path];
    const qsizetype known = told.size();
    told << notes;
    told.removeDuplicates();
    if (told.size() > known) workbench_.show_message(Severity::Note, origin.title + ": " + told.mid(known).join(' '));
}

void Opener::apply_recipe(const std::filesystem::path& path) {
    using Read = std::pair<Recipe, std::vector<std::filesystem::path>>;
    const auto read = [path] {
        const Recipe recipe = read_recipe(path);
        return Read(recipe, files_named_by(recipe));
    };
    const auto apply = [this, path, name = name_of_file(path)](const Read& result) {
        Recipe recipe = result.first;
        DocumentModel* document = workbench_.current_document();
        if (document == nullptr) {
            workbench_.show_message(Severity::Problem,
                                    tr("%1 is a recipe. Open an image first, to apply it to.").arg(name));
        } else {
            constexpr int kMostNamed = 8;
            const QStringList missing = drop_values_of_missing_pages(recipe, document->source().pages());
            if (!missing.empty()) {
                workbench_.show_message(
                    Severity::Note,
                    tr("%1 has values for pages that are not here, which were left out: %2%3")
                        .arg(name, missing.mid(0, kMostNamed).join(", "), missing.size() > kMostNamed ? "…" : "."));
            }
            if (!document->recipe().empty() && document->recipe() != recipe) {
                workbench_.show_message(Severity::Note,
                                        tr("%1 has replaced the steps. Undo brings them back.").arg(name));
            }
            tell_files_read(path, result.second);
            document->edit(tr("apply %1").arg(name), [&](Document& edited) { edited.recipe = recipe; });
            document->select_step(recipe.size() - 1);
        }
        finish();
    };
    enqueue(name_of_file(path), [=, this] { run_in_background(this, read, stage<Read>(apply)); });
}

bool Opener::open_image_data(const QMimeData& data, const QString& title) {
    const std::function<LoadedPicture()> decode = decoder_of(data, title);
    if (!decode) return false;
    const auto then = [this, title](LoadedPicture loaded) {
        if (!loaded.notes.empty())
            workbench_.show_message(Severity::Note, title + ": " + to_qt(join(loaded.notes, " ")));
        workbench_.open_picture(std::move(loaded.picture), title);
        finish();
    };
    enqueue(title, [=, this] { run_in_background(this, decode, stage<LoadedPicture>(then)); });
    return true;
}

void Opener::open(const QMimeData& data, const QString& title) {
    const QList<QUrl> links = links_in(data);
    // A browser offers a picture both as a link and as data.
    if (std::ranges::none_of(links, &QUrl::isLocalFile) && open_image_data(data, title)) return;
    if (links.empty()) workbench_.show_message(Severity::Note, tr("That is neither an image nor a file."));
    std::vector<std::filesystem::path> paths;
    for (const QUrl& link : links) {
        if (link.isLocalFile()) {
            paths.push_back(to_path(link.toLocalFile()));
        } else {
            workbench_.show_message(Severity::Problem,
                                    tr("%1 is a web link, and Wavelens opens only files on this computer. Save the "
                                       "image first, or copy the image itself and paste it.")
                                        .arg(link.toDisplayString(QUrl::RemoveQuery).left(120)));
        }
    }
    open_all(paths);
}

bool is_recipe_or_project_name(const std::filesystem::path& path) {
    return is_project_name(path) || lower_case(path.extension().string()) == kRecipeSuffix;
}

void choose_and_open(Workbench& workbench) {
    const QStringList names =
        QFileDialog::getOpenFileNames(workbench.window(), Opener::tr("Open"), last_folder(), image_name_filters(true),
                                      nullptr, QFileDialog::HideNameFilterDetails);
    workbench.opener().open_all(to_paths(names));
}

void choose_and_open_book(Workbench& workbench) {
    const QString name =
        QFileDialog::getExistingDirectory(workbench.window(), Opener::tr("Open a folder of scans"), last_folder());
    if (!name.isEmpty()) workbench.opener().open_book({to_path(name)});
}

}  // namespace wavelens
