#include <cmath>

#include "tests/io/pictures.hpp"
#include "tests/io/samples.hpp"
#include "tests/io/tiff_samples.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

TEST(Tiff, ReadsEveryUnsignedDepthInEveryArrangement) {
    for (int bits = 1; bits <= 32; ++bits) {
        for (int arrangement = 0; arrangement < 4; ++arrangement) {
            const TiffSpec spec{.size = {19, 17},
                                .bits = bits,
                                .samples = 3,
                                .photometric = PHOTOMETRIC_RGB,
                                .compression = bits % 2 == 0 ? COMPRESSION_LZW : COMPRESSION_ADOBE_DEFLATE,
                                .planar = arrangement % 2 == 1,
                                .tiled = arrangement >= 2,
                                .mode = std::array{"wl", "wb", "w8", "wb8"}[arrangement],
                                .codes = scattered_codes(19 * 17 * 3, bits)};
            const Picture picture = read_made(spec).picture;
            const std::vector<float> expected(spec.codes.begin(), spec.codes.end());
            EXPECT_EQ(samples_of(picture), expected) << bits << " bits, arrangement " << arrangement;
            EXPECT_EQ(samples_of(written_and_read(picture, ".tif")), expected) << bits << " bits";
        }
    }
}

TEST(Tiff, KeepsSignedSamplesAndTheirType) {
    for (const int bits : {8, 16, 32}) {
        const std::uint64_t sign = std::uint64_t{1} << (bits - 1);
        const Picture picture = read_made({.size = {3, 1},
                                           .bits = bits,
                                           .format = SAMPLEFORMAT_INT,
                                           .mode = "wb",
                                           .codes = {sign, 2 * sign - 1, 100}})
                                    .picture;
        const Picture again = written_and_read(picture, ".tif");
        EXPECT_THAT(samples_of(again), ElementsAre(-static_cast<float>(sign), -1, 100));
        EXPECT_EQ(metadata_of(again).stored_type, bits == 8    ? StoredType::Int8
                                                  : bits == 16 ? StoredType::Int16
                                                               : StoredType::Int32);
    }
}

TEST(Tiff, ReadsHalfFloatAndDouble) {
    const auto floats = [](int bits, const std::vector<std::uint64_t>& codes) {
        const TiffSpec spec{.size = {3, 1}, .bits = bits, .format = SAMPLEFORMAT_IEEEFP, .mode = "wb", .codes = codes};
        return samples_of(written_and_read(read_made(spec).picture, ".tif", "deflate"));
    };
    EXPECT_THAT(floats(16, {0xC100, 0x7BFF, 0x0001}), ElementsAre(-2.5F, 65504, 0x1p-24F));
    EXPECT_THAT(floats(32, {0xC0200000, 0x7F800000, 0x3DCCCCCD}), ElementsAre(-2.5F, INFINITY, 0.1F));
    EXPECT_THAT(floats(64, {0xC004000000000000, 0, 0x3FB999999999999A}), ElementsAre(-2.5F, 0, 0.1F));
}

TEST(Tiff, SaysOnceThatPrecisionWasLost) {
    const TiffSpec spec{
        .bits = 32, .samples = 3, .photometric = PHOTOMETRIC_RGB, .planar = true, .codes = {0x1000001, 0x1000003, 1}};
    EXPECT_THAT(read_made(spec).notes, ElementsAre(HasSubstr("rounded to float")));
}

TEST(Tiff, InvertsWhiteIsZero) {
    const TiffSpec spec{.size = {2, 1}, .bits = 16, .photometric = PHOTOMETRIC_MINISWHITE, .codes = {0, 1000}};
    EXPECT_THAT(samples_of(read_made(spec).picture), ElementsAre(65535, 64535));
}

