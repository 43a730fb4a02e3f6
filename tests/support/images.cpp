#include "tests/support/images.hpp"

#include <cmath>
#include <numbers>
#include <random>

namespace wavelens {

Image float_picture(Size size, const std::function<double(int, int)>& value) {
    Image image(size, {.type = SampleType::F32});
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) image.row<float>(y)[x] = static_cast<float>(value(x, y));
    }
    return image;
}

Image noise_image(Size size, PixelFormat format, unsigned seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<float> uniform(0, format.white());
    Image image(size, format);
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            for (int channel = 0; channel < format.samples_per_pixel(); ++channel) {
                image.set_sample(x, y, channel, uniform(random));
            }
        }
    }
    return image;
}

std::vector<float> noise_values(std::size_t count, unsigned seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<float> uniform(-1, 1);
    std::vector<float> values(count);
    for (float& value : values) value = uniform(random);
    return values;
}

double wave(int x, int y, Point frequency, double phase) {
    return std::cos(2 * std::numbers::pi * (frequency.x * x + frequency.y * y) + phase);
}

double largest_difference(const Image& first, const Image& second) {
    const int samples = first.format().samples_per_pixel();
    if (first.size() != second.size() || samples != second.format().samples_per_pixel()) return INFINITY;
    double largest = 0;
    for (int y = 0; y < first.size().height; ++y) {
        for (int x = 0; x < first.size().width; ++x) {
            for (int channel = 0; channel < samples; ++channel) {
                const double one = first.sample(x, y, channel);
                const double other = second.sample(x, y, channel);
                if (std::isnan(one) != std::isnan(other)) return INFINITY;
                largest = std::fmax(largest, std::abs(one - other));
            }
        }
    }
    return largest;
}

double rms_difference(const Image& first, const Image& second, Rect area) {
    double sum = 0;
    for (int y = area.y; y < area.y + area.height; ++y) {
        for (int x = area.x; x < area.x + area.width; ++x) sum += std::pow(first.sample(x, y) - second.sample(x, y), 2);
    }
    return std::sqrt(sum / static_cast<double>(area.size().area()));
}

}  // namespace wavelens
