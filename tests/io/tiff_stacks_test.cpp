// TIFFs with ImageJ's or OME's description: their values, scale and axes.

#include "tests/io/samples.hpp"
#include "tests/io/tiff_samples.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

TEST(Tiff, SaysThatAnImageJStackWithoutPagesWasPartlyRead) {
    const auto tag = [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, "ImageJ=1.53\nimages=900\n"); };
    EXPECT_THAT(read_made({.more_tags = tag, .codes = {0}}).notes, ElementsAre(HasSubstr("first of ImageJ's 900")));
}

TEST(Tiff, CountsThePicturesOfAStackThatHasOnePage) {
    const auto stack = [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, "ImageJ=1.54\nimages=3\n"); };
    const TemporaryFolder folder;
    put_file(folder / "stack.tif", tiff_with_pages({{.more_tags = stack, .codes = {1}}}));
    EXPECT_EQ(PictureFile(folder / "stack.tif").pages(), 1);
    EXPECT_THAT(refusal_to_replace(file_content(folder / "stack.tif"), ".tif"), HasSubstr("would replace all 3"));
}

/// Two samples under ImageJ's description. `colour` gives each entry of a palette its red, green and blue.
Picture imagej_picture(TiffSpec spec, const std::string& lines, int (*colour)(int entry, int channel) = nullptr) {
    spec.size = {2, 1};
    spec.more_tags = [&](TIFF* tiff) {
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, ("ImageJ=1.54f\n" + lines).c_str());
        if (colour == nullptr) return;
        std::array<std::array<std::uint16_t, 256>, 3> table{};
        for (int i = 0; i < 3 * 256; ++i) table[i / 256][i % 256] = 257 * colour(i % 256, i / 256);
        TIFFSetField(tiff, TIFFTAG_COLORMAP, table[0].data(), table[1].data(), table[2].data());
    };
    return read_made(spec).picture;
}

TEST(Tiff, ImageJsDisplayTablesAreNoDataButAnIndexedPicturesColoursAre) {
    const TiffSpec indexed{.photometric = PHOTOMETRIC_PALETTE, .codes = {1, 3}};
    const auto blue = [](int entry, int channel) { return channel == 2 ? entry : 0; };
    const auto bands = [](int entry, int channel) { return (entry / 16 * 97 + channel * 80) % 256; };
    const auto few_colours = [](int entry, int channel) { return entry < 4 && entry % 3 == channel ? 200 : 0; };
    EXPECT_THAT(samples_of(imagej_picture(indexed, "", blue)), ElementsAre(1, 3));
    EXPECT_THAT(samples_of(imagej_picture(indexed, "", bands)), ElementsAre(1, 3));
    EXPECT_THAT(samples_of(imagej_picture(indexed, "", few_colours)), ElementsAre(0, 200, 0, 200, 0, 0));
    EXPECT_THAT(samples_of(imagej_picture({.photometric = PHOTOMETRIC_MINISWHITE, .codes = {1, 3}}, "")),
                ElementsAre(1, 3));
}

TEST(Tiff, GivesImageJsCalibratedValues) {
    const Picture is_signed = imagej_picture({.bits = 16, .codes = {32268, 33168}}, "cf=0\nc0=-32768.0\nc1=1.0\n");
    EXPECT_THAT(samples_of(is_signed), ElementsAre(-500, 400));
    EXPECT_EQ(metadata_of(written_and_read(is_signed, ".tif")).stored_type, StoredType::Int16);

    const auto values = [](const char* lines) { return samples_of(imagej_picture({.codes = {2, 4}}, lines)); };
    EXPECT_THAT(values("cf=0\nc0=-1.5\nc1=5.0E-1\n"), ElementsAre(-0.5, 0.5));
    EXPECT_THAT(values("cf=0\nc0=-1.5\nc1=0.5\nzeroclip=true\n"), ElementsAre(0, 0.5));
    EXPECT_THAT(values("cf=1\nc0=1\nc1=2\nc2=3\n"), ElementsAre(17, 57));
    EXPECT_THAT(values("cf=5\nc0=3\nc1=2\n"), ElementsAre(12, 48));
    EXPECT_THAT(values("cf=20\n"), ElementsAre(2, 4));
}

TEST(Tiff, ImageJsMicrometresMayBeCountedByTheCentimetre) {
    EXPECT_EQ(calibration_with("ImageJ=1.54f\nunit=um\n", 20000, 20000, RESUNIT_CENTIMETER).pixel_size,
              (PerAxis{5e-7, 5e-7}));
}