TEST(Tiff, GivesOneBitmapHoweverTheGlyphIsCoded) {
    const std::vector<std::uint64_t> ink = {1, 0, 0, 1, 1, 0, 1, 0, 1};
    const std::vector<std::uint64_t> paper = {0, 1, 1, 0, 0, 1, 0, 1, 0};
    const auto white_first = [](TIFF* tiff) {
        std::array<std::uint16_t, 2> tones = {65535, 0};
        TIFFSetField(tiff, TIFFTAG_COLORMAP, tones.data(), tones.data(), tones.data());
    };
    for (TiffSpec spec : std::vector<TiffSpec>{
             {.photometric = PHOTOMETRIC_MINISWHITE, .compression = COMPRESSION_CCITTFAX4, .codes = ink},
             {.photometric = PHOTOMETRIC_MINISWHITE, .compression = COMPRESSION_CCITTFAX3, .codes = ink},
             {.tiled = true, .codes = paper},
             {.photometric = PHOTOMETRIC_PALETTE, .more_tags = white_first, .codes = ink}}) {
        spec.size = {9, 1};
        spec.bits = 1;
        const auto bitmap = std::get<Bitmap>(read_made(spec).picture);
        EXPECT_EQ(bitmap.foreground(), Foreground::Dark);
        EXPECT_THAT(bitmap.words(), ElementsAre(0b101011001));
    }
}

TEST(Tiff, ReadsAlphaStraight) {
    const auto with_alpha = [](const std::function<void(TIFF*)>& tags) {
        return read_made({.samples = 4, .photometric = PHOTOMETRIC_RGB, .more_tags = tags, .codes = {10, 20, 51, 51}});
    };
    EXPECT_THAT(samples_of(with_alpha(extra_samples({EXTRASAMPLE_UNASSALPHA})).picture), ElementsAre(10, 20, 51, 51));
    EXPECT_THAT(samples_of(with_alpha(extra_samples({EXTRASAMPLE_ASSOCALPHA})).picture), ElementsAre(50, 100, 255, 51));
    EXPECT_THAT(samples_of(with_alpha(nullptr).picture), ElementsAre(10, 20, 51, 51));

    const LoadedPicture infrared = with_alpha(extra_samples({EXTRASAMPLE_UNSPECIFIED}));
    EXPECT_THAT(samples_of(infrared.picture), ElementsAre(10, 20, 51, 51));
    EXPECT_EQ(describe(infrared.picture), "8-bit 4-channel RGB");

    const TiffSpec grey{
        .bits = 16, .samples = 2, .more_tags = extra_samples({EXTRASAMPLE_UNASSALPHA}), .codes = {40000, 7}};
    EXPECT_THAT(samples_of(read_made(grey).picture), ElementsAre(40000, 7));
}

TEST(Tiff, ConvertsCmykAndYCbCrAndSaysSo) {
    const LoadedPicture inks = read_made(
        {.size = {2, 1}, .samples = 4, .photometric = PHOTOMETRIC_SEPARATED, .codes = {255, 0, 0, 0, 0, 51, 0, 102}});
    EXPECT_THAT(samples_of(inks.picture), ElementsAre(0, 255, 255, 153, 122, 153));
    EXPECT_THAT(inks.notes, ElementsAre(HasSubstr("CMYK was converted")));

    const auto whole_chroma = [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_YCBCRSUBSAMPLING, 1, 1); };
    const LoadedPicture video = read_made(
        {.samples = 3, .photometric = PHOTOMETRIC_YCBCR, .more_tags = whole_chroma, .codes = {100, 128, 178}});
    EXPECT_THAT(samples_of(video.picture), ElementsAre(170, 64, 100));
    EXPECT_THAT(video.notes, ElementsAre(HasSubstr("YCbCr was converted")));
}

TEST(Tiff, AppliesEachOrientationOnce) {
    const std::vector<std::vector<float>> upright = {{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1},
                                                     {4, 5, 6, 1, 2, 3}, {1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3},
                                                     {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}};
    for (int orientation = 1; orientation <= 8; ++orientation) {
        const auto tag = [=](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_ORIENTATION, orientation); };
        const Picture picture = read_made({.size = {3, 2}, .more_tags = tag, .codes = {1, 2, 3, 4, 5, 6}}).picture;
        EXPECT_EQ(size_of(picture).width, orientation <= 4 ? 3 : 2);
        EXPECT_EQ(samples_of(written_and_read(picture, ".tif")), upright[orientation - 1]) << orientation;
    }
}

