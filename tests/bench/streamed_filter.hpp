#pragma once

#include <functional>
#include <memory>

#include "engine/compute/device.hpp"

namespace wavelens {

/// A stream of images that lie in pinned memory: while one is filtered, the next goes up and the last comes down, each
/// on a queue of its own. This is the most that the bus allows.
class StreamedFilter {
public:
    StreamedFilter(Device& device, std::span<const std::byte> image, std::function<Buffer(const Buffer&)> filter);
    ~StreamedFilter();

    /// Moves the stream on by one image.
    void advance();
    /// The last image that came down.
    std::vector<std::uint8_t> result() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace wavelens
