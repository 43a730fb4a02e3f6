// Stripes put their power on one line through the spectrum's centre. These kernels measure every such line.

#include "common/pixels.h"
#include "fft/spectrum.h"

// The Laplacian over the local contrast, so that stripes count by the area they cover and a few strong edges count for
// little. The plane is the tile with a pixel more on each side.
kernel void even_detail(global float* restrict tile, global const float* restrict plane,
                        global const float* restrict taper_x, global const float* restrict taper_y, int width,
                        int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const int plane_width = width + 2;
    global const float* pixel = plane + pixel_index(x + 1, y + 1, plane_width);
    const float left = pixel[-1] - *pixel, right = pixel[1] - *pixel;
    const float up = pixel[-plane_width] - *pixel, down = pixel[plane_width] - *pixel;
    const float detail = (left + right + up + down) / (fabs(left) + fabs(right) + fabs(up) + fabs(down));
    tile[pixel_index(x, y, width)] = fabs(detail) <= 2.0f ? detail * taper_x[x] * taper_y[y] : 0.0f;
}

// Centred. The floor, far below any real detail, keeps the rounding noise of a drawn picture from counting.
kernel void log_power(global float* levels, global const float* spectrum, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const float2 bin = spectrum_at(spectrum, centred_bin(x, width), centred_bin(y, height), 0, width, height);
    levels[pixel_index(x, y, width)] = log(bin.x * bin.x + bin.y * bin.y + 1e-5f * width * height);
}

// The mean level along each of `angles` rays, in each of `bands` stretches between two frequencies.
kernel void ray_levels(global float* rays, global const float* levels, int width, int height, int angles, int bands,
                       float lowest, float highest) {
    const int angle = get_global_id(0), band = get_global_id(1);
    if (angle >= angles || band >= bands) return;
    const float2 direction = (float2)(cospi((float)angle / angles) * width, -sinpi((float)angle / angles) * height);
    const int samples = max(width, height) / (2 * bands) + 1;
    float sum = 0.0f;
    for (int i = 0; i < samples; ++i) {
        const float frequency = lowest + (highest - lowest) * (band + (i + 0.5f) / samples) / bands;
        const float2 at = (float2)(width / 2, height / 2) + frequency * direction;
        const int x = clamp((int)at.x, 0, width - 2), y = clamp((int)at.y, 0, height - 2);
        global const float* near = levels + pixel_index(x, y, width);
        const float across = clamp(at.x - x, 0.0f, 1.0f), down = clamp(at.y - y, 0.0f, 1.0f);
        sum += mix(mix(near[0], near[1], across), mix(near[width], near[width + 1], across), down);
    }
    rays[band * angles + angle] = sum / samples;
}
