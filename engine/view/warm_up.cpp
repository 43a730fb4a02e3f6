#include "engine/view/warm_up.hpp"

#include <algorithm>

#include "engine/ops/fourier/extension.hpp"
#include "engine/view/image_view.hpp"
#include "engine/view/spectrum_view.hpp"

namespace wavelens {
namespace {

constexpr Size kRehearsalSize{512, 512};
constexpr Size kRehearsalPane{32, 32};
/// The pool would not keep much more.
constexpr std::size_t kMostReservedBytes = 512 << 20;

void rehearse(Session& session, const Source& source, std::initializer_list<const char*> steps) {
    Document document{source};
    for (const char* step : steps) document.recipe.append(parse_step(step));
    ImageRequest request{.viewport = Viewport::covering(kRehearsalSize, kRehearsalPane),
                         .preview = PreviewRequest{.basis = {kRehearsalSize}}};
    render_image(session, document, request);
    render_spectrum(session, document,
                    {.span = spectrum_span(document.recipe, {}),
                     .viewport = Viewport::covering({1, 1}, kRehearsalPane).mapped({1, 1}, {-0.5, -0.5})});
    request.preview.reset();
    if (!document.recipe.empty()) render_image(session, document, request);
}

}  // namespace

void touch_pages(Device& device, const Buffer& buffer) {
    constexpr int kPageWords = 1024;
    constexpr std::int64_t kPagesAtOnce = 4096;
    const auto pages = divide_up<std::int64_t>(static_cast<std::int64_t>(buffer.bytes() / 4), kPageWords);
    for (std::int64_t page = 0; page < pages; page += kPagesAtOnce) {
        const auto count = static_cast<int>(std::min(kPagesAtOnce, pages - page));
        device.launch({"view/touch.cl", "touch_pages"}, device.cover({count, 1}), 4 * std::size_t(count),
                      {buffer, page * kPageWords, kPageWords, count});
    }
}

void reserve_for_filter(Device& device, const Stage& input) {
    const auto* image = std::get_if<DeviceImage>(&input.frame);
    if (device.info().kind != DeviceKind::Cpu || image == nullptr || is_paged(input.frame) ||
        image->planes.bytes() > kMostReservedBytes)
        return;
    // The columns on their way back, which have the width of the picture's extension, and the result.
    const Size rows{extended_size(image->size()).width, round_up(image->size().height, 2 * device.lanes())};
    const Buffer columns = allocate_spectrum(device, rows, image->planes.count).buffer;
    for (const Buffer& buffer : {columns, device.allocate(image->planes.bytes())}) touch_pages(device, buffer);
}

void warm_up_views(Session& session) {
    // clFFT, and the GPU's transforms, compile for each size, which cannot be known yet.
    if (session.fft().backend() != FftBackend::Fused || session.device().gpu_shape()) return;
    static const Source colour(Image(kRehearsalSize, {.channels = 3}));
    static const Source grey(Image(kRehearsalSize, {}));
    rehearse(session, colour, {});
    rehearse(session, grey, {});
    rehearse(session, colour, {"notch:fx=0.01,fy=0.01"});
    rehearse(session, colour, {"mask", "ring:frequency=0.01", "wedge:angle=0", "lowpass"});
    rehearse(session, colour, {"notch:fx=0.01,fy=0.01", "threshold"});
    for (const Source& source : {colour, grey}) session.forget(source);
}

}  // namespace wavelens
