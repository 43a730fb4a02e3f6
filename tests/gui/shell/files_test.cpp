// Opening, exporting, saving and recovering, through the real window.
#include "tests/support/files.hpp"

#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QDir>
#include <QDirIterator>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QSpinBox>
#include <QStandardPaths>
#include <QTableView>
#include <QTreeWidget>
#include <QUrl>

#include "engine/project/project_file.hpp"
#include "gui/model/qt_text.hpp"
#include "tests/gui/harness.hpp"
#include "tests/io/instrument_samples.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

namespace fs = std::filesystem;

/// An uncompressed TIFF of 1 × 1 grey pages, whose pixels are 10, 20, 30...
std::string paged_tiff(int pages) {
    std::string file("II*\0", 4);
    const auto put = [&](std::size_t value, int bytes) {
        for (int index = 0; index < bytes; ++index) file += static_cast<char>(value >> (8 * index));
    };
    for (int page = 1; page <= pages; ++page) {
        const std::size_t pixel_at = file.size() + 4;
        put(pixel_at + 2, 4);
        put(10 * page, 2);
        const std::pair<int, std::size_t> tags[] = {{256, 1}, {257, 1}, {258, 8}, {262, 1}, {273, pixel_at}, {279, 1}};
        put(std::size(tags), 2);
        for (const auto& [tag, value] : tags) {
            put(tag, 2);
            put(3, 2);
            put(1, 4);
            put(value, 4);
        }
    }
    put(0, 4);
    return file;
}

class Files : public WindowTest {
protected:
    fs::path written(const fs::path& name) {
        write_picture(folder / name, image);
        return folder / name;
    }

    DocumentModel& current() {
        if (window.current_document() == nullptr) throw Error("no tab is open: {}", messages());
        return *window.current_document();
    }
    Image source() { return std::get<Image>(current().source().picture()); }

    void export_as(const QString& command, const QString& name, const QString& compression = {}) {
        on_next_dialog([=, this](QDialog& dialog) {
            dialog.findChild<QWidget*>("folder")->setProperty("text", path_text(folder.path()));
            dialog.findChild<QWidget*>("name")->setProperty("text", name);
            if (!compression.isEmpty()) dialog.findChild<QComboBox*>("compression")->setCurrentText(compression);
            dialog.accept();
            dialog.close();
        });
        trigger(command);
    }

    void save_and_close(const fs::path& project) {
        choose_next_file(project);
        trigger("Save project");
        trigger("Close tab");
    }

    void press_in_message(const QString& text) {
        for (QAbstractButton* button : window.window()->findChildren<QAbstractButton*>("notice button")) {
            if (button->text() == text) click_mouse(*button, button->rect().center());
        }
        settle();
    }

    static QString recovery_folder() {
        return QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/recovery";
    }

    static fs::path autosaved_project() {
        QDirIterator found(recovery_folder(), {"*.wavelens"}, QDir::Files, QDirIterator::Subdirectories);
        return found.hasNext() ? to_path(found.next()) : fs::path();
    }

    TemporaryFolder folder;
    Image image = noise_image({33, 20}, {.channels = 3}, 1);
};

TEST_F(Files, DroppedFilesOpenInOrderWhateverTheirNames) {
    EXPECT_TRUE(drop_files({written("a #1 é%.png"), written("<b>&c.tif")}));
    ASSERT_EQ(window.documents().size(), 2);
    EXPECT_EQ(window.documents()[0]->origin().title, "a #1 é%.png");
    EXPECT_EQ(current().origin().title, "<b>&c.tif");
    EXPECT_EQ(largest_difference(source(), image), 0);
    EXPECT_EQ(messages(), "");
}

TEST_F(Files, WhatCannotBeOpenedGetsAMessageAndDisturbsNothing) {
    const DocumentModel& document = open(image, {"transpose"});
    put_file(folder / "cut.png", file_content(written("whole.png")).substr(0, 200));
    fs::create_directory(folder / "scans");
    drop_files({folder / "scans", folder / "missing.png", folder / "cut.png"});
    QMimeData link;
    link.setUrls({QUrl("https://example.org/scan.png")});
    drop(link);
    for (const char* part : {"scans: there is no image", "missing.png", "cut.png", "scan.png is a web link"})
        EXPECT_THAT(messages(), HasSubstr(part));
    EXPECT_EQ(window.documents().size(), 1);
    EXPECT_EQ(document.recipe().size(), 1);
}

