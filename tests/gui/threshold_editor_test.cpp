#include <QSlider>
#include <QTest>
#include <cmath>

#include "tests/gui/harness.hpp"
#include "tests/support/bitmaps.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

using ThresholdEditor = WindowTest;

Image grey_ramp() {
    return bitmap_of(
               {{256, 32}, 8}, [](int x, int) { return x; }, Foreground::Light)
        .to_grey();
}

TEST_F(ThresholdEditor, TheBitmapFollowsTheLevelWhileItIsDragged) {
    DocumentModel& model = open(grey_ramp(), {"threshold:method=li"});
    QWidget& histogram = find("level histogram");
    ASSERT_TRUE(histogram.isVisible());
    const auto at = [&](double share) { return QPointF(histogram.width() * share, 20); };

    press_mouse(histogram, at(0.25));
    EXPECT_NEAR(model.recipe()[0].number("level"), 64, 6);
    move_mouse(histogram, at(0.75));
    const int level = model.recipe()[0].integer("level");
    EXPECT_NEAR(level, 191, 6);
    EXPECT_TRUE(same_bitmap(std::get<Bitmap>(result()), bitmap_of({{256, 32}}, [&](int x, int) { return x <= level; })))
        << "the polarity stays, though the dark side is now the larger";
    release_mouse(histogram, at(0.75));
    settle();

    model.undo_stack().undo();
    EXPECT_EQ(to_text(model.recipe()[0]), "threshold:method=li");
}

TEST_F(ThresholdEditor, ArrowKeysMoveTheLevelByOne) {
    const DocumentModel& model = open(grey_ramp(), {"threshold:level=100"});
    QTest::keyClick(&find("level histogram"), Qt::Key_Left);
    EXPECT_EQ(model.recipe()[0].number("level"), 99);
}

TEST_F(ThresholdEditor, ALocalMethodHasNoLevelToDrag) {
    DocumentModel& model = open(grey_ramp(), {"threshold:method=sauvola"});
    EXPECT_FALSE(find("level histogram").isVisible());
    model.set_value(0, "method", std::string("otsu"));
    settle();
    EXPECT_TRUE(find("level histogram").isVisible());
}

TEST_F(ThresholdEditor, ASliderThickensADocumentsStrokes) {
    const Image page =
        float_picture({200, 60}, [](int x, int) { return 0.9 - 0.7 * std::exp(-std::pow(x % 40 - 20, 2) / 8); });
    open(page, {"threshold:method=document"});
    const auto thin = std::get<Bitmap>(result());
    auto& slider = find<QSlider>("thickness slider");
    slider.setValue(slider.maximum());
    settle();
    const auto thick = std::get<Bitmap>(result());
    EXPECT_EQ(thin.pixel(20, 30), 1);
    EXPECT_EQ(thin.pixel(23, 30), 0);
    EXPECT_EQ(thick.pixel(23, 30), 1);
}

}  // namespace
}  // namespace wavelens
