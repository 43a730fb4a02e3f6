#include "engine/image/picture.hpp"

#include "tests/support/errors.hpp"

namespace wavelens {

TEST(Image, RoundsAndClampsIntegerSamples) {
    Image image({3, 1}, {.type = SampleType::U16, .significant_bits = 12});
    image.set_sample(0, 0, 0, -3);
    image.set_sample(1, 0, 0, 7.6F);
    image.set_sample(2, 0, 0, 5000);
    EXPECT_THAT((std::vector{image.sample(0, 0), image.sample(1, 0), image.sample(2, 0)}),
                testing::ElementsAre(0, 8, 4095));
    EXPECT_EQ(describe(image), "12-bit grey");
}

TEST(Image, RefusesSizesOverTheLimits) {
    EXPECT_THAT(error_of([] { checked_size(65536, 1); }), HasSubstr("65535 on a side"));
    EXPECT_THAT(error_of([] { checked_size(40000, 40000); }), HasSubstr("pixels in all"));
    EXPECT_THAT(error_of([] { checked_size(0, 5); }), HasSubstr("empty"));
}

TEST(Bitmap, PacksFromTheLowBitAndShowsInkAsBlack) {
    Bitmap bitmap({{33, 1}}, Foreground::Dark);
    bitmap.set_pixel(1, 0, 1);
    bitmap.set_pixel(32, 0, 1);
    EXPECT_EQ(bitmap.words()[0], 2U);
    EXPECT_EQ(bitmap.words()[1], 1U);
    EXPECT_EQ(bitmap.to_grey().sample(0, 0), 255);
    EXPECT_EQ(bitmap.to_grey().sample(32, 0), 0);
}

TEST(Calibration, PrefersPixelSizeAndInventsNothing) {
    EXPECT_FALSE(Calibration{}.metres_per_pixel());
    EXPECT_DOUBLE_EQ((Calibration{.dpi = PerAxis{254, 127}}.metres_per_pixel()->y), 2e-4);
    EXPECT_EQ((Calibration{PerAxis{72, 72}, PerAxis{1e-9, 2e-9}}.transposed().metres_per_pixel()->x), 2e-9);
}

}  // namespace wavelens
