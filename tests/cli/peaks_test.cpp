#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/cli/cli_test.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Peaks : public Cli {
protected:
    static std::string shared(const std::string& name) { return "'" + shared_data(name).string() + "'"; }
};

TEST_F(Peaks, ListsAGratingAsJsonCsvAndText) {
    put("grating.tif", float_picture({120, 90}, [](int x, int y) { return wave(x, y, {0.1, -0.1}); }));
    const nlohmann::json peak = nlohmann::json::parse(cli("peaks grating.tif --json --dpi 300").out).at("peaks").at(0);
    EXPECT_NEAR(peak.at("fx"), 0.1, 1e-4);
    EXPECT_NEAR(peak.at("fy"), -0.1, 1e-4);
    EXPECT_NEAR(peak.at("period_px"), 7.071, 0.005);
    EXPECT_NEAR(peak.at("angle_deg"), 45, 0.05);
    EXPECT_NEAR(peak.at("lpi"), 42.43, 0.05);
    EXPECT_THAT(cli("peaks grating.tif --csv").out, StartsWith("fx,fy,period_px,angle_deg,"));
    EXPECT_THAT(cli("peaks grating.tif").out, StartsWith("1. Interference, 7.1 px, 45°\n"));
    EXPECT_EQ(cli("peaks grating.tif --csv --json").status, 2);
    EXPECT_EQ(cli("peaks missing.tif").status, 1);
}

TEST_F(Peaks, FindsThePeriodsOfRealScans) {
    SKIP_WITHOUT_SHARED_DATA();
    // Each wave is (period, angle).
    const std::map<std::string, std::vector<Point>> scans = {
        {"added_moonlanding.png", {{3.56, 0}, {2.68, 90}, {3.03, 53}, {3.03, 127}}},
        {"halftone_1bit_magazine_page.png", {{1.94, 135}, {1.95, 44}, {3.64, 91}, {2.60, 136}}},
        {"halftone_colour_anime.png", {{2.13, 142}, {2.14, 52}, {2.20, 51}, {2.07, 53}}},
        {"halftone_colour_book_plate.jpg", {{5.17, 108}, {4.76, 72}, {4.98, 162}, {2.86, 136}}},
        {"halftone_colour_red.png", {{4.02, 135}, {4.00, 45}, {4.01, 15}, {2.84, 0}}},
        {"halftone_grey_car_75dpi_moire.tif", {{4.25, 47}, {4.26, 138}, {2.67, 65}}},
        {"halftone_grey_girl.png", {{3.33, 45}, {3.34, 134}}},
        {"halftone_grey_man_opencv.jpg", {{5.04, 135}, {5.05, 45}}},
        {"interference_cassini.tif", {{21.92, 90}, {17.15, 90}}},
        {"lattice_stem_Si110.tif", {{36.86, 51}, {37.27, 121}, {22.55, 86}, {19.42, 22}}},
        {"lattice_stem_SrTiO3.tif", {{28.28, 135}, {28.85, 44}, {40.15, 179}, {40.63, 90}}},
        {"lattice_stem_scalebar.jpg", {{7.14, 131}, {9.86, 88}, {10.36, 178}, {7.09, 44}}},
        {"mezzotint_saint_agnes.png", {{3.79, 38}, {3.74, 44}}},
        {"paper_texture_knit.png", {{8.50, 0}, {8.01, 117}, {4.24, 0}, {4.82, 148}}},
        {"scanlines_florida_satellite.tif", {{2.03, 0}}}};
    for (const auto& [name, waves] : scans) {
        const nlohmann::json peaks =
            nlohmann::json::parse(cli("peaks --json " + shared("periodic/" + name)).out).at("peaks");
        const double tolerance = name.starts_with("lattice") ? 0.005 : 0.02;
        for (const Point expected : waves) {
            const auto matches = [&](const nlohmann::json& peak) {
                return std::abs(peak.at("period_px").get<double>() / expected.x - 1) < tolerance &&
                       std::abs(std::remainder(peak.at("angle_deg").get<double>() - expected.y, 180)) < 2;
            };
            EXPECT_TRUE(std::any_of(peaks.begin(), peaks.end(), matches))
                << name << ": " << expected.x << " px at " << expected.y;
        }
    }
}

TEST_F(Peaks, DescreenLeavesPhotographsAndTheFenceAlone) {
    SKIP_WITHOUT_SHARED_DATA();
    const CliRun run = cli("run " + shared("clean") + " -o out/ --format ppm -s descreen");
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(run.err, HasSubstr("No pattern found"));
    for (const auto& file : std::filesystem::directory_iterator(shared_data("clean"))) {
        const Image photograph = std::get<Image>(read_picture(file.path()).picture);
        EXPECT_EQ(largest_difference(image("out/" + file.path().stem().string() + ".ppm"), photograph), 0)
            << file.path();
    }
}

TEST_F(Peaks, DescreenLeavesRealPagesAsTheyAre) {
    SKIP_WITHOUT_SHARED_DATA();
    const CliRun run = cli("run " + shared("pages") + " -o out/ --format tif -s descreen");
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(run.err, Not(HasSubstr("Removed")));
    ASSERT_EQ(cli("run " + shared("pages") + " -o converted/ --format tif").status, 0);
    for (const auto& file : std::filesystem::directory_iterator(shared_data("pages"))) {
        const std::string name = file.path().stem().string() + ".tif";
        EXPECT_TRUE(file_content(folder / "out" / name) == file_content(folder / "converted" / name)) << name;
    }
}

TEST_F(Peaks, RealScreensAndTexturesAreNoContentAndCrystalsAre) {
    SKIP_WITHOUT_SHARED_DATA();
    for (const auto& file : std::filesystem::directory_iterator(shared_data("periodic"))) {
        const std::string name = file.path().filename().string();
        const bool crystal = name.starts_with("lattice_stem");
        const std::array damage = {"added", "halftone", "interference", "mezzotint", "paper_texture"};
        if (!crystal && std::ranges::none_of(damage, [&](const char* kind) { return name.starts_with(kind); }))
            continue;
        const nlohmann::json patterns =
            nlohmann::json::parse(cli("peaks --json " + shared("periodic/" + name)).out).at("patterns");
        const auto goes = [](const nlohmann::json& pattern) { return pattern.at("content") == false; };
        EXPECT_EQ(std::any_of(patterns.begin(), patterns.end(), goes), !crystal) << name;
        if (crystal) {
            EXPECT_THAT(patterns.at(0).at("name").get<std::string>(), StartsWith("Lattice")) << name;
        }
    }
}

}  // namespace
}  // namespace wavelens
