#include "engine/pipeline/document.hpp"

#include <atomic>

namespace wavelens {

Source::Source(Picture picture) : picture_(std::move(picture)) {
    static std::atomic<std::uint64_t> last_id = 0;
    id_ = ++last_id;
}

}  // namespace wavelens
