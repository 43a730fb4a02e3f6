#include "gui/shell/window/search_words.hpp"

#include <QObject>

namespace wavelens {

const std::vector<SearchWords>& search_words() {
    const auto tr = [](const char* text) { return QObject::tr(text); };
    static const std::vector<SearchWords> table = {
        {tr("descreen halftone moire screen dots"), {tr("Remove pattern"), tr("Printed photo")}},
        {tr("denoise noise"), {tr("Remove pattern"), tr("Remove stripes"), tr("Low-pass"), tr("Despeckle")}},
        {tr("texture honeycomb silk"), {tr("Remove pattern"), tr("Textured photo")}},
        {tr("destripe banding streaks"), {tr("Remove stripes")}},
        {tr("fft dft fourier frequency power"), {tr("Show the spectrum"), tr("Spectrum"), tr("Region spectrum")}},
        {tr("ifft fourier"), {tr("Inverse transform")}},
        {tr("ocr searchable recognise recognize text tesseract pdf"), {tr("Export the result"), tr("Book")}},
        {tr("save as convert"), {tr("Export the result")}},
        {tr("binarise binarize monochrome"), {tr("Threshold"), tr("Printed page")}},
        {tr("blur smooth"), {tr("Low-pass")}},
        {tr("deblur unsharp"), {tr("Sharpen"), tr("Deconvolve")}},
        {tr("brightness contrast gamma"), {tr("Levels")}},
        {tr("grayscale greyscale desaturate"), {tr("Grey")}},
        {tr("invert negative"), {tr("Not")}},
        {tr("dust specks"), {tr("Despeckle")}},
        {tr("mirror"), {tr("Flip"), tr("Flip horizontally"), tr("Flip vertically")}},
        {tr("scale bar pixel size dpi"), {tr("Calibration")}},
        {tr("gpa"), {tr("Strain map")}},
        {tr("d-spacing diffraction"), {tr("Patterns and peaks"), tr("Crystal lattice")}},
        {tr("drift register"), {tr("Align series")}},
        {tr("cells grains blobs"), {tr("Count particles"), tr("Particles")}},
        {tr("opencl cuda"), {tr("Paste a kernel"), tr("Kernel")}},
    };
    return table;
}

}  // namespace wavelens
