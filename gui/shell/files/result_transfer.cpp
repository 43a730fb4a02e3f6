// Taking the result to another program without naming a file: by the clipboard, or by dragging.
#include <QApplication>
#include <QClipboard>
#include <QDrag>
#include <QLabel>
#include <QMimeData>
#include <QMouseEvent>
#include <QPlainTextEdit>
#include <QTemporaryDir>
#include <QTimer>
#include <QToolBar>
#include <QToolButton>

#include "engine/formats/file_access.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/engine_bridge.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/shell/files/export.hpp"
#include "gui/shell/files/file_dialogs.hpp"
#include "gui/shell/files/mime_data.hpp"
#include "gui/shell/icons.hpp"
#include "gui/shell/keyboard.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/style.hpp"
#include "gui/shell/workbench.hpp"

namespace wavelens {
namespace {

struct TransferFile {
    /// The file lasts as long as this.
    std::shared_ptr<QTemporaryDir> folder;
    std::filesystem::path path;
    /// What its format could not hold.
    std::vector<std::string> notes;
};

TransferFile write_transfer_file(const Picture& picture, const QString& name) {
    TransferFile file{std::make_shared<QTemporaryDir>()};
    if (!file.folder->isValid()) {
        throw FileError("no temporary folder can be made in {}: {}", QDir::tempPath().toStdString(),
                        file.folder->errorString().toStdString());
    }
    file.path = to_path(file.folder->filePath(name));
    file.notes = write_picture(file.path, picture);
    return file;
}

struct ClipboardContent {
    /// By MIME type.
    std::map<QString, QByteArray> encodings;
    QStringList notes;
};

/// Every program takes PNG. Where that loses something, TIFF is offered too.
ClipboardContent encode_for_clipboard(const Picture& picture) {
    const auto content_of = [](const TransferFile& file) {
        const MappedFile mapped(file.path);
        return QByteArray(mapped.text().data(), std::ssize(mapped.text()));
    };
    const TransferFile png = write_transfer_file(picture, "copy.png");
    ClipboardContent content{{{"image/png", content_of(png)}}};
    if (png.notes.empty()) return content;
    const QByteArray tiff = content_of(write_transfer_file(picture, "copy.tif"));
    for (const char* type : {"image/tiff", kExactPictureType}) content.encodings[type] = tiff;
    for (const std::string& note : png.notes) content.notes << as_sentence(note);
    return content;
}

/// Computes the result, runs `encode(picture)` on a pool thread, and gives `done` what that returns. A failure becomes
/// a message.
template <typename Encode, typename Done>
void encode_result(Workbench& workbench, const DocumentModel& model, const char* channel, const Encode& encode,
                   const Done& done) {
    const std::shared_ptr<void> progress = workbench.show_progress(Workbench::tr("Preparing the result"));
    const auto unless_failed = [&workbench, progress](const auto& then) {
        return [&workbench, progress, then](const auto& outcome) {
            const auto* failure = std::get_if<Failure>(&outcome);
            if (failure == nullptr) return then(std::get<0>(outcome));
            report_failure(workbench, *failure);
        };
    };
    const auto start_encoding = [=, &workbench](const Picture& picture) {
        run_in_background(
            &workbench, [=] { return encode(picture); }, unless_failed(done));
    };
    const PictureMaker make = result_maker(model.document());
    if (!make) return start_encoding(model.source().picture());
    workbench.engine().submit(&workbench, channel, Succession::Wait, job_of(make, Depth::Automatic),
                              unless_failed(start_encoding));
}

/// Qt lets only text that can be edited take a key away from the window's shortcut.
class SelectedTextKeepsCopyKey : public QObject {
public:
    using QObject::QObject;

    bool eventFilter(QObject* watched, QEvent* event) override {
        if (event->type() != QEvent::ShortcutOverride || !static_cast<QKeyEvent*>(event)->matches(QKeySequence::Copy))
            return false;
        const auto* text = qobject_cast<const QPlainTextEdit*>(watched);
        const auto* label = qobject_cast<const QLabel*>(watched);
        const bool selected =
            text != nullptr ? text->textCursor().hasSelection() : label != nullptr && label->hasSelectedText();
        if (selected) event->accept();
        return selected;
    }
};

/// The tool bar's grip. A drag can start only with a whole file, so it waits for one while the mouse button is down.
class ResultGrip : public QToolButton {
    Q_DECLARE_TR_FUNCTIONS(ResultGrip)

public:
    explicit ResultGrip(Workbench& workbench) : workbench_(workbench) {
        QAction* copy = workbench.add_command(Menu::Edit, tr("&Copy the result"), "copy",
                                              [this](const DocumentModel& model) { copy_picture(model); });
        copy->setShortcut(QKeySequence::Copy);
        qApp->installEventFilter(new SelectedTextKeepsCopyKey(this));
        QAction* copy_file = workbench.add_command(Menu::Edit, tr("Copy the result as a &file"), "grip",
                                                   [this](const DocumentModel&) { ask_for_file(Wish::Copy); });
        copy_file->setShortcut(tr("Ctrl+Shift+C"));
        copy_file->setIconText(tr("Drag out"));
        set_tool_tip_with_keys(copy_file,
                               tr("Drag the result to a folder or another program. A click copies it as a file"));
        setObjectName("result grip");
        setDefaultAction(copy_file);
        setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        setAutoRaise(true);
        setCursor(Qt::OpenHandCursor);
        setIconSize(workbench.tool_bar().iconSize());
        workbench.tool_bar().addWidget(this);

        connect(&workbench, &Workbench::current_document_changed, this, &ResultGrip::forget_file);
        connect(&workbench, &Workbench::document_opened, this, [this](const DocumentModel* document) {
            connect(document, &DocumentModel::changed, this, &ResultGrip::forget_file);
        });
    }

protected:
    void mousePressEvent(QMouseEvent* event) override {
        pressed_at_ = event->pos();
        QToolButton::mousePressEvent(event);
    }

