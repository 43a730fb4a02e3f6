// The step gain: "code" is the user's expression. The output holds columns 0 to width / 2 of the DFT, row after row.
// @size width / 2 + 1 x height
// @global (width / 2 + 64) / 64 * 64 x height

#define VALUE_ARGUMENT(name) , name

float formula_(float fx, float fy VALUES(VALUE_PARAMETER)) {
    const float f = sqrt(fx * fx + fy * fy);
    const float angle = fmod(degrees(atan2(-fy, fx)) + 360.0f, 180.0f);
    return (
#include "code"
    );
}

// A gain must be equal at f and -f, for the result to be real.
#define MIRRORED(fx, fy) (0.5f * (formula_(fx, fy VALUES(VALUE_ARGUMENT)) + formula_(-fx, -fy VALUES(VALUE_ARGUMENT))))

kernel void gain_factors(global float* out, int width_, int height_, int channels_ VALUES(VALUE_PARAMETER)) {
    const int column_ = get_global_id(0), row_ = get_global_id(1), columns_ = width_ / 2 + 1;
    if (column_ >= columns_) return;
    const float fx = (float)column_ / width_, fy = (float)(2 * row_ > height_ ? row_ - height_ : row_) / height_;
    float factor_ = MIRRORED(fx, fy);
    // The bin at half a cycle per pixel is also the one at minus a half.
    if (2 * column_ == width_ || 2 * row_ == height_) factor_ = 0.5f * (factor_ + MIRRORED(fx, -fy));
    out[(size_t)row_ * columns_ + column_] = factor_;
}
