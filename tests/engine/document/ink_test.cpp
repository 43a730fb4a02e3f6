// What threshold:method=document keeps and what it leaves white, on generated scans whose ink is known.

#include <cmath>
#include <random>

#include <opencv2/imgproc.hpp>

#include "engine/render/image_view.hpp"
#include "tests/support/bitmaps.hpp"
#include "tests/support/device.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

/// The share of the light that is taken away at each pixel.
using Cover = cv::Mat_<float>;

const std::string kDocumentStep = "threshold:method=document,foreground=dark";
const cv::Size kSheet(521, 397);
const cv::Rect kLowerHalf(0, 200, 521, 197);
constexpr double kPrint = 0.85;

Cover no_cover() { return {kSheet, 0.0F}; }

/// Lines of random letters between two heights, with strokes about `pen` pixels wide.
Cover type_between(int top, int bottom, unsigned seed = 1, double size = 0.75, int pen = 2) {
    cv::Mat_<std::uint8_t> ink(kSheet, 0);
    std::mt19937 random(seed);
    const int pitch = int(42 * size);
    for (int y = top + pitch; y < bottom; y += pitch) {
        std::string text(int(24 / size), ' ');
        for (char& letter : text) letter = random() % 6 == 0 ? ' ' : char('a' + random() % 26);
        cv::putText(ink, text, {40, y}, cv::FONT_HERSHEY_SIMPLEX, size, 255, pen, cv::LINE_AA);
    }
    Cover cover;
    ink.convertTo(cover, CV_32F, 1.0 / 255);
    return cover;
}

Cover wavy_line() {
    Cover line = no_cover();
    for (int x = 40; x < 480; ++x) {
        const auto at = [](int along) { return cv::Point(along, int(300 + 25 * std::sin(along / 9.0))); };
        cv::line(line, at(x), at(x + 1), 1, 2);
    }
    return line;
}

Cover box_over(cv::Rect area) {
    Cover cover = no_cover();
    cover(area) = 1;
    return cover;
}

Cover blurred(const Cover& cover, double sigma) {
    Cover result;
    cv::GaussianBlur(cover, result, {}, sigma);
    return result;
}

/// Of layers that lie over one another.
Image scan_of(const std::vector<Cover>& layers, double noise = 3) {
    Cover light(kSheet, 232.0F);
    for (const Cover& layer : layers) light = light.mul(1 - layer);
    light = blurred(light, 0.8);
    cv::RNG grain(7);
    Image scan({kSheet.width, kSheet.height}, {});
    for (int y = 0; y < kSheet.height; ++y) {
        for (int x = 0; x < kSheet.width; ++x) scan.set_sample(x, y, 0, light(y, x) + float(grain.gaussian(noise)));
    }
    return scan;
}

cv::Mat ink_of(const Picture& scan, const std::string& step = kDocumentStep) {
    const Bitmap bitmap = bitmap_after(scan, {step});
    cv::Mat_<std::uint8_t> ink(kSheet);
    ink.forEach([&](std::uint8_t& set, const int* at) { set = 255 * bitmap.pixel(at[1], at[0]); });
    return ink;
}

double share_kept(const cv::Mat& ink, const Cover& wanted) { return cv::mean(ink, wanted > 0.5)[0] / 255; }

/// The pixels of ink that lie more than two from any that is wanted.
int stray_pixels(const cv::Mat& ink, const Cover& wanted) {
    cv::Mat near;
    cv::dilate(wanted > 0.5, near, cv::Mat::ones(5, 5, CV_8U));
    return cv::countNonZero(ink & ~near);
}

void expect_ink(const Image& scan, const std::vector<Cover>& parts, double least_share = 0.95) {
    const cv::Mat ink = ink_of(scan);
    Cover all = no_cover();
    for (const Cover& part : parts) {
        EXPECT_GT(share_kept(ink, part), least_share);
        all += part;
    }
    EXPECT_LT(stray_pixels(ink, all), 20);
}

class DocumentInkTest : public testing::Test {
protected:
    void SetUp() override { SKIP_IF_SIMULATED(); }

