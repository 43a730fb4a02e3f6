#include "tests/bench/screened_scan.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <random>

#include "engine/base/error.hpp"
#include "tests/bench/child_process.hpp"

namespace wavelens {
namespace {

/// A cosine over the plane, from a table for each axis.
class PlaneWave {
public:
    PlaneWave(Size size, double period, double degrees) {
        const double step = 2 * std::numbers::pi / period;
        for (int x = 0; x < size.width; ++x) across_.push_back(phasor(step * std::cos(to_radians(degrees)) * x));
        for (int y = 0; y < size.height; ++y) down_.push_back(phasor(-step * std::sin(to_radians(degrees)) * y));
    }

    float at(int x, int y) const { return across_[x][0] * down_[y][0] - across_[x][1] * down_[y][1]; }

private:
    static std::array<float, 2> phasor(double angle) { return {float(std::cos(angle)), float(std::sin(angle))}; }

    std::vector<std::array<float, 2>> across_;
    std::vector<std::array<float, 2>> down_;
};

/// Random tones at the corners of large cells, with slopes between them and an edge at every second one.
class Scenery {
public:
    Scenery(Size size, unsigned seed) : columns_(size.width / kCellSide + 2) {
        std::mt19937 random(seed);
        tones_.resize(Size{columns_, size.height / kCellSide + 2}.area());
        for (float& tone : tones_) tone = std::uniform_real_distribution(-1.2F, 1.2F)(random);
    }

    float at(int x, int y) const {
        const float* corner = &tones_[y / kCellSide * columns_ + x / kCellSide];
        const float right = float(x % kCellSide) / kCellSide;
        const float upper = corner[0] + right * (corner[1] - corner[0]);
        const float lower = corner[columns_] + right * (corner[columns_ + 1] - corner[columns_]);
        const float tone = upper + float(y % kCellSide) / kCellSide * (lower - upper);
        return tone > 0 ? tone + 0.2F : tone - 0.2F;
    }

private:
    static constexpr int kCellSide = 173;
    int columns_;
    std::vector<float> tones_;
};

struct Ink {
    PlaneWave first;
    PlaneWave second;
    Scenery own;
};

}  // namespace

void write_screened_scan(const std::filesystem::path& tiff, Size size, const PixelFormat& format) {
    constexpr double kPeriod = 9.02;
    constexpr std::array kAngles{45.0, 15.0, 75.0};
    const Scenery shared(size, 1);
    std::vector<Ink> inks;
    inks.reserve(format.channels);
    for (int ink = 0; ink < format.channels; ++ink) {
        inks.push_back({{size, kPeriod, kAngles.at(ink)}, {size, kPeriod, kAngles.at(ink) + 90}, {size, 2U + ink}});
    }

    const std::filesystem::path pnm = std::filesystem::path(tiff).replace_extension("pnm");
    std::ofstream file(pnm, std::ios::binary);
    const float white = format.white();
    file << fmt::format("P{}\n{} {}\n{}\n", format.channels == 1 ? 5 : 6, size.width, size.height, white);
    std::minstd_rand grain;
    std::string row;
    for (int y = 0; y < size.height; ++y, row.clear()) {
        for (int x = 0; x < size.width; ++x) {
            const float tone = shared.at(x, y);
            for (const Ink& ink : inks) {
                const float paper = 0.8F * tone + 0.3F * ink.own.at(x, y) - ink.first.at(x, y) - ink.second.at(x, y);
                const float seen = 0.5F + 0.4F * std::clamp(1.5F * paper, -1.0F, 1.0F) + float(grain() % 1024) / 51200;
                const auto sample = static_cast<unsigned>(seen * white);
                if (format.type == SampleType::U16) row.push_back(static_cast<char>(sample >> 8));
                row.push_back(static_cast<char>(sample));
            }
        }
        file << row;
    }
    file.close();
    if (!file) throw Error("{} cannot be written", pnm.string());
    run_cli({"run", pnm, "-o", tiff, "--compression", "none", "--overwrite"});
    std::filesystem::remove(pnm);
}

}  // namespace wavelens
