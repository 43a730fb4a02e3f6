// A book in the real window: from a dropped folder to the exported file.
#include "engine/project/book.hpp"

#include <QAbstractButton>
#include <QAbstractSpinBox>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QTest>
#include <cmath>

#include "engine/formats/file_access.hpp"
#include "engine/project/presets.hpp"
#include "gui/features/book/book_export_dialog.hpp"
#include "gui/features/book/strip_model.hpp"
#include "gui/model/qt_text.hpp"
#include "tests/gui/views/view_test.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scans.hpp"

namespace wavelens {
namespace {

using testing::ElementsAre;

class BookWindow : public ViewTest {
protected:
    /// Their widths tell them apart.
    void open_scans(int count, const std::vector<std::string>& steps) {
        make_folder(scans);
        for (int number = 1; number <= count; ++number)
            write_picture(scans / fmt::format("{}.png", number), scanned_text({400 + number, 300}, number));
        drop_files({scans});
        for (const std::string& step : steps) model().add_step(parse_step(step));
        wait_for_strip();
    }

    StripModel& pages() { return *static_cast<StripModel*>(strip.model()); }

    void wait_for_strip() {
        settle();
        ASSERT_TRUE(wait_until([&] { return pages().current_count() == model().source().pages(); }));
        settle();
    }

    std::string rows() {
        QStringList names;
        for (int row = 0; row < pages().rowCount(); ++row) names << pages().index(row).data().toString();
        return names.join(' ').toStdString();
    }

    QPoint place_of(PageId page) { return strip.visualRect(pages().index(pages().row_of(page))).center(); }

    void click(PageId page, Qt::KeyboardModifiers keys = {}) {
        strip.scrollTo(pages().index(pages().row_of(page)));
        QTest::mouseClick(strip.viewport(), Qt::LeftButton, keys, place_of(page));
        settle();
    }

    void drag_on_page(Point from, Point to) {
        drag_mouse(image(), image().to_widget(from), image().to_widget(to));
        settle();
    }

    void choose_tool(const QString& name) {
        action(name).setChecked(true);
        settle();
    }

    std::vector<int> exported_widths(const QString& name, const std::function<void(QDialog&)>& more = {}) {
        on_next_dialog([&](QDialog& dialog) {
            auto* format = dialog.findChild<QComboBox*>("format");
            format->setCurrentIndex(format->findData(name.right(4)));
            dialog.findChild<QLineEdit*>("name")->setText(name);
            if (more) more(dialog);
            dialog.accept();
        });
        trigger("Export the result");
        EXPECT_THAT(messages(), HasSubstr("Exported " + (folder / to_path(name)).string()));
        const PictureFile file(folder / to_path(name));
        std::vector<int> widths;
        for (int page = 1; page <= file.pages(); ++page) widths.push_back(size_of(file.read(page).picture).width);
        return widths;
    }

