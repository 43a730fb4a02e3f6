#include "engine/algorithms/spectra/stage_spectrum.hpp"

#include "engine/algorithms/spectra/extension.hpp"
#include "engine/algorithms/statistics.hpp"
#include "engine/compute/bands.hpp"

namespace wavelens {

FinitePlanes finite_planes(StageContext& context, const DeviceImage& image) {
    require_picture(image);
    if (image.format.type != SampleType::F32) return {image.planes};
    return context.cached("finite planes", [&] {
        FinitePlanes finite{image.planes};
        std::vector<float> means;
        for (const PlaneStatistics& plane : plane_statistics(context.device, image.planes)) {
            finite.replaced += plane.non_finite;
            means.push_back(static_cast<float>(plane.mean));
        }
        if (finite.replaced == 0) return finite;
        Device& device = context.device;
        finite.planes = map_pixels(device, image.planes, image.planes.count, [&device, means](const Planes& part) {
            Planes mended = device.allocate_planes(part.size, part.count);
            device.launch({"fourier/non_finite.cl", "replace_non_finite"}, device.cover(part.size, part.count),
                          2 * part.bytes(), {mended, part, device.upload(means), part.size.width, part.size.height});
            return mended;
        });
        return finite;
    });
}

Spectrum spectrum_of(StageContext& context, const DeviceImage& image, Edge edge) {
    if (edge == Edge::Wrap)
        return context.cached("spectrum", [&] { return context.fft.forward(finite_planes(context, image).planes); });
    return context.cached("periodic spectrum", [&] {
        return periodic_spectrum(context.device, context.fft, finite_planes(context, image).planes);
    });
}

void visit_spectrum(StageContext& context, const DeviceImage& image, Edge edge,
                    const std::function<void(const Spectrum&)>& visit) {
    if (!image.planes.banded) return visit(spectrum_of(context, image, edge));
    const Planes planes = finite_planes(context, image).planes;
    std::optional<SmoothPart> smooth;
    if (edge == Edge::Auto) smooth.emplace(context.device, context.fft, planes);
    banded_spectrum(context.device, context.fft, planes, false).visit_strips([&](const Spectrum& strip) {
        if (smooth) smooth->subtract_from(strip);
        visit(strip);
    });
}

BandedSpectrum banded_spectrum(Device& device, Fft& fft, const Planes& planes, bool extended) {
    BandedSpectrum spectrum(device, fft, extended ? extended_size(planes.size) : planes.size, planes.count);
    if (extended) {
        visit_extended_bands(device, planes, [&](const Planes& band) { spectrum.add_rows(band); });
    } else {
        for (const Band& band : bands_of(device, planes)) spectrum.add_rows(band.read(planes));
    }
    return spectrum;
}

}  // namespace wavelens
