#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QProcess>
#include <QSpinBox>
#include <QStandardPaths>
#include <QTest>
#include <QTreeView>

#include "engine/ops/lattice/strain.hpp"
#include "gui/features/figure/figure.hpp"
#include "gui/features/microscopy/span_tool.hpp"
#include "gui/features/patterns/pattern_tree.hpp"
#include "gui/model/qt_text.hpp"
#include "tests/gui/views/view_test.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace wavelens {
namespace {

class Crystal : public ViewTest {
protected:
    static constexpr Point kFirst{0.1227, -0.0113}, kSecond{0.0131, -0.1519};
    static constexpr Point kSum{kFirst.x + kSecond.x, kFirst.y + kSecond.y};

    /// From its middle on, it is longer in x by `strain`. Its pixels are 0.05 nm.
    void open_crystal(double strain = 0, double faint_planes = 1) {
        const std::vector<float> grain = noise_values(std::size_t{256} * 256, 1);
        Image crystal = float_picture({256, 256}, [&](int column, int y) {
            const double x = column - std::max(column - 128, 0) * strain / (1 + strain);
            const auto planes = [&](Point g) { return std::cos(2 * std::numbers::pi * (g.x * x + g.y * y)); };
            const double faint = planes({kFirst.x - kSecond.x, kFirst.y - kSecond.y}) +
                                 planes({2 * kFirst.x, 2 * kFirst.y}) + planes({2 * kSecond.x, 2 * kSecond.y});
            return 50 + 5 * planes(kFirst) + 4 * planes(kSecond) + 2 * planes(kSum) + faint_planes * faint +
                   0.3 * grain[y * 256 + column];
        });
        crystal.metadata.calibration.pixel_size = PerAxis{0.05e-9, 0.05e-9};
        open(crystal);
    }

    void click_peak(Point peak) {
        click_mouse(spectrum(), spectrum().to_widget(peak) + QPointF(2, 1));
        settle();
    }