TEST_F(Files, ABrowsersDropOpensItsImageData) {
    QMimeData data;
    data.setUrls({QUrl("https://example.org/scan.png")});
    data.setData("image/png", QByteArray::fromStdString(file_content(written("scan.png"))));
    drop(data);
    EXPECT_EQ(largest_difference(source(), image), 0);
    EXPECT_EQ(messages(), "");
}

TEST_F(Files, PasteKeepsAlphaAndInventsNoDpi) {
    QImage copied(5, 3, QImage::Format_ARGB32);
    copied.fill(QColor(10, 20, 30, 40));
    QApplication::clipboard()->setImage(copied);
    trigger("Paste as a new tab");
    for (int channel = 0; channel < 4; ++channel) EXPECT_EQ(source().sample(4, 2, channel), 10 * (channel + 1));
    EXPECT_EQ(current().calibration(), Calibration());
}

TEST_F(Files, OpenAsksForAFile) {
    choose_next_file(written("scan.png"));
    trigger("open files");
    EXPECT_EQ(current().origin().title, "scan.png");
}

TEST_F(Files, PagesTurnWithoutLeavingUnsavedWork) {
    put_file(folder / "book.tif", paged_tiff(3));
    drop_files({folder / "book.tif"});
    trigger("Next page");
    EXPECT_EQ(source().sample(0, 0), 20);
    type_into(find("page"), "3");
    settle();
    EXPECT_EQ(source().sample(0, 0), 30);
    EXPECT_TRUE(current().undo_stack().isClean());
    EXPECT_EQ(window.messages().size(), 0) << messages();
}

TEST_F(Files, APageKeepsItsOwnValuesInAProject) {
    put_file(folder / "book.tif", paged_tiff(3));
    drop_files({folder / "book.tif"});
    current().add_step(parse_step("threshold:level=15,foreground=dark"));
    trigger("Next page");
    const auto is_dark = [&] { return std::get<Bitmap>(result()).pixel(0, 0) == 1; };
    EXPECT_FALSE(is_dark());
    find<QAbstractButton>("own values").click();
    current().set_value(0, "level", 35.0);
    EXPECT_TRUE(is_dark());
    current().add_step(parse_step("xor:with=@page3"));
    choose_next_file(folder / "book.wavelens");
    trigger("Save project");

    drop_files({folder / "book.wavelens"});
    EXPECT_EQ(to_text(current().recipe()[0]), "threshold:level=15,foreground=dark,level@2=35");
    EXPECT_TRUE(is_dark());
    trigger("Next page");
    EXPECT_EQ(current().recipe()[0].number("level"), 15);
    EXPECT_FALSE(is_dark());
}

TEST_F(Files, AMeasuringStepShowsAndExportsItsTable) {
    open(image, {"profile"});
    EXPECT_GT(find<QTableView>("step table").model()->rowCount(), 0);
    choose_next_file(folder / "profile.csv");
    find("step form").findChild<QAction*>("export step table")->trigger();
    settle();
    EXPECT_THAT(file_content(folder / "profile.csv"), testing::StartsWith("frequency_per_px,"));
}

TEST_F(Files, ExportWritesTheResultWithItsCalibrationAndCompression) {
    open(Image({200, 100}, {.type = SampleType::U16}), {"transpose"}).set_calibration({.dpi = PerAxis{204, 196}});
    export_as("Export the result", "plain.tif");
    export_as("Export the result", "small.tif", "LZW");
    const Image exported = std::get<Image>(read_picture(folder / "small.tif").picture);
    EXPECT_EQ(exported.size(), (Size{100, 200}));
    EXPECT_EQ(exported.format().type, SampleType::U16);
    EXPECT_EQ(exported.metadata.calibration.dpi, (PerAxis{196, 204}));
    EXPECT_LT(fs::file_size(folder / "small.tif") * 10, fs::file_size(folder / "plain.tif"));

    export_as("Export the result", "lossy.jpg");
    EXPECT_THAT(messages(), HasSubstr("lossy.jpg. JPEG cannot hold 16-bit"));
}