TEST(Tiff, AStackBehindOnePageIsNotReplacedByThatPage) {
    const TemporaryFolder folder;
    const auto replace = [&](const char* description, std::uint32_t planes) {
        const auto tags = [=](TIFF* tiff) {
            TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description);
            static std::string name = "UIC2";
            const TIFFFieldInfo field{33629, TIFF_VARIABLE2, TIFF_VARIABLE2, TIFF_LONG, FIELD_CUSTOM, 1,
                                      1,     name.data()};
            TIFFMergeFieldInfo(tiff, &field, 1);
            TIFFSetField(tiff, field.field_tag, planes, std::vector<std::uint32_t>(planes).data());
        };
        put_file(folder / "stack.tif", tiff_with_pages({{.more_tags = tags, .codes = {1}}}));
        write_picture(folder / "stack.tif", Image({1, 1}, {}), {.overwrite = true});
    };
    EXPECT_THROW(replace(R"({"shape": [3, 1, 1], "truncated": true})", 1), FileError);
    EXPECT_THROW(replace("", 3), FileError);
    EXPECT_NO_THROW(replace(R"({"shape": [1, 1]})", 1));
}

TEST(Tiff, AHyperstackIsNotReplacedByPlainPages) {
    const TemporaryFolder folder;
    const auto replace = [&](const char* description) {
        const auto tags = [=](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description); };
        put_file(folder / "stack.tif", tiff_with_pages({{.more_tags = tags, .codes = {1}}, {.codes = {2}}}));
        const BookWriter book(folder / "stack.tif", 2, {.overwrite = true});
    };
    EXPECT_THROW(replace("ImageJ=1.54\nimages=2\nchannels=2\n"), FileError);
    EXPECT_THROW(replace(R"(<OME><Pixels SizeC="2"/></OME>)"), FileError);
    EXPECT_NO_THROW(replace("ImageJ=1.54\nimages=2\nslices=2\n"));
}

/// A file of `count` pages that hold their numbers, with this description on the first.
PictureFile described_stack(const TemporaryFolder& folder, const std::string& description, int count) {
    std::vector<TiffSpec> pages;
    for (int page = 1; page <= count; ++page) pages.push_back({.codes = {std::uint64_t(page)}});
    pages[0].more_tags = [&](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description.c_str()); };
    put_file(folder / "stack.tif", tiff_with_pages(pages));
    return PictureFile(folder / "stack.tif");
}

TEST(Tiff, GivesImageJsAxes) {
    const TemporaryFolder folder;
    const auto axes = [&](const std::string& lines, int count) {
        return described_stack(folder, "ImageJ=1.54f\n" + lines, count).axes();
    };
    EXPECT_EQ(axes("channels=2\nslices=3\nframes=2\nunit=um\nspacing=2.5\nfinterval=30\ntunit=ms\n", 12),
              (Axes{{{AxisKind::Time, 2, 0.03}, {AxisKind::Z, 3, 2.5e-6}, {AxisKind::Channel, 2}}}));
    EXPECT_EQ(axes("channels=2\nslices=3\norder=zct\nspacing=2\n", 6),
              (Axes{{{AxisKind::Channel, 2}, {AxisKind::Z, 3}}}));
    EXPECT_EQ(axes("channels=2\nslices=3\n", 5), Axes());
}

TEST(Tiff, ReadsAnImageJStackBehindOneDirectory) {
    const auto tag = [](TIFF* tiff) {
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, "ImageJ=1.54f\nimages=3\nframes=3\n");
    };
    const TemporaryFolder folder;
    std::string content = tiff_with_pages({{.size = {2, 1}, .mode = "wl", .more_tags = tag, .codes = {1, 2}}});
    // StripOffsets, one long, now points behind the directory.
    const std::size_t entry = content.find(std::string("\x11\x01\x04\0\x01", 5));
    content.replace(entry + 8, 4, little_endian(4, {content.size()}));
    put_file(folder / "stack.tif", content + "\1\2\3\4\5\6");
    const PictureFile stack(folder / "stack.tif");
    ASSERT_EQ(stack.pages(), 3);
    EXPECT_EQ(stack.axes(), (Axes{{{AxisKind::Time, 3}}}));
    EXPECT_THAT(samples_of(stack.read(1).picture), ElementsAre(1, 2));
    EXPECT_THAT(samples_of(stack.read(3).picture), ElementsAre(5, 6));
    EXPECT_THAT(decoded(content + "\1\2\3\4\5").notes, ElementsAre(HasSubstr("first of ImageJ's 3")));
}

