#include "engine/image/picture.hpp"

#include <fmt/core.h>

namespace wavelens {

Size size_of(const Picture& picture) {
    return std::visit([](const auto& held) { return held.size(); }, picture);
}

const Metadata& metadata_of(const Picture& picture) {
    return std::visit([](const auto& held) -> const Metadata& { return held.metadata; }, picture);
}

Metadata& metadata_of(Picture& picture) {
    return std::visit([](auto& held) -> Metadata& { return held.metadata; }, picture);
}

std::string describe(const Picture& picture) {
    if (const auto* image = std::get_if<Image>(&picture)) return image->format().describe();
    const auto& bitmap = std::get<Bitmap>(picture);
    return fmt::format("{}-bit bitmap, {} foreground", bitmap.layout().depth,
                       bitmap.foreground() == Foreground::Dark ? "dark" : "light");
}

}  // namespace wavelens