    const Cover print_ = type_between(10, 190);
};

TEST_F(DocumentInkTest, PencilAndPaleTypeStayBesidePrint) {
    const Cover pencil = wavy_line();
    for (const Cover& faint : {pencil, type_between(200, 380, 2), type_between(200, 380, 3, 2, 8)}) {
        for (const double contrast : {0.2, 0.35, 0.5}) {
            SCOPED_TRACE(testing::Message() << contrast << " on " << cv::sum(faint)[0]);
            expect_ink(scan_of({kPrint * print_, contrast * faint}), {print_, faint});
        }
    }
}

TEST_F(DocumentInkTest, PencilStaysInANoisyScan) {
    const Cover pencil = wavy_line();
    for (const auto& [contrast, noise] : {std::pair{0.2, 7.0}, {0.3, 11.0}}) {
        EXPECT_GT(share_kept(ink_of(scan_of({kPrint * print_, contrast * pencil}, noise)), pencil), 0.9) << noise;
    }
}

TEST_F(DocumentInkTest, YellowTypeStaysAndAYellowHighlighterGoes) {
    const Cover yellow = type_between(200, 380, 2);
    const Image red_and_green = scan_of({kPrint * print_});
    const Image blue = scan_of({kPrint * print_, 0.65 * yellow, box_over({30, 76, 440, 44})});
    Image scan(blue.size(), {.channels = 3});
    for (int y = 0; y < kSheet.height; ++y) {
        for (int x = 0; x < kSheet.width; ++x) {
            for (const int channel : {0, 1, 2})
                scan.set_sample(x, y, channel, (channel == 2 ? blue : red_and_green).sample(x, y));
        }
    }
    expect_ink(scan, {print_, yellow});
}

TEST_F(DocumentInkTest, SmallTypeKeepsItsCountersOpen) {
    Cover letters = no_cover();
    Cover counters = no_cover();
    for (int y = 20; y < 370; y += 14) {
        for (int x = 20; x < 500; x += 7) {
            cv::rectangle(letters, {x, y, 4, 7}, 1);
            counters(cv::Rect(x + 1, y + 2, 2, 3)) = 1;
        }
    }
    const cv::Mat ink = ink_of(scan_of({kPrint * letters}));
    EXPECT_GT(share_kept(ink, letters), 0.98);
    EXPECT_LT(share_kept(ink, counters), 0.1);
}

TEST_F(DocumentInkTest, RoughBlankPaperStaysWhite) {
    Cover fibres = no_cover();
    cv::RNG(3).fill(fibres, cv::RNG::NORMAL, 0.4, 0.16);
    EXPECT_LT(cv::countNonZero(ink_of(scan_of({fibres}))), 0.002 * kSheet.area());
}

TEST_F(DocumentInkTest, ShowThroughStaysWhite) {
    Cover back;
    cv::flip(type_between(25, 390, 4), back, 1);
    for (const double contrast : {0.12, 0.25}) {
        SCOPED_TRACE(contrast);
        const cv::Mat ink = ink_of(scan_of({kPrint * print_, contrast * blurred(back, 1.8)}));
        EXPECT_GT(share_kept(ink, print_), 0.98);
        EXPECT_EQ(cv::countNonZero(ink(kLowerHalf)), 0);
    }
    EXPECT_EQ(cv::countNonZero(ink_of(scan_of({0.12 * blurred(back, 1.8)}))), 0) << "on the back of a blank leaf";
}

TEST_F(DocumentInkTest, BlankPaperStaysWhiteWhateverItsGrain) {
    for (const double noise : {0.5, 3.0, 8.0}) EXPECT_EQ(cv::countNonZero(ink_of(scan_of({}, noise))), 0) << noise;
    const Bitmap grain = random_bitmap({{kSheet.width, kSheet.height}}, 1);
    const Image two_tones = float_picture(grain.size(), [&](int x, int y) { return 254 + grain.pixel(x, y); });
    EXPECT_EQ(cv::countNonZero(ink_of(two_tones)), 0);
}

