#include "tests/engine/fft/reference_dft.hpp"

#include <opencv2/core.hpp>

namespace wavelens {
namespace {

/// cv::dft takes quadratic time over large prime factors, so long lines go through Bluestein's convolution.
cv::Mat transform_rows(const cv::Mat& rows) {
    const int length = rows.cols;
    cv::Mat bins;
    if (length < 1000 || cv::getOptimalDFTSize(length) == length) {
        if (length == 1) return rows;
        cv::dft(rows, bins, cv::DFT_ROWS);
        return bins;
    }
    using Complex = std::complex<double>;
    const int padded = cv::getOptimalDFTSize(2 * length);
    std::vector<Complex> chirp(length);
    cv::Mat_<Complex> taps(1, padded, Complex());
    for (int i = 0; i < length; ++i) {
        chirp[i] = std::polar(1.0, -CV_PI * double(std::int64_t{i} * i % (2 * length)) / length);
        taps(i) = taps((padded - i) % padded) = std::conj(chirp[i]);
    }
    cv::dft(taps, taps);
    bins.create(rows.size(), rows.type());
    for (int y = 0; y < rows.rows; ++y) {
        cv::Mat_<Complex> line(1, padded, Complex());
        for (int i = 0; i < length; ++i) line(i) = rows.at<Complex>(y, i) * chirp[i];
        cv::dft(line, line);
        cv::mulSpectrums(line, taps, line, 0);
        cv::idft(line, line, cv::DFT_SCALE);
        for (int i = 0; i < length; ++i) bins.at<Complex>(y, i) = line(i) * chirp[i];
    }
    return bins;
}

}  // namespace

std::vector<std::complex<double>> reference_dft(std::span<const float> plane, Size size) {
    std::vector<std::complex<double>> bins(plane.begin(), plane.end());
    cv::Mat matrix(size.height, size.width, CV_64FC2, bins.data());
    cv::transpose(transform_rows(transform_rows(matrix).t()), matrix);
    return bins;
}

}  // namespace wavelens
