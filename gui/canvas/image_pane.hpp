#pragma once

#include <functional>
#include <map>

#include "engine/queries/picture_values.hpp"
#include "engine/render/image_view.hpp"
#include "gui/canvas/image_tiles.hpp"
#include "gui/canvas/pane.hpp"
#include "gui/canvas/raster_layer.hpp"
#include "gui/canvas/split_divider.hpp"

namespace wavelens {

class DocumentModel;
class EngineBridge;

/// A wash of colour over the image.
struct Tint {
    /// Runs on the engine's thread, again for each edit, zoom and pan, so it captures only copies and caches what is
    /// slow. It gives one plane of any size, which is stretched over the image; an empty one shows nothing.
    std::function<Planes(Session&, const Document&, int shown_steps)> map;
    /// Reached, with its alpha, where the map is 1.
    QColor colour;
};

/// Shows a document's picture, in its pixels. Until the engine has answered, and where it cannot, the source is
/// rendered on the host.
class ImagePane : public Pane {
    Q_OBJECT

public:
    ImagePane(DocumentModel& model, EngineBridge& engine, QWidget* parent = nullptr);

    ImageMode mode() const { return mode_; }
    void set_mode(ImageMode mode);
    void set_stretch(bool stretch);
    void set_style(ImageStyle style);
    /// For a tool that edits a step on its input: that step and all later ones are left out, until the tool changes.
    void show_input_of(std::optional<int> step);

    using Pane::set_notice;

    /// Replaces any tint of that name.
    void set_tint(const std::string& name, Tint tint);
    void remove_tint(const std::string& name);
    /// False while the picture's colours stand for values, which a tint would falsify. Tints are then not painted.
    bool takes_tints() const;

    /// Of the picture on show.
    const Calibration& calibration() const { return calibration_; }
    const std::optional<ToneLegend>& legend() const { return legend_; }
    /// For measuring it.
    PictureValues values() const;
    /// In a diffraction pattern, the readout then gives spacings from there.
    void set_beam(std::optional<Point> beam);
    const std::optional<Point>& beam() const { return beam_; }
    /// The number of steps whose result it lines up with.
    int shown_steps() const { return shown_steps_; }

    /// Renders what is on show through any viewport, on the engine's thread. With the first step that a drag is
    /// editing, it may give a preview.
    std::function<ImageTiles(Session&, const Viewport&)> renderer(std::optional<int> first_edited = {}) const;
    /// While a drag is under way and has changed the recipe: the first step that it has touched.
    std::optional<int> first_edited() const { return first_edited_; }
    bool shows_picture() const { return !picture_.empty(); }
    /// Whether the picture on show is only close to the result.
    bool previewing() const { return previewing_; }
    /// In the image's pixels: the line between the original and the result.
    double divider() const;

signals:
    /// Another exact picture is on show, or the same in other colours. A zoom or a pan is not one.
    void picture_changed();

protected:
    void render(const Viewport& viewport) override;
    void paint_content(QPainter& painter) override;
    QString describe(Point point) const override;

private:
    struct TintLayer {
        Tint tint;
        RasterLayer layer;
    };

    void follow_edit();
    void follow_drag(bool dragging);
    void come_to_rest();
    /// A preview of a slow step, before anything else asks for its exact result.
    void show_first_look();
    /// The first preview of the chosen step has transforms to make that later ones reuse.
    void prepare_preview();
    void prepare_when_idle();
    void render_source_on_host();
    void render_tint_layer(const std::string& name, const Viewport& viewport);
    void accept(ImageTiles tiles);
    void set_picture_size(Size size);
    /// The next exact picture will be news.
    void outdate_picture();
    /// Whether values() are those that are painted at that point.
    bool has_values_at(Point point) const;
    /// One for each channel. None until they have come from the device.
    std::vector<float> samples_at(Point point) const;
    void fetch_samples();

    DocumentModel& model_;
    EngineBridge& engine_;
    std::shared_ptr<TileMaker> tile_maker_ = std::make_shared<TileMaker>();
    ImageMode mode_ = ImageMode::Result;
    bool stretch_ = false;
    ImageStyle style_;
    std::optional<int> input_of_;
    bool interrupt_ = false;

    /// A preview gives way to the exact result when the drag ends, or when it rests until this runs out.
    QTimer rest_timer_;
    bool edit_in_motion_ = false;
    bool exact_under_way_ = false;
    bool previewing_ = false;
    QTimer idle_timer_;
    bool preparation_due_ = true;
    Recipe before_drag_;
    std::optional<int> first_edited_;
    ViewBasis basis_;
    int shown_steps_ = 0;

    bool engine_shows_ = false;
    bool host_busy_ = false;
    bool host_due_ = false;

    RasterLayer picture_;
    RasterLayer second_;
    bool transparent_ = false;
    std::shared_ptr<SplitDivider> divider_ = std::make_shared<SplitDivider>();
    Calibration calibration_;
    std::optional<ToneLegend> legend_;
    std::optional<Point> beam_;
    bool outdated_ = true;
    ValueBlock block_;
    bool fetching_ = false;
    std::map<std::string, TintLayer> tints_;
};

}  // namespace wavelens