TEST_F(DocumentInkTest, TypeThatFadesAndBlursAcrossThePageStays) {
    const Cover type = type_between(10, 380);
    const Cover soft = 0.45 * blurred(type, 1.2);
    Cover faded = no_cover();
    for (int x = 0; x < kSheet.width; ++x) {
        const double along = double(x) / kSheet.width;
        cv::addWeighted(type.col(x), kPrint * (1 - along), soft.col(x), along, 0, faded.col(x));
    }
    EXPECT_GT(share_kept(ink_of(scan_of({faded})), type), 0.95);
}

TEST_F(DocumentInkTest, ABlurredWordStaysOnAPageWithoutShowThrough) {
    const Cover type = type_between(10, 300);
    Cover word = no_cover();
    cv::putText(word, "0,403", {400, 360}, cv::FONT_HERSHEY_SIMPLEX, 0.75, 1, 2);
    const cv::Mat ink = ink_of(scan_of({kPrint * type, 0.5 * blurred(word, 1.6)}, 1));
    EXPECT_GT(share_kept(ink, word), 0.9);
    EXPECT_LT(stray_pixels(ink, type + 4 * blurred(word, 1.6)), 20);
}

TEST_F(DocumentInkTest, APaleCloseSetCaptionStaysBetweenPrint) {
    const Cover print = type_between(10, 150, 1, 0.4, 1) + type_between(200, 380, 2, 0.4, 1);
    const Cover caption = type_between(146, 200, 3, 0.35, 1);
    expect_ink(scan_of({kPrint * print, 0.45 * caption}), {print, caption}, 0.9);
}

TEST_F(DocumentInkTest, APageThatHasFadedAllOverKeepsItsFaintestWords) {
    const Cover type = type_between(10, 380);
    const Cover worn = type.mul(box_over({200, 0, 70, 397}));
    const cv::Mat ink = ink_of(scan_of({0.2 * (type - worn), 0.08 * worn}, 1));
    EXPECT_GT(share_kept(ink, worn), 0.9);
    EXPECT_LT(stray_pixels(ink, type), 20);
}

TEST_F(DocumentInkTest, APageOnABlackTableHasDarkInk) {
    const Cover sheet = box_over({150, 110, 220, 180});
    const Cover type = type_between(120, 280, 1, 0.4, 1).mul(box_over({170, 0, 180, 397}));
    const Bitmap found = bitmap_after(scan_of({0.95 * (1 - sheet), kPrint * type}), {"threshold:method=document"});
    EXPECT_EQ(found.foreground(), Foreground::Dark);
}

TEST_F(DocumentInkTest, SolidsOfAnySizeStayWhole) {
    for (const cv::Rect area : {cv::Rect(30, 210, 460, 170), cv::Rect(60, 250, 300, 14), cv::Rect(90, 240, 33, 33),
                                cv::Rect(200, 280, 140, 117)}) {
        for (const double contrast : {kPrint, 0.6}) {
            SCOPED_TRACE(testing::Message() << area << contrast);
            expect_ink(scan_of({kPrint * print_, contrast * box_over(area)}), {print_, box_over(area)}, 0.98);
        }
    }
}

TEST_F(DocumentInkTest, ABlockThatRunsOffThePageIsNoBorder) {
    for (const cv::Rect area : {kLowerHalf, cv::Rect(0, 350, 521, 47), cv::Rect(381, 290, 140, 107)}) {
        SCOPED_TRACE(area);
        expect_ink(scan_of({kPrint * print_, kPrint * box_over(area)}), {print_, box_over(area)}, 0.98);
    }
    expect_ink(scan_of({kPrint * print_, kPrint * box_over({0, 377, 521, 20})}), {print_});
}

TEST_F(DocumentInkTest, WhiteTypeStaysOpenInASolid) {
    const Cover letters = type_between(220, 360, 5, 1, 3);
    const Cover panel = box_over({20, 215, 480, 160}).mul(1 - letters);
    const cv::Mat ink = ink_of(scan_of({kPrint * print_, kPrint * panel}));
    EXPECT_GT(share_kept(ink, panel), 0.97);
    EXPECT_LT(share_kept(ink, letters - 0.45), 0.1);
}