TEST_F(Files, ExportSaysWhatWillBeLostAndCanLeaveOutTheMetadata) {
    put_file(folder / "sem.tif", tagged_tiff({fei_tags()}));
    drop_files({folder / "sem.tif"});
    window.current_document()->add_step(parse_step("flip"));
    on_next_dialog([&](QDialog& dialog) {
        const QLabel* losses = dialog.findChild<QWidget*>("losses")->findChildren<QLabel*>().back();
        dialog.findChild<QWidget*>("name")->setProperty("text", "out.bmp");
        EXPECT_TRUE(wait_until([&] {
            return losses->text().contains("BMP file will lose the pixel size and the instrument's settings");
        }));
        dialog.findChild<QWidget*>("name")->setProperty("text", "out.png");
        EXPECT_TRUE(wait_until([&] { return !losses->isVisible(); }));
        dialog.findChild<QWidget*>("strip")->setProperty("checked", true);
        dialog.findChild<QComboBox*>("depth")->setCurrentText("16 bits");
        dialog.accept();
    });
    trigger("Export the result");
    const Picture exported = read_picture(folder / "out.png").picture;
    EXPECT_EQ(describe(exported), "16-bit grey");
    EXPECT_EQ(metadata_of(exported).records, nullptr);
    EXPECT_EQ(metadata_of(exported).calibration.pixel_size, (PerAxis{2.5e-9, 2.5e-9}));
}

TEST_F(Files, TheMetadataPanelListsAndSearchesTheCurrentTabsSettings) {
    put_file(folder / "sem.tif", tagged_tiff({fei_tags()}));
    drop_files({folder / "sem.tif"});
    trigger("Metadata");
    auto& tree = find<QTreeWidget>("metadata");
    const auto row = [&](const char* name) { return tree.findItems(name, Qt::MatchRecursive).value(0); };
    ASSERT_TRUE(wait_until([&] { return row("Beam.HV") != nullptr; }));
    EXPECT_EQ(row("Pixel size")->text(1), "2.5 nm");
    type_into(*tree.parentWidget()->findChild<QLineEdit*>(), "5000");
    EXPECT_FALSE(row("Beam.HV")->isHidden());
    EXPECT_TRUE(row("Pixel size")->isHidden());
    open(image);
    EXPECT_EQ(row("Beam.HV"), nullptr);
}

TEST_F(Files, ExportTakesATildeForTheHomeFolder) {
    open(noise_image({8, 8}, {}, 1));
    on_next_dialog([&](QDialog& dialog) {
        dialog.findChild<QLineEdit*>("folder")->setText("~/" + QDir::home().relativeFilePath(path_text(folder / ".")));
        dialog.findChild<QLineEdit*>("name")->setText("home.png");
        dialog.accept();
        if (dialog.isVisible()) dialog.reject();
    });
    trigger("Export the result");
    EXPECT_TRUE(std::filesystem::exists(folder / "home.png"));
}

TEST_F(Files, ExportReplacesAFileOnlyWhenTold) {
    open(image);
    put_file(folder / "old.png", "old");
    for (const char* answer : {"Cancel", "Replace"}) {
        EXPECT_EQ(file_content(folder / "old.png"), "old");
        on_next_dialog([&](QDialog& dialog) {
            dialog.findChild<QWidget*>("name")->setProperty("text", path_text(folder / "old.png"));
            answer_next_dialog(answer);
            dialog.accept();
            dialog.close();
        });
        trigger("Export the result");
    }
    EXPECT_EQ(largest_difference(std::get<Image>(read_picture(folder / "old.png").picture), image), 0);
}

