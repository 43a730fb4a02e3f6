#include <QAction>
#include <QCheckBox>
#include <QClipboard>
#include <QDialog>
#include <QDockWidget>
#include <QGuiApplication>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTableView>

#include "engine/base/text.hpp"
#include "engine/ops/shape/keep_particles.hpp"
#include "engine/queries/particle_listing.hpp"
#include "gui/canvas/document_view.hpp"
#include "gui/canvas/image_pane.hpp"
#include "gui/canvas/view_settings.hpp"
#include "gui/model/qt_text.hpp"
#include "gui/model/table_model.hpp"
#include "gui/shell/notices.hpp"
#include "tests/gui/harness.hpp"
#include "tests/support/bitmaps.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Three squares on black: side 10 at 100 in the corner, side 30 at 150, and side 20 at 200.
Image three_squares() {
    return float_picture({160, 100}, [](int x, int y) {
        const auto in = [&](int left, int top, int side) { return QRect(left, top, side, side).contains(x, y); };
        return in(0, 0, 10) ? 100 : in(40, 20, 30) ? 150 : in(110, 60, 20) ? 200 : 0;
    });
}

class ParticlePanelTest : public WindowTest {
protected:
    DocumentModel& open_squares() {
        DocumentModel& document = open(three_squares(), {"threshold:level=50,foreground=light"});
        trigger("Count particles");
        return document;
    }

    QTableView& table() { return find<QTableView>("particle table"); }
    QString count() { return find<QLabel>("particle count").text(); }
    ImagePane& pane() { return DocumentView::of(window, *window.current_document()).image_pane(); }

    std::vector<int> areas() {
        settle();
        std::vector<int> cells(table().model()->rowCount());
        for (int row = 0; row < std::ssize(cells); ++row) cells[row] = table().model()->index(row, 1).data().toInt();
        return cells;
    }

    int selected_area() { return table().selectionModel()->selectedRows(1).value(0).data().toInt(); }

    void click_area_heading() {
        QHeaderView& header = *table().horizontalHeader();
        click_mouse(*header.viewport(), QPointF(header.sectionViewportPosition(1) + header.sectionSize(1) / 2.0, 8));
        settle();
    }

    void click_row(int row) {
        click_mouse(*table().viewport(), table().visualRect(table().model()->index(row, 0)).center());
    }
    QColor colour_at(Point point) { return pane().grab().toImage().pixelColor(pane().to_widget(point).toPoint()); }

    std::string notices() {
        QString text;
        for (QFrame* frame : find("particles").findChildren<QFrame*>()) {
            if (const auto* notice = dynamic_cast<Notice*>(frame)) text += notice->text();
        }
        return text.toStdString();
    }
};

TEST_F(ParticlePanelTest, ListsSortsAndSummarises) {
    open_squares();
    EXPECT_THAT(areas(), ElementsAre(100, 900, 400));
    EXPECT_EQ(count(), "3 particles");
    EXPECT_THAT(find<QLabel>("particle statistics").text().toStdString(), HasSubstr("Mean 22.57 px, SD 11.28"));
    click_area_heading();
    EXPECT_THAT(areas(), ElementsAre(100, 400, 900));
    click_area_heading();
    EXPECT_THAT(areas(), ElementsAre(900, 400, 100));
}

TEST_F(ParticlePanelTest, IsLinkedBothWaysToThePicture) {
    open_squares();
    click_mouse(pane(), pane().to_widget({115, 65}));
    EXPECT_EQ(selected_area(), 400);
    const auto is_orange = [&](Point point) { return colour_at(point).red() > colour_at(point).blue() + 60; };
    EXPECT_TRUE(is_orange({113, 63}));
    EXPECT_FALSE(is_orange({44, 24}));

    pane().centre_on({150, 95}, 40);
    click_row(1);
    settle();
    EXPECT_NEAR(pane().centre().x, 55, 0.1);
    EXPECT_NEAR(pane().centre().y, 35, 0.1);
    EXPECT_TRUE(is_orange({54, 34}));
}

TEST_F(ParticlePanelTest, OnlyOutlinesAColourMappedPicture) {
    DocumentModel& document = open_squares();
    set_image_mode_of(document, ImageMode::Original);
    settle();
    set_tone_choice(document, pane().legend().value().quantity, {.map = ColourMap::BlueRed});
    settle();
    const QColor unselected = colour_at({113, 63});
    click_mouse(pane(), pane().to_widget({115, 65}));
    EXPECT_EQ(selected_area(), 400);
    EXPECT_EQ(colour_at({113, 63}), unselected);
}

TEST_F(ParticlePanelTest, FollowsADragAndKeepsItsSelection) {
    DocumentModel& document = open_squares();
    click_row(2);
    document.begin_drag();
    document.set_value(0, "level", 120.0);
    EXPECT_THAT(areas(), ElementsAre(900, 400));
    EXPECT_EQ(selected_area(), 400);
    document.end_drag();
    document.undo_stack().undo();
    EXPECT_THAT(areas(), ElementsAre(100, 900, 400));
}