TEST_F(DocumentInkTest, ABannerThatRunsOffThePageKeepsItsWhiteType) {
    const Cover letters = type_between(290, 360, 5, 1, 3);
    const Cover banner = box_over({0, 270, 521, 127}).mul(1 - letters);
    const cv::Mat ink = ink_of(scan_of({kPrint * print_, kPrint * banner}));
    EXPECT_GT(share_kept(ink, banner), 0.97);
    EXPECT_LT(share_kept(ink, letters - 0.45), 0.1);
}

TEST_F(DocumentInkTest, APaleHeadlineStaysAndAnEmptyTintedRowGoes) {
    const Cover print = type_between(10, 190, 1, 0.5, 1);
    for (const int pen : {16, 26}) {
        Cover headline = no_cover();
        cv::putText(headline, "PLAY", {40, 340}, cv::FONT_HERSHEY_SIMPLEX, 5.5, 1, pen);
        SCOPED_TRACE(pen);
        expect_ink(scan_of({kPrint * print, 0.25 * headline}), {print, headline});
    }
    expect_ink(scan_of({kPrint * print, 0.25 * box_over({5, 250, 510, 31})}), {print});
}

TEST_F(DocumentInkTest, LightInkIsTheNegativeOfDark) {
    const Cover banner = box_over({0, 270, 521, 127}).mul(1 - type_between(290, 360, 5, 1, 3));
    const Image scan = scan_of({kPrint * print_, kPrint * banner});
    const Bitmap dark = bitmap_after(scan, {kDocumentStep});
    const Bitmap light = bitmap_after(scan, {"not", "threshold:method=document,foreground=light"});
    EXPECT_TRUE(
        same_bitmap(light, bitmap_of(
                               dark.layout(), [&](int x, int y) { return dark.pixel(x, y); }, Foreground::Light)));
}

TEST_F(DocumentInkTest, AHighlighterGoesAndItsTypeStays) {
    for (const double contrast : {0.12, 0.3, 0.59}) {
        for (const cv::Rect band : {cv::Rect(30, 76, 440, 44), cv::Rect(30, 82, 300, 28)}) {
            SCOPED_TRACE(testing::Message() << band << contrast);
            expect_ink(scan_of({kPrint * print_, contrast * box_over(band)}), {print_});
        }
    }
}

TEST_F(DocumentInkTest, AScannersBorderAndAGuttersShadowGo) {
    const Cover border = 1 - box_over({22, 0, 499, 370});
    expect_ink(scan_of({kPrint * print_, 0.9 * border}), {print_});
    expect_ink(scan_of({kPrint * print_, 0.7 * blurred(box_over({230, 0, 60, 397}), 20)}), {print_});
}

TEST_F(DocumentInkTest, ADrawingThatThePictureCutsOffIsNoBorder) {
    Cover drawing = no_cover();
    for (int y = 322; y < 394; y += 10) drawing(cv::Rect(100, y, 200, 3)) = 1;
    for (int x = 100; x < 300; x += 10) drawing(cv::Rect(x, 322, 3, 75)) = 1;
    Cover inked = drawing.clone();
    for (int x = 100; x < 300; ++x) inked.col(x) *= std::lerp(0.65, 0.27, (x - 100) / 200.0);
    expect_ink(scan_of({kPrint * print_, inked}), {print_, drawing});
}

TEST_F(DocumentInkTest, FineRulesStayWholeThroughType) {
    Cover rules = no_cover();
    for (int y = 30; y < 380; y += 11) rules(cv::Rect(30, y, 460, 1)) = 1;
    const Cover type = type_between(10, 380);
    EXPECT_GT(share_kept(ink_of(scan_of({kPrint * type, kPrint * rules})), rules), 0.97);
}