TEST_F(Files, ExportNeverReplacesABookByOnePage) {
    put_file(folder / "book.tif", paged_tiff(3));
    drop_files({folder / "book.tif"});
    QString shown;
    on_next_dialog([&](QDialog& dialog) {
        dialog.findChild<QWidget*>("name")->setProperty("text", "book.tif");
        dialog.accept();
        for (const QLabel* label : dialog.findChildren<QLabel*>()) shown += label->text();
        dialog.close();
    });
    trigger("export page");
    EXPECT_THAT(shown.toStdString(), HasSubstr("one page would replace all 3"));
    EXPECT_EQ(file_content(folder / "book.tif"), paged_tiff(3));
}

TEST_F(Files, AProjectTakesRawBytesFromOutsideItsFolderOnlyWithAgreement) {
    put_file(folder / "note.txt", "mock");
    fs::create_directory(folder / "got");
    write_project(folder / "got/x.wavelens", {.source = {.path = folder / "note.txt", .raw = RawLayout{{4, 1}}}},
                  false);
    answer_next_dialog("Cancel");
    drop_files({folder / "got/x.wavelens"});
    EXPECT_EQ(window.current_document(), nullptr);

    answer_next_dialog("Read them");
    drop_files({folder / "got/x.wavelens"});
    EXPECT_EQ(source().sample(0, 0), 'm');
    EXPECT_THAT(messages(), HasSubstr("x.wavelens reads " + fs::canonical(folder / "note.txt").string()));
}

TEST_F(Files, ExportingTheBitmapOffersAThresholdFirst) {
    open(image);
    trigger("Export the bitmap");
    press_in_message("Add a threshold");
    export_as("Export the bitmap", "page.tif");
    const Bitmap exported = std::get<Bitmap>(read_picture(folder / "page.tif").picture);
    EXPECT_EQ(largest_difference(exported.to_grey(), std::get<Bitmap>(result()).to_grey()), 0);
}

TEST_F(Files, ABitmapStartsAsGroup4EvenBeforeItIsComputed) {
    DocumentModel& model = open(image);
    QString suggested;
    on_next_dialog([&](QDialog& dialog) {
        suggested = dialog.findChild<QWidget*>("compression")->property("currentText").toString();
        dialog.close();
    });
    model.add_step(parse_step("threshold"));
    trigger("Export the result");
    EXPECT_THAT(suggested.toStdString(), HasSubstr("Group 4"));
}

TEST_F(Files, AFailingRecipeExportsNothing) {
    open(image, {"lowpass:period=1mm"});
    export_as("Export the result", "result.png");
    EXPECT_THAT(messages(), HasSubstr("Nothing was exported"));
    EXPECT_FALSE(fs::exists(folder / "result.png"));
}

TEST_F(Files, AProjectKeepsRecipeCalibrationViewAndAnotherTab) {
    const DocumentModel& pasted = open(noise_image(image.size(), {}, 2), {"threshold"});
    drop_files({written("scan.png")});
    current().add_step(parse_step("threshold"));
    current().attach(current().add_step(parse_step("xor:with=@0")), "with", pasted);
    current().set_calibration({.pixel_size = PerAxis{1e-9, 1e-9}});
    current().set_view_value("probe", 2.5);
    const Image before = std::get<Bitmap>(result()).to_grey();
    save_and_close(folder / "work");

    drop_files({folder / "work.wavelens"});
    EXPECT_EQ(current().project_path(), folder / "work.wavelens") << messages();
    EXPECT_EQ(largest_difference(std::get<Bitmap>(result()).to_grey(), before), 0);
    EXPECT_EQ(current().calibration().pixel_size, (PerAxis{1e-9, 1e-9}));
    EXPECT_EQ(current().view_value("probe").toDouble(), 2.5);
    EXPECT_TRUE(current().undo_stack().isClean());
}

