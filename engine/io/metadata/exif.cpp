#include "engine/io/metadata/exif.hpp"

#include <algorithm>
#include <cmath>

#include "engine/io/metadata/resolution.hpp"
#include "engine/io/pixels/orientation.hpp"

namespace wavelens {
namespace {

bool is_tiff_structure(Bytes bytes) {
    return bytes.size() >= 8 && (as_text(bytes).starts_with("II*") || as_text(bytes).starts_with("MM"));
}

/// The main directory's few values that concern us, read and changed in place so that maker notes stay valid.
class ExifValues {
public:
    explicit ExifValues(std::vector<std::uint8_t>& exif) : exif_(exif), fields_{exif} {
        if (!is_tiff_structure(exif)) return;
        if (exif[0] == 'M') fields_.order = std::endian::big;
        const std::uint64_t directory = fields_.u32(4);
        if (directory + 2 > exif.size()) return;
        const std::uint64_t end =
            std::min<std::uint64_t>(directory + 2 + kEntryBytes * fields_.u16(directory), exif.size());
        for (std::uint64_t entry = directory + 2; entry + kEntryBytes <= end; entry += kEntryBytes) locate(entry);
    }

    int orientation() const { return orientation_ != 0 ? fields_.u16(orientation_) : 1; }
    void reset_orientation() { store(orientation_, 2, 1); }

    std::optional<PerAxis> dpi() const {
        return Resolution{{rational(x_), rational(y_)}, unit_ != 0 ? fields_.u16(unit_) : int{Resolution::Inch}}.dpi();
    }
    void set_dpi(const std::optional<PerAxis>& dpi) {
        store(unit_, 2, dpi ? Resolution::Inch : Resolution::None);
        set_rational(x_, dpi ? dpi->x : 0);
        set_rational(y_, dpi ? dpi->y : 0);
    }

private:
    static constexpr std::uint64_t kEntryBytes = 12;

    void locate(std::uint64_t entry) {
        enum { Short = 3, Rational = 5, Orientation = 274, XResolution = 282, YResolution = 283, Unit = 296 };
        const int tag = fields_.u16(entry);
        const int type = fields_.u16(entry + 2);
        const std::uint64_t pointed_at = fields_.u32(entry + 8);
        if (type == Short && tag == Orientation) orientation_ = entry + 8;
        if (type == Short && tag == Unit) unit_ = entry + 8;
        if (type != Rational || pointed_at + 8 > exif_.size()) return;
        if (tag == XResolution) x_ = pointed_at;
        if (tag == YResolution) y_ = pointed_at;
    }

    double rational(std::size_t offset) const {
        if (offset == 0 || fields_.u32(offset + 4) == 0) return 0;
        return static_cast<double>(fields_.u32(offset)) / fields_.u32(offset + 4);
    }
    void set_rational(std::size_t offset, double value) {
        if (offset == 0) return;
        const int denominator = value == std::round(value) || value > 4e5 ? 1 : 10000;
        store(offset, 4, std::llround(std::min(value * denominator, 4e9)));
        store(offset + 4, 4, denominator);
    }
    void store(std::size_t offset, int size, std::uint64_t value) {
        if (offset != 0) store_unsigned(&exif_[offset], size, fields_.order, value);
    }

    std::vector<std::uint8_t>& exif_;
    Fields fields_;
    // Offsets of the values; 0 where there is none.
    std::size_t orientation_ = 0;
    std::size_t x_ = 0;
    std::size_t y_ = 0;
    std::size_t unit_ = 0;
};

}  // namespace

Picture with_exif(Picture picture, Bytes exif) {
    if (as_text(exif).starts_with(kExifPrefix)) exif = exif.subspan(kExifPrefix.size());
    if (!is_tiff_structure(exif)) return picture;
    std::vector<std::uint8_t> kept(exif.begin(), exif.end());
    ExifValues values(kept);
    Metadata& metadata = metadata_of(picture);
    if (!metadata.calibration.dpi) metadata.calibration.dpi = values.dpi();
    const int orientation = values.orientation();
    values.reset_orientation();
    metadata.exif = make_blob(kept);
    return upright(picture, orientation);
}

std::optional<PerAxis> exif_dpi(std::vector<std::uint8_t> exif) { return ExifValues(exif).dpi(); }

std::vector<std::uint8_t> exif_to_write(const Metadata& metadata) {
    if (!metadata.exif) return {};
    std::vector<std::uint8_t> exif = *metadata.exif;
    ExifValues values(exif);
    if (values.dpi() != metadata.calibration.dpi) values.set_dpi(metadata.calibration.dpi);
    return exif;
}

}  // namespace wavelens
