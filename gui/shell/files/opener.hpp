#pragma once

#include <QCoreApplication>
#include <deque>
#include <functional>

#include "gui/shell/files/work.hpp"

class QMimeData;

namespace wavelens {

class Workbench;

/// Turns files, drops and pastes into tabs, or else into messages. One is read at a time, off the GUI thread, so tabs
/// come in the order that was asked for.
class Opener : public QObject {
    Q_DECLARE_TR_FUNCTIONS(Opener)

public:
    /// Makes the tab for a project that has been read.
    using Adopt = std::function<void(Work work)>;

    using TakeBatch = std::function<void(const std::vector<std::filesystem::path>& paths)>;

    /// Of a project. The window's own autosave reads only what the user had open, so it asks nothing.
    enum class Author { Unknown, Autosave };

    explicit Opener(Workbench& workbench);

    /// Names who runs the steps of a tab on other pages.
    void hand_batches_to(TakeBatch take) { take_batch_ = std::move(take); }

    /// An image, a project, a recipe for the current tab, or a folder: see take_many().
    void open(const std::filesystem::path& name);
    /// Each of them, or, where they are too many for tabs, all together: see take_many().
    void open_all(const std::vector<std::filesystem::path>& paths);
    /// One tab for all the pages of these files and folders.
    void open_book(const std::vector<std::filesystem::path>& paths);
    /// A given page, or raw pixels. `prepare` may change what the tab starts with.
    void open_source(const SourceFile& file, const std::function<void(Work&)>& prepare = {});
    void open_project(const std::filesystem::path& path, const Adopt& adopt, Author author = Author::Unknown);
    /// Files, or else image data, whose tab gets `title`.
    void open(const QMimeData& data, const QString& title);
    /// Replaces the steps of whichever tab is current once it has been read.
    void apply_recipe(const std::filesystem::path& path);

    /// Tells the user what reading a page of `origin` converted or left out, but not what an earlier page said already.
    void tell_notes(const Origin& origin, const QStringList& notes);

private:
    struct ProjectRequest;

    /// As a book; or into the batch, where the current tab is one picture with steps that were made for them.
    void take_many(const std::vector<std::filesystem::path>& paths);
    void enqueue(const QString& name, std::function<void()> start);
    void start_next();
    /// Wraps a stage of the current job: failures are reported, and a cancelled job goes no further.
    template <typename Result, typename Then>
    auto stage(const Then& then);
    void finish();

    void check_sources(const ProjectRequest& request);
    void offer_to_locate(const ProjectRequest& request, const std::filesystem::path& missing);
    void vet_files(const ProjectRequest& request);
    void tell_files_read(const std::filesystem::path& reader, const std::vector<std::filesystem::path>& files);
    void read_sources(const ProjectRequest& request);
    bool open_image_data(const QMimeData& data, const QString& title);

    Workbench& workbench_;
    TakeBatch take_batch_;
    std::deque<std::pair<QString, std::function<void()>>> waiting_;
    bool reading_ = false;
    int cancellations_ = 0;
    std::map<std::filesystem::path, QStringList> told_;
    std::shared_ptr<void> progress_;
};

bool is_recipe_or_project_name(const std::filesystem::path& path);

/// File > Open.
void choose_and_open(Workbench& workbench);
void choose_and_open_book(Workbench& workbench);

}  // namespace wavelens