TEST_F(DocumentInkTest, ThicknessMovesTheOutlinesAndNothingElse) {
    const Image scan = scan_of({kPrint * print_, 0.2 * blurred(type_between(200, 380, 4), 1.8)});
    cv::Mat thinner = ink_of(scan, kDocumentStep + ",thickness=-1");
    EXPECT_GT(share_kept(thinner, print_), 0.4);
    for (const char* thickness : {"-0.5", "0", "0.5", "1"}) {
        const cv::Mat ink = ink_of(scan, kDocumentStep + ",thickness=" + thickness);
        EXPECT_GT(cv::countNonZero(ink), 1.05 * cv::countNonZero(thinner)) << thickness;
        EXPECT_EQ(cv::countNonZero(thinner & ~ink), 0) << thickness;
        EXPECT_EQ(cv::countNonZero(ink(kLowerHalf)), 0) << thickness;
        thinner = ink;
    }
}

TEST_F(DocumentInkTest, ABlackAndWhitePagePassesUnchanged) {
    for (const double density : {0.0, 0.5, 1.0}) {
        const Bitmap page = random_bitmap({{67, 41}}, 1, density);
        EXPECT_TRUE(same_bitmap(bitmap_after(page, {"threshold:method=document"}), page));
    }
    const Bitmap page = random_bitmap({{67, 41}}, 2);
    EXPECT_TRUE(same_bitmap(bitmap_after(page.to_grey(), {kDocumentStep}), page));
}

TEST_F(DocumentInkTest, TheUnitOfFloatsDoesNotMatter) {
    const Image scan = scan_of({kPrint * print_, kPrint * box_over({90, 240, 200, 100})});
    const cv::Mat expected = ink_of(scan);
    for (const double unit : {1e-12, 1e9}) {
        const Image scaled = float_picture(scan.size(), [&](int x, int y) { return unit * scan.sample(x, y); });
        EXPECT_LT(cv::countNonZero(ink_of(scaled) != expected), 20) << unit;
    }
}

TEST_F(DocumentInkTest, FloatsKeepTheirInkOnAnyOffset) {
    const Cover solid = box_over({90, 240, 200, 100});
    const Image scan = scan_of({kPrint * print_, kPrint * solid});
    const Image blank = scan_of({});
    for (const double offset : {-5000.0, 600.0, 1e5}) {
        SCOPED_TRACE(offset);
        const auto shifted = [offset](const Image& page) {
            return float_picture(page.size(), [&](int x, int y) { return offset + page.sample(x, y); });
        };
        expect_ink(shifted(scan), {print_, solid});
        if (offset > 0) {
            EXPECT_EQ(cv::countNonZero(ink_of(shifted(blank))), 0);
        }
    }
}

TEST_F(DocumentInkTest, APageInBandsGivesTheSameBits) {
    const Image scan = scan_of({kPrint * print_, 0.3 * type_between(200, 290, 2), 0.7 * box_over({90, 310, 200, 60})});
    SessionOptions options = test_options();
    options.whole_bytes = 0;
    options.device.band_bytes = 1;
    Session banded(options, {});
    for (const std::string& step : {kDocumentStep, kDocumentStep + ",thickness=0.6"}) {
        EXPECT_TRUE(
            same_bitmap(std::get<Bitmap>(banded.result(document_of(scan, {step}))), bitmap_after(scan, {step})));
    }
    const Image small_type = scan_of({kPrint * type_between(10, 380, 1, 0.35, 1)});
    EXPECT_TRUE(same_bitmap(std::get<Bitmap>(banded.result(document_of(small_type, {kDocumentStep}))),
                            bitmap_after(small_type, {kDocumentStep})));
}

TEST_F(DocumentInkTest, ADragShowsTheResultOfTheWholePage) {
    const Image tile = scan_of({kPrint * print_, kPrint * box_over({30, 210, 460, 170})});
    const Image page =
        float_picture({1301, 1103}, [&](int x, int y) { return tile.sample(x % kSheet.width, y % kSheet.height); });
    const Document document = document_of(page, {kDocumentStep + ",thickness=0.4"});
    ImageRequest request{.viewport = {{200, 200}, {100, 150}}};
    const ImageView exact = render_image(test_session(), document, request);
    request.preview = PreviewRequest{0, {page.size()}};
    EXPECT_EQ(render_image(test_session(), document, request).picture.rgba, exact.picture.rgba);
}

}  // namespace
}  // namespace wavelens
