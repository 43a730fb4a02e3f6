#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include <gif_lib.h>

#include "engine/io/codecs/codec.hpp"
#include "engine/io/pixels/palette.hpp"

namespace wavelens {
namespace {

struct GifFrame {
    Rect place;
    Image indices;
    Palette palette;
    int disposal = DISPOSAL_UNSPECIFIED;
};

/// Steps through the frames, holding one at a time.
class GifReader {
public:
    explicit GifReader(Bytes content) : unread_(content) {
        int error = 0;
        gif_.reset(DGifOpen(this, supply, &error));
        if (!gif_) fail(error);
    }

    Size screen() const { return {gif_->SWidth, gif_->SHeight}; }

    /// False after the last frame. Follow it by read_frame() or skip_frame().
    bool find_frame() {
        control_ = {.TransparentColor = NO_TRANSPARENT_COLOR};
        for (GifRecordType record{};; read_extension()) {
            require(DGifGetRecordType(gif_.get(), &record));
            if (record == TERMINATE_RECORD_TYPE) return false;
            if (record == IMAGE_DESC_RECORD_TYPE) break;
        }
        require(DGifGetImageHeader(gif_.get()));
        return true;
    }

    void skip_frame() {
        int code_size = 0;
        GifByteType* block = nullptr;
        require(DGifGetCode(gif_.get(), &code_size, &block));
        while (block != nullptr) require(DGifGetCodeNext(gif_.get(), &block));
    }

    GifFrame read_frame() {
        const GifImageDesc& header = gif_->Image;
        Image indices(checked_size(header.Width, header.Height), {});
        const auto read_rows = [&](int first, int step) {
            for (int y = first; y < header.Height; y += step)
                require(DGifGetLine(gif_.get(), indices.row<GifPixelType>(y), header.Width));
        };
        if (header.Interlace) {
            for (const auto& [first, step] : {std::pair(0, 8), {4, 8}, {2, 4}, {1, 2}}) read_rows(first, step);
        } else {
            read_rows(0, 1);
        }
        return {{header.Left, header.Top, header.Width, header.Height}, indices, palette(), control_.DisposalMode};
    }

private:
    static int supply(GifFileType* gif, GifByteType* target, int wanted) {
        auto& reader = *static_cast<GifReader*>(gif->UserData);
        reader.cut_off_ = std::size_t(wanted) > reader.unread_.size();
        if (reader.cut_off_) return 0;
        std::memcpy(target, reader.unread_.data(), wanted);
        reader.unread_ = reader.unread_.subspan(wanted);
        return wanted;
    }

    [[noreturn]] void fail(int error) const {
        if (cut_off_) throw_cut_off();
        const char* cause = GifErrorString(error);
        throw_damaged(cause != nullptr ? cause : "giflib gave no reason");
    }

    void require(int status) const {
        if (status == GIF_ERROR) fail(gif_->Error);
    }

    void read_extension() {
        int code = 0;
        GifByteType* block = nullptr;
        require(DGifGetExtension(gif_.get(), &code, &block));
        if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr) DGifExtensionToGCB(block[0], block + 1, &control_);
        while (block != nullptr) require(DGifGetExtensionNext(gif_.get(), &block));
    }

    Palette palette() const {
        const ColorMapObject* map = gif_->Image.ColorMap != nullptr ? gif_->Image.ColorMap : gif_->SColorMap;
        if (map == nullptr) throw_damaged("it has no palette");
        Palette colours;
        for (const GifColorType& colour : std::span(map->Colors, map->ColorCount)) {
            colours.push_back(PaletteColour::from_bytes(colour.Red, colour.Green, colour.Blue));
        }
        if (const int clear = control_.TransparentColor; clear != NO_TRANSPARENT_COLOR) {
            colours.resize(std::max<std::size_t>(colours.size(), clear + 1));
            colours[clear].alpha = 0;
        }
        return colours;
    }

    struct Closer {
        void operator()(GifFileType* gif) const { DGifCloseFile(gif, nullptr); }
    };

    Bytes unread_;
    bool cut_off_ = false;
    GraphicsControlBlock control_{};
    std::unique_ptr<GifFileType, Closer> gif_;
};

/// Calls `change(canvas pixel, frame's colour)` wherever the frame covers the RGBA canvas.
template <typename Change>
void under_frame(Image& canvas, const GifFrame& frame, Change change) {
    for (int y = 0; y < std::min(frame.place.height, canvas.size().height - frame.place.y); ++y) {
        for (int x = 0; x < std::min(frame.place.width, canvas.size().width - frame.place.x); ++x) {
            const PaletteColour& colour = colour_at(frame.palette, frame.indices.row<std::uint8_t>(y)[x]);
            change(canvas.row<std::uint8_t>(frame.place.y + y) + 4 * (frame.place.x + x), colour);
        }
    }
}

/// What the animation shows at the given frame.
Picture play_gif(GifReader& reader, int page, Notes& notes) {
    reader.find_frame();
    GifFrame frame = reader.read_frame();
    const Size size = checked_size(std::max(reader.screen().width, frame.place.x + frame.place.width),
                                   std::max(reader.screen().height, frame.place.y + frame.place.height));
    if (page == 1 && frame.place.size() == size) return expand_palette(frame.indices, frame.palette, notes);

    Image canvas(size, {.channels = 3, .alpha = true});
    for (int number = 1;; ++number) {
        if (number == page || frame.disposal != DISPOSE_PREVIOUS) {
            const bool erase = number < page && frame.disposal == DISPOSE_BACKGROUND;
            under_frame(canvas, frame, [erase](std::uint8_t* pixel, const PaletteColour& colour) {
                if (!erase && colour.alpha == 0) return;
                for (const int value : {colour.red, colour.green, colour.blue, colour.alpha})
                    *pixel++ = erase ? 0 : value >> 8;
            });
        }
        if (number == page) return canvas;
        reader.find_frame();
        frame = reader.read_frame();
    }
}

int count_gif_frames(Bytes content) {
    int count = 0;
    for (GifReader counter(content); counter.find_frame(); counter.skip_frame()) ++count;
    return count;
}

LoadedPicture decode_gif(Bytes content, int page) {
    LoadedPicture loaded{.page_count = count_gif_frames(content)};
    check_page(page, loaded.page_count);
    GifReader reader(content);
    loaded.picture = play_gif(reader, page, loaded.notes);
    return loaded;
}

}  // namespace

Codec gif_codec() {
    return {.name = "GIF",
            .suffixes = {".gif"},
            .recognise = [](Bytes content) { return as_text(content).starts_with("GIF8"); },
            .decode = decode_gif,
            .count_pages = count_gif_frames};
}

}  // namespace wavelens