TEST_F(ParticlePanelTest, FiltersAndMovesTheFilterIntoTheRecipe) {
    const DocumentModel& document = open_squares();
    type_into(find("particle max-area"), "500");
    EXPECT_THAT(areas(), ElementsAre(100, 400));
    type_into(find("particle min-solidity"), "lots");
    EXPECT_THAT(areas(), ElementsAre(100, 400));
    EXPECT_THAT(notices(), HasSubstr("min-solidity must be"));
    type_into(find("particle min-solidity"), "0,5");
    find<QCheckBox>("particle edges").click();
    EXPECT_THAT(areas(), ElementsAre(400));
    EXPECT_EQ(count(), "1 of 3 particles");

    trigger("keep particles");
    EXPECT_EQ(document.recipe()[1], parse_step("keep-particles:max-area=500,min-solidity=0.5,edges=exclude"));
    EXPECT_EQ(count(), "1 particle");
}

TEST_F(ParticlePanelTest, ExportsWhatWasListedThoughTheListChangesBehindTheDialog) {
    DocumentModel& document = open_squares();
    const TemporaryFolder folder;
    on_next_dialog([&](QDialog& dialog) {
        document.set_value(0, "level", 175.0);
        EXPECT_THAT(areas(), ElementsAre(400));
        dialog.findChild<QLineEdit*>("fileNameEdit")->setText(path_text(folder / "squares.csv"));
        dialog.accept();
    });
    trigger("export particles");
    EXPECT_THAT(messages(), HasSubstr("Wrote 3 rows"));
}

TEST_F(ParticlePanelTest, ExportsAndCopiesWhatIsListedInItsUnit) {
    open_squares().set_calibration({.pixel_size = PerAxis{2e-6, 2e-6}});
    type_into(find("particle min-area"), "200");
    click_area_heading();
    EXPECT_EQ(table().model()->headerData(1, Qt::Horizontal).toString(), "Area (µm²)");

    const TemporaryFolder folder;
    choose_next_file(folder / "squares.csv");
    trigger("export particles");
    const std::string csv = file_content(folder / "squares.csv");
    using testing::StartsWith;
    EXPECT_THAT(split(csv, '\n'),
                ElementsAre(StartsWith("id,area,"), StartsWith("3,1600,"), StartsWith("2,3600,"), ""));
    trigger("copy particles");
    EXPECT_EQ(QGuiApplication::clipboard()->text(), QString::fromStdString(csv).replace(',', '\t'));
}

TEST_F(ParticlePanelTest, OffersToFindThemAndKeepsAFilterForEachTab) {
    open_squares();
    type_into(find("particle min-area"), "5000");
    open(three_squares());
    EXPECT_THAT(notices(), HasSubstr("1-bit bitmap"));
    find<QPushButton>("find particles").click();
    EXPECT_THAT(areas(), ElementsAre(100, 900, 400));
    EXPECT_EQ(notices(), "");
    EXPECT_EQ(window.current_document()->recipe()[1].operation().name, "segment");
    EXPECT_EQ(window.current_document()->selected_step(), 1);
    window.current_document()->undo_stack().undo();
    trigger("Close tab");
    EXPECT_EQ(count(), "0 of 3 particles");
}

TEST_F(ParticlePanelTest, MeasuresNothingWhileClosed) {
    DocumentModel& document = open_squares();
    find<QDockWidget>("particles").close();
    const auto measurings = [&] { return std::ranges::count(log(), "measure", &LogRecord::step); };
    settle();
    const auto before = measurings();
    document.set_value(0, "level", 120.0);
    settle();
    EXPECT_GT(before, 0);
    EXPECT_EQ(measurings(), before);
}

TEST_F(ParticlePanelTest, HoldsAMillionParticles) {
    open(
        bitmap_of({{3000, 2000}}, [](int x, int y) { return y % 2 == 0 && x % 3 <= (x > 2996 && y == 1000 ? 1 : 0); }));
    trigger("Count particles");
    EXPECT_EQ(count(), "1000000 particles");
    click_area_heading();
    click_area_heading();
    click_row(0);
    EXPECT_EQ(selected_area(), 2);
    EXPECT_TRUE(pane().rect().contains(pane().to_widget({2998, 1000}).toPoint()));
    EXPECT_GE(pane().zoom(), 4);
}

TEST(ParticleListing, TheHistogramHoldsEveryParticleAndTurnsLogarithmicForGiants) {
    const auto distribution_of_areas = [](const std::vector<int>& areas) {
        Measurements measured;
        for (const int area : areas) measured.particles.push_back({.area = area});
        const ListingRequest request{.filter = parse_step(kParticleFilterStep), .histogram_column = 1};
        return list_particles(std::make_shared<const Measurements>(measured), request).distribution;
    };
    const Distribution even = distribution_of_areas({10, 20, 40, 100});
    EXPECT_THAT(even.counts, ElementsAre(1, 1, 0, 1, 0, 0, 0, 0, 1));
    EXPECT_EQ(even.median, 30);
    const Distribution skewed = distribution_of_areas({1, 1, 3, 512});
    EXPECT_TRUE(skewed.logarithmic);
    EXPECT_THAT(skewed.counts, ElementsAre(2, 1, 0, 0, 0, 0, 0, 0, 1));
    EXPECT_EQ(distribution_of_areas({7, 7}).counts[4], 2);
    EXPECT_TRUE(distribution_of_areas({}).counts.empty());
}

}  // namespace
}  // namespace wavelens