TEST(Tiff, ReadsTheChosenPage) {
    const std::string book = tiff_with_pages({{.codes = {1}}, {.size = {2, 1}, .bits = 16, .codes = {2, 300}}});
    const LoadedPicture second = decoded(book, 2);
    EXPECT_EQ(second.page_count, 2);
    EXPECT_THAT(samples_of(second.picture), ElementsAre(2, 300));
    EXPECT_THAT(second.notes, ElementsAre("Only page 2 of 2 was read."));
    EXPECT_EQ(error_of<FileError>([&] { decoded(book, 3); }), "sample: there is no page 3: the file has 2 pages");
}

TEST(Tiff, ReadsDpiAndPixelSize) {
    EXPECT_EQ(calibration_with("", 204, 196, RESUNIT_INCH), (Calibration{PerAxis{204, 196}}));
    EXPECT_EQ(calibration_with("", 118.11, 118.11, RESUNIT_CENTIMETER), (Calibration{PerAxis{300, 300}}));
    EXPECT_EQ(calibration_with("", 1, 1, RESUNIT_NONE), Calibration());
    EXPECT_EQ(calibration_with("ImageJ=1.53\nunit=\\u00B5m\n", 4, 2, RESUNIT_NONE),
              (Calibration{.pixel_size = PerAxis{0.25e-6, 0.5e-6}}));
    EXPECT_EQ(calibration_with(R"(<OME><Pixels PhysicalSizeXUnit="nm" PhysicalSizeX="65" PhysicalSizeY="0.07"/></OME>)",
                               1, 1, RESUNIT_NONE),
              (Calibration{.pixel_size = PerAxis{65e-9, 70e-9}}));
}

TEST(Tiff, OpensDespiteAPrivateTagThatPointsNowhere) {
    const auto tag = [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_COPYRIGHT, "longer than four bytes"); };
    std::string content = tiff_with_pages({{.mode = "wl", .more_tags = tag, .codes = {77}}});
    const std::size_t entry = content.find("\x98\x82\x02");
    content.replace(entry, 2, "\xF0\xFD").replace(entry + 8, 4, "\xFF\xFF\xFF\x0F");
    EXPECT_THAT(samples_of(decoded(content).picture), ElementsAre(77));
}

TEST(Tiff, RefusesABookThatIsCutOffInItsLastTag) {
    const auto tag = [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_COPYRIGHT, "longer than four bytes"); };
    const std::string book = tiff_with_pages({{.codes = {1}}, {.more_tags = tag, .codes = {2}}});
    EXPECT_THAT(error_of<FileError>([&] { decoded(book.substr(0, book.size() - 5)); }), HasSubstr("cut off"));
}

TEST(Tiff, RefusesDamagedCompressedData) {
    for (const int compression : {COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_CCITTFAX4}) {
        const int bits = compression == COMPRESSION_CCITTFAX4 ? 1 : 8;
        std::string content = tiff_with_pages(
            {{.size = {400, 16}, .bits = bits, .compression = compression, .codes = scattered_codes(6400, bits)}});
        content.replace(100, 60, 60, bits == 1 ? '\0' : '\xFF');
        EXPECT_THAT(error_of<FileError>([&] { decoded(content); }), HasSubstr("damaged")) << compression;
    }
}

TEST(Tiff, SharesALargePictureAmongThreadsAndHearsOfDamageInAnyShare) {
    const Image image = noise_image({2051, 2053}, {.type = SampleType::U16}, 1);
    std::string content = encoded(image, ".tif", "deflate").content;
    EXPECT_TRUE(std::ranges::equal(std::get<Image>(decoded(content).picture).bytes(), image.bytes()));
    content.replace(content.size() * 3 / 4, 100'000, 100'000, '\xFF');
    EXPECT_THAT(error_of<FileError>([&] { decoded(content); }), HasSubstr("damaged"));
}

