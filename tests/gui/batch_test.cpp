// The batch panel, through the real window.
#include <QAbstractButton>
#include <QAbstractProxyModel>
#include <QApplication>
#include <QComboBox>
#include <QDropEvent>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QMimeData>
#include <QProgressBar>
#include <QTest>
#include <QUrl>

#include "engine/formats/file_access.hpp"
#include "engine/formats/picture_file.hpp"
#include "gui/features/batch/queue_editor.hpp"
#include "gui/features/batch/queue_model.hpp"
#include "gui/features/batch/thumbnail.hpp"
#include "gui/model/qt_text.hpp"
#include "tests/gui/harness.hpp"
#include "tests/support/bitmaps.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/scans.hpp"

namespace wavelens {
namespace {

class BatchWindow : public WindowTest {
protected:
    BatchWindow() { make_folder(scans); }

    static Image page(int number) { return scanned_text({100 + number, 140}, number); }
    std::filesystem::path scan(int number) const { return scans / fmt::format("{}.png", number); }

    void put_pages(int count) {
        for (int number = 1; number <= count; ++number) write_picture(scan(number), page(number));
    }

    void drop_on(const QString& name, const std::vector<std::filesystem::path>& paths) {
        QMimeData data;
        QList<QUrl> links;
        for (const std::filesystem::path& path : paths) links << QUrl::fromLocalFile(path_text(path));
        data.setUrls(links);
        QDragEnterEvent enter({9, 9}, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
        QDropEvent drop({9, 9}, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
        QWidget* target = find(name).childAt(find(name).rect().center());
        QApplication::sendEvent(target, &enter);
        QApplication::sendEvent(target, &drop);
        EXPECT_EQ(drop.dropAction(), Qt::CopyAction);
        settle();
    }

    void add_to_batch(const std::vector<std::filesystem::path>& paths) {
        dynamic_cast<QueueEditor&>(*list.parentWidget()).add(paths);
        settle();
    }

    void press(const QString& text) {
        ASSERT_EQ(go.text(), text);
        go.click();
        settle();
    }

    std::string text_of(const QString& label) { return find<QLabel>(label).text().toStdString(); }
    std::string problem() { return find("batch problem").findChildren<QLabel*>().back()->text().toStdString(); }
    QVariant row(int number, int role) { return list.model()->index(number, 0).data(role); }

    TemporaryFolder folder;
    std::filesystem::path scans = folder / "scans";
    QListView& list = find<QListView>("batch queue");
    QAbstractButton& go = find<QAbstractButton>("batch go");
};

TEST_F(BatchWindow, AFolderOnTheRecipeIsRunAndItsOddPagesOpenWithTheRecipe) {
    put_pages(7);
    put_file(scan(3), "words");
    write_picture(scan(5), scanned_text({100, 140}, 5, 0), {.overwrite = true});
    const Recipe recipe = open(page(2), {"transpose"}).recipe();
    drop_on("recipe panel", {scans});
    ASSERT_EQ(list.model()->rowCount(), 7);
    EXPECT_TRUE(wait_until([&] { return !row(0, Qt::DecorationRole).value<QImage>().isNull(); }));

    press("Start");
    EXPECT_THAT(messages(), HasSubstr("6 done, 1 failed, 1 flagged"));
    EXPECT_EQ(
        largest_difference(std::get<Image>(read_picture(scans / "results/2.png").picture), std::get<Image>(result())),
        0);
    EXPECT_GT(row(0, Qt::DecorationRole).value<QImage>().width(), row(0, Qt::DecorationRole).value<QImage>().height());
    EXPECT_TRUE(std::ranges::any_of(log(), [](const LogRecord& record) { return record.step == "batch: transpose"; }));

    find<QAbstractButton>("batch only marked").click();
    ASSERT_EQ(list.model()->rowCount(), 2);
    EXPECT_THAT(row(0, QueueModel::kStatusRole).toString().toStdString(), HasSubstr("not an image"));
    EXPECT_THAT(row(1, QueueModel::kStatusRole).toString().toStdString(), HasSubstr("Far less ink"));
    window.current_document()->remove_step(0);
    list.setCurrentIndex(list.model()->index(1, 0));
    QTest::keyClick(&list, Qt::Key_Return);
    settle();
    EXPECT_EQ(window.current_document()->origin().path, scan(5));
    EXPECT_EQ(window.current_document()->recipe(), recipe);

    write_picture(scan(3), page(3), {.overwrite = true});
    press("Retry");
    EXPECT_EQ(text_of("batch status"), "7 done, 1 flagged");
    choose_next_file(folder / "report.csv");
    trigger("Save the batch's report");
    EXPECT_THAT(file_content(folder / "report.csv"), HasSubstr("results/5.png,done,less-ink"));
}

TEST_F(BatchWindow, ABookStopsAndResumesWhileTabsGoOnWorking) {
    constexpr int kPages = 150;
    put_pages(kPages);
    add_to_batch({scans});
    ASSERT_EQ(window.documents().size(), 1) << "the first page opens, to build a recipe on";
    window.current_document()->add_step(parse_step("transpose"));
    find<QComboBox>("batch format").setCurrentText("One TIFF of all pages");
    settle();

    // Stopping at the first sign of the run leaves nothing to the machine's speed.
    go.click();
    EXPECT_FALSE(go.isEnabled()) << "a second click would start the batch twice";
    ASSERT_TRUE(wait_until([&] { return go.text() == "Stop"; }));
    press("Stop");
    EXPECT_THAT(text_of("batch status"), HasSubstr("Stopped after"));
    EXPECT_FALSE(std::filesystem::exists(scans / "results/scans.tif"));

    go.click();
    window.current_document()->add_step(parse_step("transpose"));
    EXPECT_EQ(largest_difference(std::get<Image>(result()), page(1)), 0);
    settle();
    EXPECT_EQ(text_of("batch status"), "150 done");
    const LoadedPicture last = read_picture(scans / "results/scans.tif", {.page = kPages});
    EXPECT_EQ(size_of(last.picture), (Size{140, 100 + kPages}));
}

TEST_F(BatchWindow, AsksBeforeQuittingWithABookThatIsNotWhole) {
    put_pages(2);
    add_to_batch({scans});
    auto& queue = dynamic_cast<QueueModel&>(*dynamic_cast<QAbstractProxyModel&>(*list.model()).sourceModel());
    queue.take({{.index = 0, .result = {.state = PageState::Held}}});
    answer_next_dialog("Cancel");
    EXPECT_FALSE(window.window()->close());
}

TEST_F(BatchWindow, SaysWhatCarriesOverFromTheTab) {
    put_pages(2);
    DocumentModel& tab = open(page(1), {"descreen:protect=paint 5 1 1"});
    tab.set_calibration({PerAxis{600, 600}});
    drop_on("recipe panel", {scan(1), scan(2)});
    EXPECT_THAT(text_of("batch recipe"), HasSubstr("protected areas are left out"));
    EXPECT_THAT(text_of("batch recipe"), HasSubstr("the tab's calibration"));
    list.setCurrentIndex(list.model()->index(1, 0));
    trigger("Open the page");
    EXPECT_EQ(window.current_document()->recipe()[0], parse_step("descreen"));
    EXPECT_EQ(window.current_document()->calibration().dpi, (PerAxis{600, 600}));

    window.current_document()->set_value(0, "add", "0.2 0.2");
    EXPECT_THAT(text_of("batch recipe"), testing::Not(HasSubstr("that you ticked")));
    window.current_document()->set_value(0, "remove", "0 0.1");
    EXPECT_THAT(text_of("batch recipe"), HasSubstr("Content that you ticked is removed"));
    find<QAbstractButton>("batch all edits").click();
    trigger("Open the page");
    EXPECT_TRUE(window.current_document()->recipe()[0].is_set("add"));
}

TEST_F(BatchWindow, ReplacesOriginalsOnlyOnceThatIsConfirmed) {
    put_pages(2);
    open(page(1), {"transpose"});
    drop_on("recipe panel", {scans});
    find<QLineEdit>("batch folder").setText(path_text(scans));
    press("Start");
    EXPECT_THAT(problem(), HasSubstr("names of their originals"));
    find<QComboBox>("batch existing").setCurrentText("Replace the file");
    answer_next_dialog("Cancel");
    press("Start");
    EXPECT_EQ(size_of(read_picture(scan(2)).picture), page(2).size());
    answer_next_dialog("Replace");
    press("Start");
    EXPECT_EQ(size_of(read_picture(scan(2)).picture), (Size{140, 102}));
}

TEST_F(BatchWindow, CatchesCollisionsAndFoldersThatCannotBeMade) {
    put_pages(1);
    write_picture(scans / "1.tif", page(1));
    add_to_batch({scans});
    find<QComboBox>("batch format").setCurrentText("PNG");
    press("Start");
    EXPECT_THAT(problem(), HasSubstr("would both be written"));
    EXPECT_FALSE(std::filesystem::exists(scans / "results"));

    list.setCurrentIndex(list.model()->index(1, 0));
    trigger("Take out of the batch");
    put_file(scans / "results", "a file");
    press("Start");
    EXPECT_THAT(problem(), HasSubstr("the folder cannot be made"));
    std::filesystem::remove(scans / "results");
    press("Resume");
    EXPECT_EQ(text_of("batch status"), "1 done");
}

TEST_F(BatchWindow, ManyFilesOnATabWithStepsGoToTheBatchAndItClosesWhileRunning) {
    put_pages(25);
    std::vector<std::filesystem::path> paths;
    for (int number = 1; number <= 25; ++number) paths.push_back(scan(number));
    open(page(1), {"transpose"});
    drop_files(paths);
    EXPECT_EQ(list.model()->rowCount(), 25);
    EXPECT_EQ(window.documents().size(), 1);
    go.click();
    EXPECT_TRUE(wait_until([&] { return go.text() == "Stop"; }));
}

TEST(Thumbnail, ShowsAFineScreenAsItsToneAndTakesAnyShape) {
    const QImage grey = thumbnail_of(bitmap_of({{1920, 960}}, [](int x, int y) { return (x + y) % 2; }));
    EXPECT_EQ(grey.size(), QSize(96, 48));
    for (int x = 0; x < grey.width(); ++x) EXPECT_NEAR(qGray(grey.pixel(x, 20)), 128, 50);
    EXPECT_EQ(thumbnail_of(noise_image({5000, 1}, {SampleType::F32, 3, true}, 1)).size(), QSize(96, 1));
    EXPECT_EQ(thumbnail_of(Image({1, 1}, {})).size(), QSize(1, 1));
}

TEST(Thumbnail, StretchesFloatsAndPassesOverMissingValues) {
    Image heights({1001, 499}, {SampleType::F32});
    for (int y = 0; y < 499; ++y) {
        for (int x = 0; x < 1001; ++x) heights.set_sample(x, y, 0, (x + y) % 37 == 0 ? NAN : x < 500 ? 0 : 1e-9F);
    }
    const QImage shown = thumbnail_of(heights);
    for (int y = 0; y < shown.height(); ++y) {
        EXPECT_EQ(qGray(shown.pixel(40, y)), 0);
        EXPECT_GT(qGray(shown.pixel(56, y)), 200);
    }
}

}  // namespace
}  // namespace wavelens
