#pragma once

#include <QImage>
#include <vector>

#include "engine/image/image.hpp"

// Pictures to try the program on. They are computed, the same every time, so they cost no space and need no licence.
namespace wavelens {

class Workbench;

struct Sample {
    QString title;
    /// What to try on it.
    QString hint;
    Size size;
    /// What sample_preview() shows.
    Rect highlight;
    /// Any part of the picture. Safe on any thread.
    Image (*draw)(Rect area) = nullptr;
};

const std::vector<Sample>& all_samples();

constexpr QSize kPreviewSize(208, 136);
QImage sample_preview(const Sample& sample);

/// Draws it in the background, and opens a tab.
void open_sample(Workbench& workbench, const Sample& sample);

}  // namespace wavelens