TEST(Tiff, WritesBitmapsAsG4WithWhiteAsZero) {
    const TemporaryFolder folder;
    Bitmap page({{8, 1}}, Foreground::Dark);
    page.set_pixel(1, 0, 1);
    write_picture(folder / "page.tif", page);
    TIFF* tiff = TIFFOpen((folder / "page.tif").c_str(), "r");
    std::uint16_t compression = 0;
    std::uint16_t photometric = 1;
    std::uint8_t row = 0;
    float dpi = 0;
    TIFFGetField(tiff, TIFFTAG_COMPRESSION, &compression);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    EXPECT_EQ(TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &dpi), 0);
    TIFFReadScanline(tiff, &row, 0, 0);
    TIFFClose(tiff);
    EXPECT_EQ(compression, COMPRESSION_CCITTFAX4);
    EXPECT_EQ(photometric, PHOTOMETRIC_MINISWHITE);
    EXPECT_EQ(row, 0b01000000);
}

TEST(Tiff, ListsPagesWithoutThumbnailsAndReadsEachAtItsPlace) {
    const auto reduced = [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE); };
    for (const char* mode : {"wl", "wb", "wl8", "wb8"}) {
        const TemporaryFolder folder;
        put_file(folder / "book.tif",
                 tiff_with_pages({{.mode = mode, .codes = {1}}, {.more_tags = reduced, .codes = {2}}, {.codes = {3}}}));
        const PictureFile book(folder / "book.tif");
        ASSERT_EQ(book.pages(), 2) << mode;
        const LoadedPicture second = read_picture(folder / "book.tif", {.page = 2});
        EXPECT_EQ(second.page_count, 2);
        EXPECT_THAT(samples_of(second.picture), ElementsAre(3));
        EXPECT_THAT(samples_of(book.read(1).picture), ElementsAre(1));
        EXPECT_THAT(samples_of(book.read(2).picture), ElementsAre(3));
    }
}

TEST(Tiff, AThumbnailThatComesFirstIsNotThePicture) {
    const auto reduced = [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE); };
    const TemporaryFolder folder;
    put_file(folder / "a.tif", tiff_with_pages({{.more_tags = reduced, .codes = {1}}, {.codes = {2}}}));
    const LoadedPicture loaded = read_picture(folder / "a.tif");
    EXPECT_EQ(loaded.page_count, 1);
    EXPECT_THAT(samples_of(loaded.picture), ElementsAre(2));
}

TEST(Tiff, EachPageOfABookHasItsOwnKindAndCalibration) {
    std::vector<Picture> pages = {noise_image({5, 3}, {.type = SampleType::F32}, 1),
                                  Bitmap({{33, 2}}, Foreground::Dark), noise_image({2, 7}, {.channels = 3}, 2),
                                  noise_image({1, 1}, {}, 3)};
    metadata_of(pages[0]).calibration.pixel_size = {2e-9, 2e-9};
    metadata_of(pages[1]).calibration.dpi = {204, 196};
    metadata_of(pages[2]).calibration.pixel_size = {3e-6, 3e-6};
    for (const std::string name : {"book.tif", "book.btf"}) {
        const TemporaryFolder folder;
        BookWriter book(folder / name, 4, {});
        for (const Picture& page : pages) EXPECT_THAT(book.append(page), IsEmpty());
        EXPECT_FALSE(std::filesystem::exists(folder / name));
        book.commit();

        TIFF* tiff = TIFFOpen((folder / name).c_str(), "r");
        EXPECT_EQ(TIFFIsBigTIFF(tiff) != 0, name == "book.btf");
        EXPECT_EQ(TIFFNumberOfDirectories(tiff), 4);
        const PictureFile file(folder / name);
        for (int index = 0; index < 4; ++index) {
            std::uint16_t compression = 0;
            TIFFSetDirectory(tiff, index);
            TIFFGetField(tiff, TIFFTAG_COMPRESSION, &compression);
            EXPECT_EQ(compression, index == 1 ? COMPRESSION_CCITTFAX4 : COMPRESSION_NONE);
            for (const LoadedPicture& read : {file.read(index + 1), read_picture(folder / name, {index + 1})}) {
                EXPECT_EQ(samples_of(read.picture), samples_of(pages[index]));
                EXPECT_EQ(metadata_of(read.picture).calibration, metadata_of(pages[index]).calibration) << index;
            }
        }
        TIFFClose(tiff);
    }
}

