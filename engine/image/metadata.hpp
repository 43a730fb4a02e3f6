#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace wavelens {

/// A quantity that may differ along the two axes.
struct PerAxis {
    double x = 0;
    double y = 0;

    bool operator==(const PerAxis&) const = default;
};

/// How large a pixel is. Neither field is ever invented.
struct Calibration {
    /// A scan's dots per inch.
    std::optional<PerAxis> dpi;
    /// A micrograph's pixel, in metres.
    std::optional<PerAxis> pixel_size;

    /// From the pixel size, or else from the dpi.
    std::optional<PerAxis> metres_per_pixel() const;
    Calibration transposed() const;
    bool operator==(const Calibration&) const = default;
};

/// A file's sample type that has no SampleType of its own. It is held as F32 and written back as it came.
enum class StoredType { Native, Int8, Int16, Int32, Uint32, Half, Double };

using Blob = std::shared_ptr<const std::vector<std::uint8_t>>;

/// What travels with the pixels from the file that is read to the file that is written.
struct Metadata {
    Calibration calibration;
    Blob icc_profile;
    /// A TIFF structure, as in JPEG's APP1 after "Exif\0\0". Its orientation is already applied and reset.
    Blob exif;
    StoredType stored_type = StoredType::Native;
};

}  // namespace wavelens
