#include "gui/canvas/image_pane.hpp"

#include <QPainter>
#include <algorithm>

#include "engine/render/colouring.hpp"
#include "engine/render/reserve.hpp"
#include "gui/canvas/readout.hpp"
#include "gui/model/document_model.hpp"
#include "gui/model/engine_bridge.hpp"
#include "gui/model/qt_text.hpp"

namespace wavelens {

namespace {

constexpr int kChequerSide = 8;
constexpr int kRestMs = 200;
constexpr int kIdleMs = 100;
constexpr std::size_t kLeastPixelsToPrepare = 4 << 20;

QBrush chequers() {
    QImage squares(2 * kChequerSide, 2 * kChequerSide, QImage::Format_RGB32);
    squares.fill(QColor(200, 200, 200));
    QPainter painter(&squares);
    for (const int corner : {0, kChequerSide})
        painter.fillRect(corner, corner, kChequerSide, kChequerSide, QColor(150, 150, 150));
    painter.end();
    return {squares};
}

}  // namespace

ImagePane::ImagePane(DocumentModel& model, EngineBridge& engine, QWidget* parent)
    : Pane(parent), model_(model), engine_(engine) {
    setAccessibleName(tr("Image"));
    add_overlay(divider_);
    calibration_ = model.calibration();
    set_picture_size(size_of(model.source().picture()));
    basis_.size = size_of(model.source().picture());
    connect(&model, &DocumentModel::changed, this, &ImagePane::follow_edit);
    connect(&model, &DocumentModel::dragging_changed, this, &ImagePane::follow_drag);
    connect(this, &Pane::tool_changed, this, [this] { show_input_of(std::nullopt); });
    connect(this, &Pane::readout_changed, this, &ImagePane::fetch_samples);
    idle_timer_.setSingleShot(true);
    idle_timer_.setInterval(kIdleMs);
    connect(&idle_timer_, &QTimer::timeout, this, &ImagePane::prepare_when_idle);
    rest_timer_.setSingleShot(true);
    rest_timer_.setInterval(kRestMs);
    connect(&rest_timer_, &QTimer::timeout, this, [this] {
        exact_under_way_ = true;
        come_to_rest();
    });
    connect(&model, &DocumentModel::selection_changed, this, [this] {
        if (mode_ == ImageMode::Changes || mode_ == ImageMode::Removed) request_render();
        preparation_due_ = true;
        idle_timer_.start();
    });
}

void ImagePane::follow_edit() {
    // What follows a preview is slow, and worth nothing once the mouse moves on.
    interrupt_ |= !model_.dragging() || std::exchange(exact_under_way_, false);
    edit_in_motion_ = model_.dragging();
    preparation_due_ = true;
    if (edit_in_motion_) {
        const std::vector<Step>& steps = model_.recipe().steps();
        const auto same = static_cast<int>(std::ranges::mismatch(steps, before_drag_.steps()).in1 - steps.begin());
        first_edited_ = std::min(first_edited_.value_or(same), same);
    }
    rest_timer_.stop();
    outdate_picture();
    if (!edit_in_motion_) show_first_look();
}

void ImagePane::show_first_look() {
    engine_.cancel(this, "first look");
    const std::vector<Step>& steps = model_.recipe().steps();
    const auto slow = std::ranges::find_if(steps, [](const Step& step) { return step.enabled && plan_of(step).slow; });
    if (slow == steps.end() || input_of_ || !isVisible() || basis_.size.area() < kLeastPixelsToPrepare) return;
    const auto index = static_cast<int>(slow - steps.begin());
    // They may be of other steps.
    basis_.reports.clear();
    const auto work = [render = renderer(index), visible = viewport(), document = model_.document(),
                       index](Session& session) {
        return session.holds(document, index + 1) ? ImageTiles() : render(session, visible);
    };
    // Whatever fails here fails again in the exact view, and is reported then.
    engine_.submit(this, "first look", Succession::Wait, work, [this](Outcome<ImageTiles> outcome) {
        auto* tiles = std::get_if<ImageTiles>(&outcome);
        if (tiles != nullptr && tiles->view.preview && tiles->view.size == basis_.size) accept(std::move(*tiles));
    });
}

void ImagePane::follow_drag(bool dragging) {
    first_edited_.reset();
    if (!dragging) return come_to_rest();
    before_drag_ = model_.recipe();
    // A hand takes a moment to start moving.
    QTimer::singleShot(0, this, [this] {
        if (model_.dragging() && !first_edited_) prepare_preview();
    });
}

void ImagePane::prepare_preview() {
    const int step = model_.selected_step();
    if (step < 0 || viewport().size.area() == 0) return;
    const bool is_filter = model_.recipe()[step].operation().is_filter();
    const auto work = [render = renderer(step), visible = viewport(), document = model_.document(), step,
                       reserves = is_filter && !model_.dragging()](Session& session) {
        render(session, visible);
        if (!reserves) return true;
        const Device::StepLabel label(session.device(), "image view");
        reserve_for_filter(session.device(),
                           session.evaluate(document, filter_run_around(document.recipe, step).first));
        return true;
    };
    // Whatever fails here fails again when it is needed, and is reported then.
    engine_.submit(this, "prepare", Succession::Wait, work, [](const Outcome<bool>& /*unseen*/) {});
}

void ImagePane::prepare_when_idle() {
    const int step = model_.selected_step();
    if (model_.dragging() || !settled() || step < 0 || basis_.size.area() < kLeastPixelsToPrepare) return;
    if (!model_.recipe()[step].operation().is_filter() || !std::exchange(preparation_due_, false)) return;
    prepare_preview();
}

void ImagePane::come_to_rest() {
    rest_timer_.stop();
    if (std::exchange(edit_in_motion_, false)) request_render();
}

void ImagePane::set_mode(ImageMode mode) {
    if (std::exchange(mode_, mode) != mode) outdate_picture();
}

void ImagePane::set_stretch(bool stretch) {
    if (std::exchange(stretch_, stretch) != stretch) outdate_picture();
}

void ImagePane::set_style(ImageStyle style) {
    if (style == style_) return;
    style_ = std::move(style);
    outdate_picture();
}

void ImagePane::set_beam(std::optional<Point> beam) {
    beam_ = beam;
    update();
    emit readout_changed();
}

void ImagePane::outdate_picture() {
    outdated_ = true;
    block_ = {};
    engine_.cancel(this, "values");
    request_render();
}

PictureValues ImagePane::values() const {
    return {model_.document(), std::min(shown_steps_, model_.recipe().size()),
            legend_ ? legend_->channel : std::nullopt};
}

bool ImagePane::has_values_at(Point point) const {
    return legend_ && !outdated_ && mode_ != ImageMode::Changes && (!divider_->shown || point.x >= divider());
}

std::vector<float> ImagePane::samples_at(Point point) const {
    const auto x = static_cast<int>(point.x), y = static_cast<int>(point.y);
    const auto* source = std::get_if<Image>(&model_.source().picture());
    if (shown_steps_ > 0 || source == nullptr) return block_.at(x, y);
    std::vector<float> samples;
    if (x >= source->size().width || y >= source->size().height) return samples;
    for (int channel = 0; channel < source->format().channels; ++channel)
        samples.push_back(source->sample(x, y, channel));
    return samples;
}

void ImagePane::fetch_samples() {
    if (fetching_ || !mouse() || model_.dragging() || shown_steps_ == 0) return;
    const Point at = mouse()->at;
    const bool inside = at.x >= 0 && at.y >= 0 && at.x < content().width() && at.y < content().height();
    if (!inside || !has_values_at(at) || !samples_at(at).empty()) return;
    fetching_ = true;
    const auto work = [values = values(), at](Session& session) {
        return values.block_at(session, int(at.x), int(at.y));
    };
    // A failure is the picture's too, whose notice tells of it.
    engine_.submit(this, "values", Succession::Wait, work, [this, asked = changes()](Outcome<ValueBlock> outcome) {
        fetching_ = false;
        auto* block = std::get_if<ValueBlock>(&outcome);
        if (block != nullptr && asked == changes()) block_ = std::move(*block);
        if (asked != changes() || (block != nullptr && !block_.area.empty())) emit readout_changed();
    });
}

void ImagePane::show_input_of(std::optional<int> step) {
    if (std::exchange(input_of_, step) != step) outdate_picture();
}

void ImagePane::set_tint(const std::string& name, Tint tint) {
    tints_[name].tint = std::move(tint);
    request_render();
}

void ImagePane::remove_tint(const std::string& name) {
    tints_.erase(name);
    update();
}

bool ImagePane::takes_tints() const { return mode_ != ImageMode::Changes && !(legend_ && legend_->in_false_colour()); }

double ImagePane::divider() const { return divider_->column(*this); }

void ImagePane::set_picture_size(Size size) { set_content(QRectF(0, 0, size.width, size.height), 1); }

std::function<ImageTiles(Session&, const Viewport&)> ImagePane::renderer(std::optional<int> first_edited) const {
    ImageRequest wanted{.mode = mode_, .stretch = stretch_, .style = style_};
    if (first_edited && !input_of_) wanted.preview = {*first_edited, basis_};
    if (model_.selected_step() >= 0) wanted.step = model_.selected_step();
    Document shown = model_.document();
    while (input_of_ && shown.recipe.size() > *input_of_) shown.recipe.erase(shown.recipe.size() - 1);
    return [document = std::move(shown), wanted, maker = tile_maker_](Session& session, const Viewport& viewport) {
        ImageRequest request = wanted;
        request.viewport = viewport;
        return maker->on_device(session, document, request);
    };
}

void ImagePane::render(const Viewport& viewport) {
    if (!engine_shows_) render_source_on_host();
    // Only a drag is served by what is being prepared.
    if (!edit_in_motion_) engine_.cancel(this, "prepare");
    const auto work = [render = renderer(edit_in_motion_ ? first_edited_ : std::nullopt), viewport](Session& session) {
        return render(session, viewport);
    };
    const auto done = [this, ticket = begin_render()](Outcome<ImageTiles> outcome) {
        const bool newest = end_render(ticket, std::holds_alternative<ImageTiles>(outcome));
        const auto* failure = std::get_if<Failure>(&outcome);
        if (failure == nullptr) {
            engine_shows_ = true;
            idle_timer_.start();
            if (newest && edit_in_motion_ && std::get<ImageTiles>(outcome).view.preview) rest_timer_.start();
            return accept(std::get<ImageTiles>(std::move(outcome)));
        }
        if (!newest) return;
        if (failure->cancelled) return set_notice(tr("Cancelled: the picture is not up to date."));
        if (std::exchange(engine_shows_, false)) render_source_on_host();
        // The window itself says what to do about a missing device.
        set_notice(engine_.status().device ? as_sentence(failure->message) : QString());
    };
    engine_.submit(this, "image", std::exchange(interrupt_, false) ? Succession::Interrupt : Succession::Wait, work,
                   done);
    for (const auto& [name, layer] : tints_) render_tint_layer(name, viewport);
}

void ImagePane::render_source_on_host() {
    host_due_ = host_busy_;
    if (std::exchange(host_busy_, true)) return;
    const auto work = [source = model_.source(), viewport = viewport(), stretch = stretch_, maker = tile_maker_] {
        return maker->on_host(source.picture(), viewport, stretch);
    };
    run_in_background(this, work, [this](Outcome<ImageTiles> outcome) {
        host_busy_ = false;
        if (engine_shows_) return;
        const QString standing_notice = notice();
        if (auto* tiles = std::get_if<ImageTiles>(&outcome)) accept(std::move(*tiles));
        const auto* failure = std::get_if<Failure>(&outcome);
        set_notice(failure != nullptr ? as_sentence(failure->message) : standing_notice);
        if (host_due_) render_source_on_host();
    });
}

void ImagePane::render_tint_layer(const std::string& name, const Viewport& viewport) {
    const Size size{qRound(content().width()), qRound(content().height())};
    const auto work = [tint = tints_.at(name).tint, document = model_.document(), steps = shown_steps_, size,
                       viewport](Session& session) {
        const Planes map = tint.map(session, document, steps);
        if (map.count == 0) return Tile();
        const Colour colour{tint.colour.redF(), tint.colour.greenF(), tint.colour.blueF(), tint.colour.alphaF()};
        return Tile(render_tint(session.device(), {map, Reduction::Average}, size, viewport, colour), false);
    };
    engine_.submit(this, "tint " + name, Succession::Wait, work, [this, name](Outcome<Tile> outcome) {
        const auto found = tints_.find(name);
        const auto* failure = std::get_if<Failure>(&outcome);
        if (found == tints_.end() || (failure != nullptr && failure->cancelled)) return;
        found->second.layer.set(failure != nullptr ? Tile() : std::get<Tile>(std::move(outcome)), *this);
        if (failure != nullptr) set_notice(as_sentence(failure->message));
        update();
    });
}

void ImagePane::accept(ImageTiles tiles) {
    calibration_ = tiles.view.metadata.calibration;
    if (content().size() != QSizeF(tiles.view.size.width, tiles.view.size.height)) {
        // The tiles were cut for the former size. The new fit asks for others.
        picture_.clear();
        second_.clear();
        basis_.size = tiles.view.size;
        return set_picture_size(tiles.view.size);
    }
    basis_ = tiles.view.basis();
    if (std::exchange(shown_steps_, tiles.view.stage) != tiles.view.stage) {
        for (const auto& [name, layer] : tints_) render_tint_layer(name, viewport());
    }
    previewing_ = tiles.view.preview;
    legend_ = tiles.view.legend;
    set_captions(captions_for(tiles, model_.recipe()));
    set_notice(notice_for(tiles));
    const bool split = tiles.mode == ImageMode::Split && !tiles.second.image.isNull();
    if (std::exchange(divider_->shown, split) != split) second_.clear();
    transparent_ = tiles.picture.image.hasAlphaChannel();
    picture_.set(std::move(tiles.picture), *this);
    second_.set(std::move(tiles.second), *this);
    if (previewing_ || !engine_shows_ || changes_shown() != changes() || !std::exchange(outdated_, false)) return;
    emit picture_changed();
    emit readout_changed();
}

void ImagePane::paint_content(QPainter& painter) {
    const QRectF visible = covered();
    if (transparent_) painter.fillRect(visible, chequers());
    picture_.paint(painter, *this);
    painter.save();
    if (divider_->shown) {
        painter.setClipRect(0, 0, qRound(to_widget({divider(), 0}).x()), height());
        if (transparent_) painter.fillRect(visible, chequers());
    }
    second_.paint(painter, *this);
    painter.restore();
    if (!takes_tints()) return;
    for (const auto& [name, tint] : tints_) tint.layer.paint(painter, *this);
}

QString ImagePane::describe(Point point) const {
    QStringList parts;
    if (beam_ && calibration_.reciprocal_pixel)
        parts << spot_text({point.x - beam_->x, point.y - beam_->y}, *calibration_.reciprocal_pixel);
    if (const std::vector<float> samples = samples_at(point); has_values_at(point) && !samples.empty())
        parts << samples_text(samples, *legend_);
    Calibration scale = calibration_;
    // Distances from the beam say more than those from the corner.
    if (beam_) scale.reciprocal_pixel.reset();
    return (parts << position_text(point, content().width(), scale)).join(" · ");
}

}  // namespace wavelens