TEST_F(Files, AMovedSourceIsFoundNearbyOrLocatedByTheUser) {
    drop_files({written("scan.png")});
    save_and_close(folder / "work.wavelens");
    fs::rename(folder / "scan.png", folder / "renamed.png");
    drop_files({folder / "work.wavelens"});
    EXPECT_EQ(current().origin().path, folder / "renamed.png");
    ASSERT_TRUE(window.close_document(current()));

    const TemporaryFolder elsewhere;
    fs::rename(folder / "renamed.png", elsewhere / "far.png");
    drop_files({folder / "work.wavelens"});
    EXPECT_TRUE(window.documents().empty());
    choose_next_file(elsewhere / "far.png");
    press_in_message("Locate…");
    EXPECT_EQ(largest_difference(source(), image), 0);
}

TEST_F(Files, AProjectSavedAfterItsSourceWasOverwrittenKeepsThePixels) {
    drop_files({written("scan.png")});
    write_picture(folder / "scan.png", noise_image({4, 4}, {}, 3), {.overwrite = true});
    save_and_close(folder / "work.wavelens");
    drop_files({folder / "work.wavelens"});
    EXPECT_EQ(largest_difference(source(), image), 0);
}

TEST_F(Files, ASavedRecipeAppliesToAnotherTabAndAFaultyOneNamesItsLine) {
    const Recipe recipe = open(image, {"lowpass:period=4", "threshold"}).recipe();
    choose_next_file(folder / "steps.json");
    trigger("Save the recipe");
    open(image);
    drop_files({folder / "steps.json"});
    EXPECT_EQ(current().recipe(), recipe);

    put_file(folder / "bad.json", "{\n\n oops");
    drop_files({folder / "bad.json"});
    EXPECT_THAT(messages(), testing::ContainsRegex("bad.json.*3"));
    EXPECT_EQ(current().recipe(), recipe);
}

TEST_F(Files, ClosingAsksAboutUnsavedWork) {
    open(image, {"transpose"});
    open(image, {"transpose"});
    answer_next_dialog("Don't save");
    answer_next_dialog("Cancel");
    EXPECT_FALSE(window.window()->close());
    ASSERT_EQ(window.documents().size(), 2);

    answer_next_dialog("Save");
    choose_next_file(folder / "kept.wavelens");
    EXPECT_TRUE(window.close_document(current()));
    EXPECT_EQ(read_project(folder / "kept.wavelens").recipe.size(), 1);
    answer_next_dialog("Don't save");
    EXPECT_TRUE(window.close_document(current()));
    EXPECT_TRUE(wait_until([] { return autosaved_project().empty(); }));
}

TEST_F(Files, QuittingOffersToDiscardAllThatIsLeft) {
    open(image);
    for (int tab = 0; tab < 4; ++tab) open(image, {"transpose"});
    answer_next_dialog("Save");
    choose_next_file(folder / "kept.wavelens");
    answer_next_dialog("Discard all 3 tabs");
    EXPECT_TRUE(window.window()->close());
    EXPECT_TRUE(window.documents().empty());
    EXPECT_EQ(read_project(folder / "kept.wavelens").recipe.size(), 1);
    EXPECT_TRUE(wait_until([] { return autosaved_project().empty(); }));
}

TEST_F(Files, WorkThatWasNeverClosedIsOfferedAgain) {
    {
        MainWindow doomed;
        doomed.open_picture(image, "Pasted image").add_step(parse_step("transpose"));
        ASSERT_TRUE(wait_until([] { return !autosaved_project().empty(); }));

        const MainWindow neighbour;
        ASSERT_TRUE(wait_until([&] { return neighbour.idle(); }));
        EXPECT_EQ(QApplication::activeModalWidget(), nullptr) << "a living window's work was offered";
    }
    answer_next_dialog("Recover");
    MainWindow next;
    ASSERT_TRUE(wait_until([&] { return next.current_document() != nullptr; }));
    DocumentModel& recovered = *next.current_document();
    EXPECT_EQ(recovered.origin().title, "Pasted image");
    EXPECT_EQ(recovered.recipe().size(), 1);
    EXPECT_EQ(largest_difference(std::get<Image>(recovered.source().picture()), image), 0);
    EXPECT_FALSE(autosaved_project().empty());

    answer_next_dialog("Don't save");
    next.close_document(recovered);
    EXPECT_TRUE(wait_until([] { return autosaved_project().empty(); }));
}

}  // namespace
}  // namespace wavelens
