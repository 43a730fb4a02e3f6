#include <map>
#include <numeric>

#include "tests/cli/cli_test.hpp"
#include "tests/support/bitmaps.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

TEST_F(Cli, PngAndTiffKeepAQuantizedDepthAndItsDpi) {
    Image source = noise_image({33, 5}, {}, 1);
    source.metadata.calibration.dpi = PerAxis{204, 196};
    put("in.tif", source);
    for (const std::string name : {"out.png", "out.tif"}) {
        ASSERT_EQ(cli("run in.tif -s quantize:bits=4 -s rotate -o " + name).status, 0);
        const auto bitmap = std::get<Bitmap>(picture(name));
        const auto tone = [&](int x, int y) { return (static_cast<unsigned>(source.sample(32 - y, x)) + 8) / 17; };
        EXPECT_TRUE(same_bitmap(bitmap, bitmap_of({{5, 33}, 4}, tone, Foreground::Light)));
        EXPECT_NEAR(bitmap.metadata.calibration.dpi.value().x, 196, 0.02);
    }
}

TEST_F(Cli, OrUnitesTheInkOfTwoFiles) {
    put("a.png", drawn_bitmap({"#..#....#"}));
    put("b.tif", drawn_bitmap({".#.#....."}));
    ASSERT_EQ(cli("run a.png -s or:with=b.tif -o out.png").status, 0);
    EXPECT_TRUE(same_bitmap(std::get<Bitmap>(picture("out.png")), drawn_bitmap({"##.#....#"})));
}

Bitmap ink_in(const std::filesystem::path& file) {
    const Picture truth = read_picture(file).picture;
    const auto* grey = std::get_if<Image>(&truth);
    if (grey == nullptr) return std::get<Bitmap>(truth);
    return bitmap_of({grey->size()}, [&](int x, int y) { return grey->sample(x, y) < 128; });
}

TEST_F(Cli, DocumentThresholdScoresInEveryYearOfTheContests) {
    SKIP_WITHOUT_SHARED_DATA();
    const std::filesystem::path contests = shared_data("dibco");
    std::vector<std::string> pages;
    for (const auto& file : std::filesystem::directory_iterator(contests)) {
        const std::string page = file.path().stem();
        if (!std::filesystem::exists(contests / (page + "_gt.png"))) continue;
        pages.push_back(page);
        put("in/" + page + ".tif", read_picture(file).picture);
    }
    ASSERT_EQ(pages.size(), 56U);
    ASSERT_EQ(cli("run in -o out/ -s threshold:method=document").status, 0);
    std::map<std::string, std::vector<double>> years;
    std::vector<double> all;
    for (const std::string& page : pages) {
        all.push_back(
            f_measure(std::get<Bitmap>(picture("out/" + page + ".tif")), ink_in(contests / (page + "_gt.png"))));
        years[page.substr(0, page.find('_'))].push_back(all.back());
    }
    const auto mean_of = [](const std::vector<double>& scores) {
        return std::reduce(scores.begin(), scores.end()) / static_cast<double>(scores.size());
    };
    for (const auto& [year, scores] : years) {
        fmt::print("{} F-measure {:.1f}\n", year, mean_of(scores));
        EXPECT_GE(mean_of(scores), 85) << year;
    }
    fmt::print("All pages F-measure {:.1f}\n", mean_of(all));
    EXPECT_GE(mean_of(all), 90);
}

TEST_F(Cli, DocumentThresholdKeepsCutOffDrawingsAndPaleCaptions) {
    SKIP_WITHOUT_SHARED_DATA();
    const std::map<std::string, Rect> contents = {{"engraving_lyra-036.jpg", {460, 630, 170, 80}},
                                                  {"table_warped_sudoku.jpg", {85, 0, 40, 38}},
                                                  {"text_colorpage-030.jpg", {65, 560, 130, 28}}};
    for (const auto& [page, area] : contents) {
        put("in.tif", read_picture(shared_data("pages") / page).picture);
        ASSERT_EQ(cli("run in.tif -o out.png --overwrite -s threshold:method=document").status, 0);
        const auto found = std::get<Bitmap>(picture("out.png"));
        double ink = 0;
        for (int y = area.y; y < area.y + area.height; ++y) {
            for (int x = area.x; x < area.x + area.width; ++x) ink += found.pixel(x, y);
        }
        EXPECT_NEAR(ink / (area.width * area.height), 0.5, 0.25) << page;
    }
}

TEST_F(Cli, DocumentThresholdScoresOnThePagesWithGroundTruth) {
    SKIP_WITHOUT_SHARED_DATA();
    const std::vector<std::string> pages = {"DIBCO2009_H01", "DIBCO2009_H03",   "DIBCO2009_H05",
                                            "DIBCO2009_P01", "Bickely2010_H01", "2JohnC1V3"};
    const std::filesystem::path documents = shared_data("binary/documents");
    for (const std::string& page : pages) put("in/" + page + ".png", read_picture(documents / (page + ".png")).picture);
    const auto mean_score = [&](const std::string& method) {
        EXPECT_EQ(cli("run in -o out/ --overwrite -s threshold:method=" + method).status, 0);
        double sum = 0;
        for (const std::string& page : pages) {
            const Bitmap truth = ink_in(documents / (page + (page == pages.back() ? "_gt.pbm" : "_gt.png")));
            const double score = f_measure(std::get<Bitmap>(picture("out/" + page + ".png")), truth);
            fmt::print("{:10} {:16} F-measure {:.1f}\n", method, page, score);
            sum += score;
        }
        return sum / static_cast<double>(pages.size());
    };
    EXPECT_GE(mean_score("document"), 88);
    EXPECT_NEAR(mean_score("sauvola"), 84.0, 0.2);
}

}  // namespace
}  // namespace wavelens