    /// With an inset and two labels, after `adjust` has had the dialog.
    void export_figure(const QString& format, const std::filesystem::path& path,
                       const std::function<void(QDialog&)>& adjust = {}) {
        on_next_dialog([&](QDialog& dialog) {
            dialog.findChild<QComboBox*>("figure-content")->setCurrentIndex(int(FigureContent::ImageWithInset));
            dialog.findChild<QComboBox*>("figure-format")->setCurrentText(format);
            dialog.findChild<QSpinBox*>("figure-peaks")->setValue(2);
            settle();
            if (adjust) adjust(dialog);
            choose_next_file(path);
            dialog.accept();
        });
        trigger("Export a figure");
    }
};

TEST_F(Crystal, IsBraggFilteredWhileTheTableIsOpenAndAPeakHasOneValue) {
    open_crystal();
    trigger("Patterns and peaks");
    const QAbstractItemModel& rows = *find<QTreeView>("pattern table").model();
    const auto listed = [&](int column) {
        return rows.index(0, column, rows.index(0, 0)).data().toString().toStdString();
    };
    EXPECT_EQ(listed(PatternTree::Spacing), "0.4058 nm");
    EXPECT_THAT(listed(PatternTree::Indices), testing::AnyOf("1 0", "0 1"));
    EXPECT_THAT(find<QLabel>("unit cell").text().toStdString(), HasSubstr("= 0.412"));

    trigger("tool-lattice");
    click_peak(kFirst);
    click_peak(kSecond);
    ASSERT_EQ(model().recipe().size(), 1);
    EXPECT_THAT(find<QLabel>("frequency reading").text().toStdString(), HasSubstr("0.4058 nm"));
    EXPECT_EQ(listed(PatternTree::Spacing), "0.4058 nm");
    move_mouse(spectrum(), spectrum().to_widget({-kFirst.x, -kFirst.y}));
    settle();
    EXPECT_THAT(spectrum().readout().toStdString(), HasSubstr("0.4058 nm"));

    trigger("tool-move");
    drag_mouse(spectrum(), spectrum().to_widget(kSecond), spectrum().to_widget({0, -0.25}));
    EXPECT_NEAR(model().recipe()[0].number("fy2"), -0.25, 0.005);
}

TEST_F(Crystal, HasTheSpectrumZoomedToItsPeaksOnceInItsOwnJob) {
    open_crystal(0, 0);
    trigger("Patterns and peaks");
    EXPECT_TRUE(spectrum().fitted());
    trigger("preset lattice");
    EXPECT_FALSE(spectrum().fitted());
    EXPECT_TRUE(spectrum().rect().contains(spectrum().to_widget(kSum).toPoint()));
    spectrum().fit();
    model().insert_step(0, parse_step("transpose"));
    settle();
    EXPECT_TRUE(spectrum().fitted());
}

TEST_F(Crystal, LosesARulersLineToDeleteAndKeepsItsStep) {
    open_crystal();
    model().add_step(parse_step("transpose"));
    trigger("tool-ruler");
    for (const double y : {40, 120}) drag_mouse(image(), image().to_widget({30, y}), image().to_widget({200, y}));
    settle();
    for (QWidget* focus : {static_cast<QWidget*>(&image()), &find("line table")}) {
        focus->setFocus();
        QTest::keyClick(focus, Qt::Key_Delete);
        settle();
    }
    EXPECT_TRUE(spans_of(model(), SpanKind::Line).all.empty());
    EXPECT_EQ(model().recipe().size(), 1);
}

TEST_F(Crystal, OfThreePeaksHasACell) {
    open_crystal(0, 0);
    trigger("Patterns and peaks");
    EXPECT_THAT(find<QLabel>("unit cell").text().toStdString(),
                testing::AllOf(HasSubstr("= 0.412"), HasSubstr("from 3 peaks")));
}

TEST_F(Crystal, KeepsAFiguresScaleBarOffADataBarThatItsFileDoesNotMention) {
    const std::vector<float> grain = noise_values(std::size_t{200} * 160, 1);
    Image picture = float_picture({200, 160}, [&](int x, int y) {
        const bool is_letter = y >= 145 && y < 155 && x % 5 == 0;
        return y < 140 ? 50 + grain[y * 200 + x] : is_letter ? 100.0 : 0.0;
    });
    picture.metadata.as_read.size = picture.size();
    picture.metadata.records = std::make_shared<Records>(Records{.settings = {{"Voltage", "5 kV"}}});
    open(picture, {"lowpass:period=4"});
    std::optional<Outcome<FigureParts>> parts;
    window.engine().submit(&window, "parts", Succession::Wait, figure_parts_maker(view(), {}, 0.1),
                           [&](const Outcome<FigureParts>& outcome) { parts = outcome; });
    settle();
    EXPECT_NEAR(std::get<FigureParts>(parts.value()).data_share, 140.0 / 160, 1e-9);
}

TEST_F(Crystal, HasItsStrainMappedAgainstADraggedReferenceByClickedReflections) {
    open_crystal(0.02);
    const PaneTool* former = spectrum().tool();
    trigger("Strain map");
    EXPECT_EQ(image().legend().value().map, ColourMap::BlueRed);
    drag_mouse(image(), image().to_widget({30, 40}), image().to_widget({90, 200}));
    settle();
    EXPECT_EQ(model().recipe()[0].text("reference"), "30 40 60 160");
    const auto strain_at = [&](Point point) {
        move_mouse(image(), image().to_widget(point));
        settle();
        return image().readout().section("Strain xx ", 1).section(' ', 0, 0).toDouble();
    };
    EXPECT_NEAR(strain_at({190, 128}), 0.02, 0.0005);
    EXPECT_GT(colour_at(image(), {170, 60}).red(), colour_at(image(), {170, 60}).blue() + 50);

    click_peak(kSum);
    const Step& step = model().recipe()[0];
    ASSERT_TRUE(step.is_set("fx1"));
    EXPECT_NEAR(std::min(step.number("fy1"), step.number("fy2")), kSum.y, 0.002);
    EXPECT_NEAR(strain_at({190, 128}), 0.02, 0.001);

    for (int times = 0; times < 3; ++times) model().undo_stack().undo();
    EXPECT_TRUE(model().recipe().empty());
    EXPECT_EQ(spectrum().tool(), former);
    EXPECT_EQ(image().tool(), nullptr);
}

TEST_F(Crystal, IsNotTintedWhileItsColoursStandForStrain) {
    open_crystal(0.02);
    trigger("Patterns and peaks");
    trigger("Strain map");
    const QColor untinted = colour_at(image(), {60, 128});
    auto& table = find<QTreeView>("pattern table");
    table.setCurrentIndex(table.model()->index(0, 0));
    settle();
    const QAction& locate = action("Colour the picture where the selected pattern lives");
    EXPECT_EQ(colour_at(image(), {60, 128}), untinted);
    EXPECT_FALSE(locate.isEnabled());

    view().set_image_mode(ImageMode::Original);
    settle();
    EXPECT_GT(colour_at(image(), {60, 128}).saturation(), 40);
    EXPECT_TRUE(locate.isEnabled());
}

TEST_F(Crystal, MakesAnSvgFigureWhoseTextIsTextAndWhosePartsStayWhereTheyWerePut) {
    const TemporaryFolder folder;
    open_crystal();
    trigger("Strain map");
    export_figure("SVG", folder / "a.svg");
    const std::string first = file_content(folder / "a.svg");
    for (const char* text : {">2 nm</text>", ">0.4058 nm</text>", ">Strain xx</text>", "nm⁻¹</text>", "width=\"119.9"})
        EXPECT_TRUE(first.find(text) != std::string::npos) << text;

    export_figure("SVG", folder / "b.svg", [](QDialog& dialog) {
        QWidget& preview = *dialog.findChild<QWidget*>("figure-preview");
        preview.repaint();
        drag_mouse(preview, {95, 460}, {300, 240});
    });
    const QStringList place = model().view_value("figure-places").toString().split(',');
    ASSERT_EQ(place.value(0), "scale bar");
    EXPECT_NEAR(place[2].toDouble(), 0.5, 0.03);
    export_figure("SVG", folder / "c.svg");
    EXPECT_TRUE(file_content(folder / "b.svg") != first);
    EXPECT_TRUE(file_content(folder / "b.svg") == file_content(folder / "c.svg"));
}

TEST_F(Crystal, MakesAPdfFigureWhoseTextIsText) {
    if (QStandardPaths::findExecutable("pdftotext").isEmpty()) GTEST_SKIP() << "pdftotext is not installed";
    const TemporaryFolder folder;
    open_crystal();
    export_figure("PDF", folder / "a.pdf");
    QProcess reader;
    reader.start("pdftotext", {path_text(folder / "a.pdf"), "-"});
    ASSERT_TRUE(reader.waitForFinished());
    EXPECT_THAT(reader.readAllStandardOutput().toStdString(), testing::AllOf(HasSubstr("2 nm"), HasSubstr("0.4058")));
    EXPECT_TRUE(file_content(folder / "a.pdf").find("DCTDecode") == std::string::npos);
    EXPECT_THROW(figure_size(view(), {.width_mm = 1000, .dpi = 2400}), UsageError);
}

}  // namespace
}  // namespace wavelens