TEST(Tiff, IsNotReplacedWhereReadingLeavesPictureDataOut) {
    const auto refusal = [](const TiffSpec& spec) { return refusal_to_replace(tiff_with_pages({spec}), ".tif"); };
    const TiffSpec five{
        .samples = 5, .planar = true, .more_tags = extra_samples({0, 0, 0, 0}), .codes = {1, 2, 3, 4, 5}};
    EXPECT_EQ(refusal(five), "");
    const TiffSpec inks{.samples = 4, .photometric = PHOTOMETRIC_SEPARATED, .codes = {1, 2, 3, 4}};
    EXPECT_THAT(refusal(inks), HasSubstr("inks"));
    EXPECT_THAT(refusal({.samples = 3, .photometric = PHOTOMETRIC_CIELAB, .codes = {1, 2, 3}}),
                HasSubstr("colour model"));
    EXPECT_THAT(refusal({.bits = 32, .codes = {(1 << 24) + 1}}), HasSubstr("digits"));
    EXPECT_THAT(refusal({.bits = 64, .codes = {(std::uint64_t{1} << 60) + 1}}), HasSubstr("digits"));
    const auto layers = [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_IMAGESOURCEDATA, 5, "Adobe"); };
    EXPECT_THAT(refusal({.more_tags = layers, .codes = {1}}), HasSubstr("layers"));

    EXPECT_EQ(refusal({.bits = 32, .codes = {1 << 24}}), "");
    EXPECT_EQ(refusal({.samples = 2, .more_tags = extra_samples({EXTRASAMPLE_UNASSALPHA}), .codes = {1, 2}}), "");
    EXPECT_EQ(refusal({.samples = 4, .photometric = PHOTOMETRIC_RGB, .codes = {1, 2, 3, 4}}), "");

    const TemporaryFolder folder;
    put_file(folder / "book.tif", tiff_with_pages({{.codes = {1}}, inks}));
    EXPECT_THROW(BookWriter(folder / "book.tif", 2, {.overwrite = true}), FileError);
    EXPECT_THAT(refusal_to_replace(
                    tiff_with_pages({{.samples = 3, .photometric = PHOTOMETRIC_RGB, .codes = {1, 2, 3}}}), ".pgm"),
                HasSubstr("its name asks for"));
}

TEST(Tiff, KeepsEveryChannel) {
    for (const int samples : {2, 3, 5, 40}) {
        for (const bool planar : {false, true}) {
            const TiffSpec spec{.size = {19, 17},
                                .bits = 16,
                                .samples = samples,
                                .planar = planar,
                                .tiled = samples == 5,
                                .more_tags = extra_samples(std::vector<std::uint16_t>(samples - 1)),
                                .codes = scattered_codes(19 * 17 * samples, 16)};
            const LoadedPicture loaded = read_made(spec);
            EXPECT_THAT(loaded.notes, IsEmpty());
            for (const Picture& picture : {loaded.picture, written_and_read(loaded.picture, ".tif", "lzw")}) {
                EXPECT_EQ(describe(picture), fmt::format("16-bit {}-channel", samples));
                EXPECT_EQ(samples_of(picture), std::vector<float>(spec.codes.begin(), spec.codes.end()));
            }
        }
    }
    const TiffSpec alpha_between{
        .samples = 4, .more_tags = extra_samples({0, EXTRASAMPLE_UNASSALPHA, 0}), .codes = {1, 2, 9, 3}};
    EXPECT_THAT(samples_of(read_made(alpha_between).picture), ElementsAre(1, 2, 3, 9));
}

}  // namespace
}  // namespace wavelens
