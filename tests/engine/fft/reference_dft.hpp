#pragma once

#include <complex>
#include <span>
#include <vector>

#include "engine/base/geometry.hpp"

namespace wavelens {

/// The 2-D DFT of one real plane in double precision: every bin, row after row. It shares nothing with our transforms.
std::vector<std::complex<double>> reference_dft(std::span<const float> plane, Size size);

}  // namespace wavelens