    void mouseMoveEvent(QMouseEvent* event) override {
        if (!isDown() || (event->pos() - pressed_at_).manhattanLength() < QApplication::startDragDistance()) return;
        setDown(false);
        setCursor(Qt::BusyCursor);
        ask_for_file(Wish::Drag);
    }

    void mouseReleaseEvent(QMouseEvent* event) override {
        setCursor(Qt::OpenHandCursor);
        if (wish_ == Wish::Drag) wish_ = Wish::DragLater;
        QToolButton::mouseReleaseEvent(event);
    }

private:
    /// What to do once the file is there.
    enum class Wish { Nothing, Copy, Drag, DragLater };

    void copy_picture(const DocumentModel& model) {
        const auto done = [this, ticket = ++copies_](const ClipboardContent& content) {
            if (ticket != copies_) return;
            auto* data = new QMimeData;
            for (const auto& [type, bytes] : content.encodings) data->setData(type, bytes);
            QApplication::clipboard()->setMimeData(data);
            const QString text = content.notes.empty() ? tr("Copied the result.")
                                                       : tr("Copied the result as TIFF, and as PNG for most programs.");
            workbench_.show_message(Severity::Note, (QStringList(text) + content.notes).join(' '));
        };
        encode_result(workbench_, model, "copy the result", &encode_for_clipboard, done);
    }

    void forget_file() {
        ++changes_;
        file_.reset();
    }

    void ask_for_file(Wish wish) {
        wish_ = wish;
        ++requests_;
        if (file_) return grant_wish(*file_);
        const DocumentModel& model = *workbench_.current_document();
        const auto write = [stem = QFileInfo(path_named_after(model, "-result")).fileName()](const Picture& picture) {
            return write_transfer_file(picture, stem + lossless_suffix(picture));
        };
        encode_result(workbench_, model, "drag the result", write,
                      [this, request = requests_, changes = changes_](const TransferFile& file) {
                          if (changes == changes_) file_ = file;
                          // A copy is of the result as it was when asked for.
                          if (request == requests_ && (changes == changes_ || wish_ == Wish::Copy)) grant_wish(file);
                      });
    }

    void grant_wish(const TransferFile& file) {
        const Wish wish = std::exchange(wish_, Wish::Nothing);
        if (wish == Wish::Nothing) return;
        if (wish == Wish::DragLater) {
            return workbench_.show_message(Severity::Note, tr("The result was not ready yet. Drag it again."));
        }
        // The program that takes the file may read it at any later time.
        given_.push_back(file.folder);
        auto* data = new QMimeData;
        data->setUrls({QUrl::fromLocalFile(path_text(file.path))});
        if (wish == Wish::Copy) {
            // GNOME's and Xfce's file managers paste only this.
            data->setData("x-special/gnome-copied-files", "copy\n" + data->urls().front().toEncoded());
            QApplication::clipboard()->setMimeData(data);
            return workbench_.show_message(
                Severity::Note,
                tr("Copied %1. Paste it into a folder before Wavelens quits.").arg(path_text(file.path.filename())));
        }
        auto* drag = new QDrag(this);
        drag->setMimeData(data);
        drag->setPixmap(wavelens::icon("image", accent_colour).pixmap({40, 40}, devicePixelRatio()));
        setCursor(Qt::OpenHandCursor);
        // It returns only at the drop, and the status bar should not say meanwhile that the file is being prepared.
        QTimer::singleShot(0, drag, [drag] { drag->exec(Qt::CopyAction); });
    }

    Workbench& workbench_;
    QPoint pressed_at_;
    Wish wish_ = Wish::Nothing;
    /// The current tab's result, as it is now.
    std::optional<TransferFile> file_;
    std::vector<std::shared_ptr<QTemporaryDir>> given_;
    /// Of the current tab, or of its result.
    int changes_ = 0;
    /// Only the newest of each counts.
    int requests_ = 0;
    int copies_ = 0;
};

void install_result_transfer(Workbench& workbench) { new ResultGrip(workbench); }

const Registered<Extension> kResultTransfer([] { return Extension{.order = 91, .install = install_result_transfer}; });

}  // namespace
}  // namespace wavelens
