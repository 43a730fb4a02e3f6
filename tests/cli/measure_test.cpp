#include <map>

#include "engine/base/text.hpp"
#include "tests/cli/cli_test.hpp"
#include "tests/support/bitmaps.hpp"

namespace wavelens {
namespace {

using testing::ElementsAre;

/// By heading. Empty cells are left out.
std::map<std::string, std::vector<double>> csv_columns(std::string_view text) {
    const std::vector<std::string_view> lines = split(trim(text), '\n');
    const std::vector<std::string_view> headings = split(trim(lines.front()), ',');
    std::map<std::string, std::vector<double>> columns;
    for (std::size_t line = 1; line < lines.size(); ++line) {
        const std::vector<std::string_view> cells = split(trim(lines[line]), ',');
        for (std::size_t index = 0; index < cells.size(); ++index) {
            if (const auto number = parse_number(cells[index]))
                columns[std::string(headings.at(index))].push_back(*number);
        }
    }
    return columns;
}

class MeasureCommand : public Cli {
protected:
    /// On 10: a 3 × 2 block of 200, and two pixels of 100 that meet at a corner, one of them on the edge.
    MeasureCommand() {
        Image image({9, 6}, {});
        for (int y = 0; y < 6; ++y) {
            for (int x = 0; x < 9; ++x) {
                image.set_sample(x, y, 0, x >= 1 && x <= 3 && y >= 1 && y <= 2 ? 200 : x >= 7 && y == x - 4 ? 100 : 10);
            }
        }
        put("in.png", image);
    }

    std::vector<double> column(const std::string& name, const std::string& options) {
        const CliRun run = cli("measure in.png -s threshold:level=50,foreground=light " + options);
        EXPECT_EQ(run.status, 0) << run.err;
        return csv_columns(run.out)[name];
    }
};

TEST_F(MeasureCommand, ConnectsFiltersAndScalesAsAsked) {
    EXPECT_THAT(column("area", ""), ElementsAre(6, 2));
    EXPECT_THAT(column("area", "--connectivity 4"), ElementsAre(6, 1, 1));
    EXPECT_THAT(column("id", "--connectivity 4 --edges exclude --max-area 5"), ElementsAre(2));
    EXPECT_THAT(column("area", "--pixel-size 2umx3um"), ElementsAre(36, 12));
    EXPECT_THAT(column("centroid_x", "--dpi 254 --unit mm --min-diameter 0.2mm"), ElementsAre(0.25));
}

TEST_F(MeasureCommand, TakesIntensitiesOnlyFromAPictureThatLinesUp) {
    EXPECT_THAT(column("mean_intensity", ""), ElementsAre(200, 100));
    EXPECT_THAT(column("mean_intensity", "--intensity-after 1"), ElementsAre(255, 255));
    EXPECT_THAT(column("mean_intensity", "-s transpose"), ElementsAre());
    EXPECT_THAT(csv_columns(cli("measure in.png -s transpose -s threshold:level=50").out)["mean_intensity"],
                ElementsAre(200, 100));
}

TEST_F(MeasureCommand, TakesIntensitiesFromAfterAKernelButBeforeAnExpression) {
    put_file(folder / "mirror.cl",
             R"(kernel void process(global float* out, global const float* a, int w, int h, int c) {
        out[get_global_id(1) * w + get_global_id(0)] = a[get_global_id(1) * w + w - 1 - get_global_id(0)]; })");
    const CliRun mirrored = cli("measure in.png -s kernel:file=mirror.cl -s threshold:level=50");
    EXPECT_THAT(csv_columns(mirrored.out)["mean_intensity"], ElementsAre(200, 100));
    EXPECT_THAT(mirrored.err, HasSubstr("Step 1 (kernel) can move pixels"));
    const CliRun halved = cli("measure in.png -s expr:code=a/2 -s threshold:level=25");
    EXPECT_THAT(csv_columns(halved.out)["mean_intensity"], ElementsAre(200, 100)) << halved.err;
}

TEST_F(MeasureCommand, PrintsOnlyTheHeaderWhereThereAreNoParticles) {
    put("blank.png", random_bitmap({{5, 5}}, 0, 0));
    const CliRun run = cli("measure blank.png");
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(split(run.out, '\n'), ElementsAre(testing::StartsWith("id,area,"), ""));
}

TEST_F(MeasureCommand, ExplainsWhatIsWrong) {
    const auto expect_refusal = [&](const std::string& arguments, int status, const std::string& advice) {
        const CliRun run = cli("measure in.png " + arguments);
        EXPECT_EQ(run.status, status) << arguments;
        EXPECT_THAT(run.err, HasSubstr(advice));
        EXPECT_EQ(run.out, "");
    };
    expect_refusal("", 1, "Put a threshold step");
    expect_refusal("-s threshold --unit mm", 1, "dpi or pixel size");
    expect_refusal("-s threshold -s transpose --intensity-after 0", 1, "9×6");
    expect_refusal("--min-circularity 2", 2, "from 0 to 1");
    expect_refusal("-s threshold --intensity-after 2", 2, "--intensity-after");
}

TEST_F(MeasureCommand, CountsCoinsAndTouchingDowels) {
    SKIP_WITHOUT_SHARED_DATA();
    std::filesystem::copy(shared_data("binary/particles"), folder.path());
    const auto areas = [&](const std::string& arguments) {
        return csv_columns(cli("measure " + arguments).out)["area"];
    };
    EXPECT_EQ(areas("coins.png -s highpass:period=300 -s threshold -s fill-holes -s despeckle:max-area=100").size(),
              24);
    const std::vector<double> dowels =
        areas("dowels.tif -s threshold -s fill-holes:max-area=50 -s despeckle:max-area=100 -s watershed");
    EXPECT_EQ(std::ranges::count_if(dowels, [](double area) { return area > 800 && area < 1200; }), 29);
    EXPECT_EQ(std::ranges::count_if(dowels, [](double area) { return area > 2300 && area < 2700; }), 19);
    EXPECT_EQ(dowels.size(), 48);
}

TEST_F(MeasureCommand, AgreesWithImageJToItsLastDigit) {
    SKIP_WITHOUT_SHARED_DATA();
    std::filesystem::copy(shared_data("binary/particles/mini_blobs.tif"), folder.path());
    auto ours = csv_columns(cli("measure mini_blobs.tif -s threshold:method=otsu --edges exclude").out);
    auto imagej = csv_columns(file_content(shared_data("binary/particles/mini_blobs_measurements_imagej.csv")));
    const std::map<std::string, std::string> their_names = {
        {"area", "Area"},          {"mean_intensity", "Mean"},
        {"centroid_x", "X"},       {"centroid_y", "Y"},
        {"perimeter", "Perim."},   {"left_px", "BX"},
        {"top_px", "BY"},          {"width_px", "Width"},
        {"height_px", "Height"},   {"major_axis", "Major"},
        {"minor_axis", "Minor"},   {"angle_deg", "Angle"},
        {"circularity", "Circ."},  {"feret_max", "Feret"},
        {"feret_min", "MinFeret"}, {"feret_angle_deg", "FeretAngle"},
        {"aspect_ratio", "AR"},    {"solidity", "Solidity"}};
    for (const auto& [name, theirs] : their_names) {
        ASSERT_EQ(imagej[theirs].size(), 3) << theirs;
        EXPECT_THAT(ours[name], testing::Pointwise(testing::DoubleNear(0.0006), imagej[theirs])) << name;
    }
}

}  // namespace
}  // namespace wavelens
