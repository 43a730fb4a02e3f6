#include "engine/batch/second_session.hpp"

#include <algorithm>
#include <thread>

#include "engine/batch/common_size.hpp"
#include "engine/batch/page_keys.hpp"

namespace wavelens {
namespace {

/// Of the device's memory. The steps of a book take some thirty times a scan's bytes, and two pages must fit with ease.
constexpr std::uint64_t kPartsOfMemoryForTwoPages = 128;
/// Opening and closing one on a GPU takes about a third of this.
constexpr double kSecondsWorthASession = 0.8;

/// Floats are stretched alike on all pages of a file, which takes a pass over them.
bool may_share_range(const Document& page) {
    const auto* image = std::get_if<Image>(&page.source.picture());
    return overshoots(page.recipe) || (image != nullptr && image->format().type == SampleType::F32);
}

}  // namespace

SecondSession::SecondSession(std::function<std::unique_ptr<Session>()> open)
    : open_(std::move(open)),
      pages_(
          [this]() -> Session& {
              if (!session_) session_ = open_();
              return *session_;
          },
          [this] { session_.reset(); }) {}

bool SecondSession::takes(const Document& page, const PageSession& first, double seconds_left) {
    if (!open_ || std::thread::hardware_concurrency() < 2 || !runs_a_step(page.recipe) ||
        uses_other_pages(page.recipe) || may_share_range(page)) {
        return false;
    }
    const bool is_book = makes_book_pages(page.recipe);
    if (!is_book && !has_taken_any_ && seconds_left < kSecondsWorthASession) return false;
    Session* session = first.open();
    if (session == nullptr) return false;
    const DeviceInfo& device = session->device().info();
    if ((!is_book && device.shares_host_memory) ||
        bytes_held_by(page.source.picture()) > device.memory_bytes / kPartsOfMemoryForTwoPages) {
        return false;
    }
    has_taken_any_ = has_taken_any_ || opens_on(device);
    return has_taken_any_;
}

bool SecondSession::opens_on(const DeviceInfo& device) {
    bool opened = false;
    try {
        Session* session = pages_.open();
        opened = session != nullptr && session->device().info().index == device.index;
    } catch (const DeviceError&) {
        opened = false;
    }
    if (opened) return true;
    // A card may allow one context only. The first session then does all pages, with the same results.
    session_.reset();
    open_ = nullptr;
    return false;
}

std::optional<std::string> SecondSession::run(const Source& page, std::vector<std::string>& notes,
                                              const std::function<void(Session&)>& work) {
    const std::lock_guard lock(mutex_);
    return pages_.run(page, notes, work);
}

}  // namespace wavelens