    TemporaryFolder folder;
    std::filesystem::path scans = folder / "scans";
    QListView& strip = find<QListView>("page strip");
};

TEST_F(BookWindow, AProjectionLeavesOutTheDroppedPagesOnScreenAndInTheExport) {
    make_folder(scans);
    for (const int tone : {10, 20, 60}) {
        write_picture(scans / fmt::format("{}.tif", tone), float_picture({40, 30}, [=](int, int) { return tone; }));
    }
    drop_files({scans});
    const auto tone_of = [](const Picture& picture) { return std::get<Image>(picture).sample(5, 5, 0); };
    click(1);
    trigger("drop pages");
    model().add_step(parse_step("project"));
    EXPECT_FLOAT_EQ(tone_of(result()), 40);
    trigger("drop pages");
    EXPECT_FLOAT_EQ(tone_of(result()), 30);
    trigger("Undo bring pages back");
    EXPECT_THAT(exported_widths("mean.tif"), ElementsAre(40));
    EXPECT_FLOAT_EQ(tone_of(read_picture(folder / "mean.tif").picture), 40);
}

TEST_F(BookWindow, AFolderIsOneDocumentWhosePagesAreArrangedSavedAndExported) {
    open_scans(3, {"split:fold=150"});
    ASSERT_EQ(window.documents().size(), 1);
    EXPECT_EQ(rows(), "1a 1b 2a 2b 3a 3b");
    const int edits = model().undo_stack().count();
    click({2, 2});
    EXPECT_EQ(size_of(result()).width, 252);
    EXPECT_EQ(model().undo_stack().count(), edits) << "leafing is no edit";

    drag_mouse(*strip.viewport(), place_of({2, 2}), place_of({1, 1}) - QPoint(30, 30));
    EXPECT_EQ(rows(), "2b 1a 1b 2a 3a 3b");
    click({1, 1});
    QTest::keyClick(&strip, Qt::Key_Delete);
    EXPECT_EQ(model().recipe().size(), 1) << "Delete is for the page here, not for the step";
    click({3, 1});
    click({3, 2}, Qt::ShiftModifier);
    trigger("turn pages left");
    wait_for_strip();
    EXPECT_THAT(
        exported_widths("book.pdf", [](QDialog& dialog) { dialog.findChild<QLineEdit*>("title")->setText("Tides"); }),
        ElementsAre(252, 251, 150, 300, 300));

    choose_next_file(folder / "book.wavelens");
    trigger("Save project");
    trigger("Close tab");
    EXPECT_FALSE(strip.isVisible());
    std::filesystem::rename(scans, folder / "moved");
    drop_files({folder / "book.wavelens"});
    wait_for_strip();
    EXPECT_EQ(rows(), "2b 1a 1b 2a 3a 3b");
    EXPECT_EQ(model().book()->title, "Tides");
    EXPECT_THAT(exported_widths("again.tif"), ElementsAre(252, 251, 150, 300, 300));
    click({1, 2});
    click({2, 1}, Qt::ControlModifier);
    EXPECT_THAT(
        exported_widths("two.tif", [](QDialog& dialog) { dialog.findChild<QComboBox*>("pages")->setCurrentIndex(1); }),
        ElementsAre(251, 150));
}

TEST_F(BookWindow, ThePageBoxReachesEitherHalfOfAScan) {
    open_scans(3, {"split:fold=150"});
    auto& box = find<QAbstractSpinBox>("page");
    const std::pair<QString, QString> turns[] = {{"2b", "2b"}, {"2a", "2a"}, {"2B", "2b"}, {"1", "1a"},
                                                 {"0", "1a"},  {"b", "1a"},  {"99b", "3b"}};
    for (const auto& [typed, shown] : turns) {
        type_into(box, typed);
        settle();
        EXPECT_EQ(to_qt(to_text(model().source().page_id())), shown) << typed.toStdString();
        EXPECT_EQ(box.text(), shown);
    }
    QTest::keyClick(&box, Qt::Key_Down);
    settle();
    EXPECT_EQ(box.text(), "3a");
    EXPECT_EQ(find<QLabel>("page count").text(), "of 3 scans");
    EXPECT_EQ(find<QLabel>("pages status").text(), "6 pages from 3 scans");

    model().remove_step(0);
    type_into(box, "2b");
    wait_for_strip();
    EXPECT_EQ(box.text(), "2");
    EXPECT_EQ(find<QLabel>("page count").text(), "of 3");
}

TEST_F(BookWindow, TheExportNamesLanguagesAndSaysWhatTheyAreFor) {
    open_scans(2, {"split:fold=150"});
    model().set_view_value("export-language", "rus");
    BookExportDialog dialog(window.window(), model(), 4, 0);
    dialog.show();
    auto& language = *dialog.findChild<QComboBox*>("language");
    const auto& hint = *dialog.findChild<QLabel*>("language hint");
    EXPECT_TRUE(hint.isVisible());
    EXPECT_THAT(hint.text().toStdString(), testing::AllOf(HasSubstr("searchable"), HasSubstr("tesseract-ocr-")));
    ASSERT_TRUE(wait_until([&] { return language.findText("English (eng)") > 0; }));
    EXPECT_EQ(language.currentText(), "Russian (rus)");
    EXPECT_EQ(dialog.options().ocr, "rus");
    for (const char* typed : {"eng+chi_sim", "English (eng) + chi_sim", "English (eng)+Chinese (chi_sim)"}) {
        language.setCurrentText(typed);
        EXPECT_EQ(dialog.options().ocr, "eng+chi_sim");
    }
    language.setCurrentIndex(0);
    EXPECT_EQ(dialog.options().ocr, WriteOptions().ocr);
    dialog.findChild<QComboBox*>("format")->setCurrentText("One TIFF");
    EXPECT_FALSE(hint.isVisible());
}

TEST_F(BookWindow, ValuesOfOnePageGoToARangeAndBack) {
    open_scans(3, {"split:fold=150", "crop"});
    click({1, 2});
    find<QAbstractButton>("own values").click();
    model().set_value(1, "width", 77.0);
    click({2, 2}, Qt::ShiftModifier);
    EXPECT_EQ(model().source().page_id(), PageId(1, 2));
    trigger("share values");
    EXPECT_EQ(to_text(model().recipe()[1]), "crop:width@1b=77,width@2a=77,width@2b=77");
    click({2, 1});
    trigger("reset pages");
    EXPECT_EQ(to_text(model().recipe()[1]), "crop:width@1b=77,width@2b=77");
    click({3, 1});
    model().undo_stack().undo();
    EXPECT_EQ(model().source().page_id(), PageId(2, 1)) << "undo shows the page that it changes";
}

TEST_F(BookWindow, FlaggedAndDamagedPagesComeFirstOnRequest) {
    open_scans(3, {"threshold:foreground=dark,level=128,level@3=0"});
    put_file(scans / "2.png", "words");
    model().set_value(0, "level", 127.0);
    wait_for_strip();
    find<QAbstractButton>("flagged first").click();
    EXPECT_EQ(rows(), "2 3 1");
    EXPECT_THAT(pages().remarks_on(2).join(' ').toStdString(), HasSubstr("2.png"));
    EXPECT_THAT(pages().remarks_on(3).join(' ').toStdString(), HasSubstr("Ink was lost"));
    EXPECT_TRUE(model().book()->order.empty());
}

TEST_F(BookWindow, EachToolCorrectsThePageOnShowAlone) {
    open_scans(2, {"split:fold=150", "crop:to=content,margin=10", "erase", "mixed:scale=2"});
    click({2, 2});
    const Recipe& recipe = model().recipe();
    choose_tool("tool-frame");
    model().edit("frame", [](Document& document) {
        for (const auto& [name, value] : {std::pair("x", "20"), {"y", "20"}, {"width", "200"}, {"height", "250"}})
            document.recipe[1].set_text_on({2, 2}, name, value);
    });
    settle();
    drag_on_page({220, 150}, {200, 150});
    EXPECT_NEAR(recipe[1].number("width"), 180, 1);

    const auto is_grey_at = [&](int x, int y) {
        const Picture page = result();
        const auto* tones = std::get_if<Image>(&page);
        return tones != nullptr && tones->sample(x, y) > 0 && tones->sample(x, y) < 255;
    };
    choose_tool("tool-zones");
    drag_on_page({100, 100}, {300, 200});
    EXPECT_NEAR(recipe[3].strokes("zones").at(0).points.front().x, 50, 1);
    EXPECT_TRUE(is_grey_at(200, 150) || is_grey_at(203, 153) || is_grey_at(230, 170));
    EXPECT_FALSE(is_grey_at(200, 300));
    choose_tool("tool-erase-page");
    drag_on_page({100, 400}, {300, 400});
    EXPECT_NEAR(recipe[2].strokes("areas").at(0).points.front().y, 200, 1);

    choose_tool("tool-frame");
    drag_on_page({20, 150}, {30, 150});
    EXPECT_NEAR(recipe[3].strokes("zones").at(0).points.front().x, 40, 2) << "a zone stays on its picture";
    choose_tool("tool-fold");
    EXPECT_EQ(image().content().width(), 402);
    drag_on_page({150, 150}, {130, 150});
    EXPECT_NEAR(recipe[0].number("fold"), 130, 1);
    EXPECT_NEAR(recipe[1].number("x"), 50, 2) << "the frame stays round its text";
    for (const Step& step : recipe.steps()) EXPECT_EQ(step.own_values().size(), 1) << to_text(step);

    trigger("no fold");
    wait_for_strip();
    EXPECT_EQ(rows(), "1a 1b 2");
    EXPECT_EQ(model().source().page_id(), PageId(2, 1));
}

TEST_F(BookWindow, StraighteningLevelsThePageOnShowAlone) {
    open_scans(2, {"deskew:angle=1", "crop:to=content,x=0"});
    click(2);
    trigger("image straighten");
    drag_on_page({50, 100}, {350, 100 + 300 * std::tan(to_radians(3))});
    EXPECT_NEAR(model().recipe()[0].number("angle"), -2, 0.2);
    click(1);
    EXPECT_EQ(model().recipe()[0].number("angle"), 1);
}

TEST_F(BookWindow, TheCardOpensASpreadThatIsExportedAsTwoPages) {
    for (QAbstractButton* card : find("welcome page").findChildren<QAbstractButton*>()) {
        if (card->text() == "Book") card->click();
    }
    wait_for_strip();
    EXPECT_EQ(model().recipe(), preset_recipe("book"));
    EXPECT_EQ(rows(), "1a 1b");
    EXPECT_EQ(pages().flagged_count(), 0);
    const auto in_folder = [&](QDialog& dialog) {
        dialog.findChild<QLineEdit*>("folder")->setText(path_text(folder.path()));
    };
    const std::vector<int> widths = exported_widths("sample.tif", in_folder);
    ASSERT_EQ(widths.size(), 2);
    EXPECT_EQ(widths[0], widths[1]);
}

}  // namespace
}  // namespace wavelens
