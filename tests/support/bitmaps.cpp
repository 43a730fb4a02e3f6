#include "tests/support/bitmaps.hpp"

#include <algorithm>
#include <bit>
#include <random>

#include "tests/support/device.hpp"

namespace wavelens {

Bitmap bitmap_of(BitmapLayout layout, const std::function<unsigned(int, int)>& value, Foreground foreground) {
    Bitmap bitmap(layout, foreground);
    for (int y = 0; y < layout.size.height; ++y) {
        for (int x = 0; x < layout.size.width; ++x) bitmap.set_pixel(x, y, value(x, y));
    }
    return bitmap;
}

Bitmap drawn_bitmap(const std::vector<std::string>& rows) {
    const Size size{static_cast<int>(rows.front().size()), static_cast<int>(rows.size())};
    return bitmap_of({size}, [&](int x, int y) { return rows[y].at(x) == '#'; });
}

Bitmap random_bitmap(BitmapLayout layout, unsigned seed, double density) {
    std::mt19937 random(seed);
    std::bernoulli_distribution is_set(density);
    return bitmap_of(layout, [&](int, int) -> unsigned {
        return layout.depth == 1 ? is_set(random) : random() & layout.max_value();
    });
}

testing::AssertionResult same_bitmap(const Bitmap& actual, const Bitmap& expected) {
    const auto shape = [](const Bitmap& bitmap) {
        return fmt::format("{}×{} {}", bitmap.size().width, bitmap.size().height, describe(bitmap));
    };
    if (actual.layout() != expected.layout() || actual.foreground() != expected.foreground()) {
        return testing::AssertionFailure() << shape(actual) << " should be " << shape(expected);
    }
    if (std::ranges::equal(actual.words(), expected.words())) return testing::AssertionSuccess();
    for (int y = 0; y < actual.size().height; ++y) {
        for (int x = 0; x < actual.size().width; ++x) {
            if (actual.pixel(x, y) == expected.pixel(x, y)) continue;
            return testing::AssertionFailure()
                   << fmt::format("in a {}, pixel ({}, {}) is {} and should be {}", shape(actual), x, y,
                                  actual.pixel(x, y), expected.pixel(x, y));
        }
    }
    return testing::AssertionFailure() << "in a " << shape(actual) << ", bits past the width are set";
}

double f_measure(const Bitmap& found, const Bitmap& truth) {
    double shared = 0;
    double total = 0;
    for (std::size_t i = 0; i < truth.words().size(); ++i) {
        shared += std::popcount(found.words()[i] & truth.words()[i]);
        total += std::popcount(found.words()[i]) + std::popcount(truth.words()[i]);
    }
    return 200 * shared / total;
}

Bitmap bitmap_after(const Picture& source, const std::vector<std::string>& steps, const Picture* operand) {
    Document document = document_of(source, steps);
    if (operand != nullptr) document.attachments["other"] = std::make_shared<Document>(document_of(*operand, {}));
    Picture result = test_session().result(document);
    test_session().forget(document.source);
    return std::get<Bitmap>(std::move(result));
}

}  // namespace wavelens