TEST(Tiff, GivesOmesAxesInTheOrderOfThePages) {
    const TemporaryFolder folder;
    const auto axes = [&](const std::string& entries) {
        return described_stack(folder,
                               R"(<?xml version="1.0"?><!-- PhysicalSizeZ="9" --><o:OME xmlns:o="x" UUID="a"><o:Image>
            <o:Pixels DimensionOrder="XYZCT" SizeZ="2" SizeC="2" SizeT="1" PhysicalSizeZ="0.5" PhysicalSizeZUnit="&#181;m">
            <o:Channel Name="A &amp; B" Color="-16776961"/><o:Channel/>)" +
                                   entries + "</o:Pixels></o:Image></o:OME>",
                               4)
            .axes();
    };
    const Axis z{AxisKind::Z, 2, 0.5e-6};
    const Axis channel{AxisKind::Channel, 2};
    const std::vector<ChannelLabel> labels = {{"A & B", 0xFF0000}, {}};
    EXPECT_EQ(axes("<o:TiffData/>"), (Axes{{channel, z}, labels}));
    EXPECT_EQ(axes(R"(<o:TiffData IFD="0"/><o:TiffData IFD="1" FirstC="1"/><o:TiffData IFD="2" FirstZ="1"/>)"),
              (Axes{{z, channel}, labels}));
    EXPECT_EQ(axes(R"(<o:TiffData IFD="3"/>)"), Axes());
    EXPECT_EQ(axes("<o:TiffData><o:UUID>b</o:UUID></o:TiffData>"), Axes());
}

TEST(Tiff, EachOmeSeriesHasItsOwnPixelSize) {
    const TemporaryFolder folder;
    const std::string xml =
        R"(<OME><Image><Pixels SizeZ="2" PhysicalSizeX="2"><TiffData IFD="1" PlaneCount="2"/></Pixels></Image>
        <Image><Pixels PhysicalSizeX="0.1"><TiffData IFD="0"/></Pixels></Image></OME>)";
    const PictureFile file = described_stack(folder, xml, 4);
    const auto size = [&](int page) { return metadata_of(file.read(page).picture).calibration.pixel_size; };
    EXPECT_EQ(size(1), (PerAxis{1e-7, 1e-7}));
    EXPECT_EQ(size(3), (PerAxis{2e-6, 2e-6}));
    EXPECT_EQ(size(4), std::nullopt);
    EXPECT_EQ(file.axes(), Axes());
    EXPECT_THAT(described_stack(folder, xml.substr(0, 70), 1).read(1).notes,
                ElementsAre(HasSubstr("OME description is damaged")));
}

TEST(Tiff, WritesAxesBackInAnyOrder) {
    Axes axes{{{AxisKind::Time, 2, 0.25}, {AxisKind::Z, 3, 2.5e-6}, {AxisKind::Channel, 2}},
              {{"DAPI", 0x0000FF}, {"α-tubulin", 0x20FF00}}};
    const TemporaryFolder folder;
    const std::filesystem::path path = folder / "stack.tif";
    Image page({3, 2}, {});
    do {
        auto& pixel_size = page.metadata.calibration.pixel_size;
        pixel_size = pixel_size ? std::nullopt : std::optional(PerAxis{2e-9, 2e-9});
        BookWriter book(path, 12, {.overwrite = true, .axes = axes});
        for (int number = 1; number <= 12; ++number) {
            page.set_sample(2, 1, 0, float(number));
            book.append(page);
        }
        book.commit();
        const PictureFile file(path);
        EXPECT_EQ(file.axes(), axes);
        for (const int number : {1, 2, 12}) {
            EXPECT_THAT(samples_of(file.read(number).picture), ElementsAre(0, 0, 0, 0, 0, number));
            EXPECT_EQ(metadata_of(file.read(number).picture).calibration, page.metadata.calibration);
        }
    } while (std::ranges::next_permutation(axes.order, {}, &Axis::kind).found);
    EXPECT_THROW(BookWriter(path, 12, {.overwrite = true}), FileError);

    BookWriter uneven(path, 12, {.overwrite = true, .axes = axes});
    EXPECT_THAT(uneven.append(page), IsEmpty());
    EXPECT_THAT(uneven.append(Image({1, 1}, {})), ElementsAre(HasSubstr("differs from the first")));
}

}  // namespace
}  // namespace wavelens
