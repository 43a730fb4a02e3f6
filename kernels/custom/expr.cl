// The step expr: "code" is the user's expression. Our own names end in an underscore, to keep out of the user's way.
// @global (width + 63) / 64 * 64 x height

#define INPUT_PARAMETER(name) , global const float* name##_
#define READ_INPUT(name) const float name = name##_[index_];

kernel void expr_values(global float* out, global const float* a_, int width_, int height_,
                        int channels FURTHER_INPUTS(INPUT_PARAMETER) VALUES(VALUE_PARAMETER)) {
    if (get_global_id(0) >= (size_t)width_) return;
    const float x = get_global_id(0), y = get_global_id(1), width = width_, height = height_;
    for (int channel = 0; channel < channels; ++channel) {
        const size_t index_ = ((size_t)channel * height_ + get_global_id(1)) * width_ + get_global_id(0);
        READ_INPUT(a)
        FURTHER_INPUTS(READ_INPUT)
        out[index_] = (
#include "code"
        );
    }
}
