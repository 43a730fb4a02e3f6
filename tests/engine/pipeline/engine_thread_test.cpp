#include "engine/pipeline/engine_thread.hpp"

#include <future>
#include <latch>

#include <gtest/gtest.h>

#include "tests/support/device.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/images.hpp"

namespace wavelens {
namespace {

class EngineThreadTest : public testing::Test {
protected:
    void SetUp() override {
        SKIP_IF_SIMULATED();
        engine_.emplace(test_options(), EngineListener{});
    }

    template <typename Work>
    std::future<Outcome<int>> submit(const char* channel, Succession succession, Work work) {
        const auto promise = std::make_shared<std::promise<Outcome<int>>>();
        engine_->submit(channel, succession, std::move(work),
                        [=](const Outcome<int>& outcome) { promise->set_value(outcome); });
        return promise->get_future();
    }

    /// A job that has started, and launches a kernel once it is released.
    std::future<Outcome<int>> start_held_job(const char* channel) {
        auto held = submit(channel, Succession::Wait, [this](Session& session) {
            started_.count_down();
            released_.wait();
            session.device().fill(session.device().allocate(4), 0);
            return 1;
        });
        started_.wait();
        return held;
    }

    static bool was_cancelled(const Outcome<int>& outcome) {
        return std::holds_alternative<Failure>(outcome) && std::get<Failure>(outcome).cancelled;
    }

    std::latch started_{1};
    std::latch released_{1};
    std::optional<EngineThread> engine_;
};

TEST_F(EngineThreadTest, TheNewestRequestWins) {
    auto running = start_held_job("view");
    auto stale = submit("view", Succession::Interrupt, [](Session&) { return 2; });
    auto other = submit("export", Succession::Interrupt, [](Session&) { return 3; });
    auto newest = submit("view", Succession::Interrupt, [](Session&) { return 4; });
    released_.count_down();
    EXPECT_TRUE(was_cancelled(running.get()));
    EXPECT_TRUE(was_cancelled(stale.get()));
    EXPECT_EQ(std::get<int>(other.get()), 3);
    EXPECT_EQ(std::get<int>(newest.get()), 4);
}

TEST_F(EngineThreadTest, ADragLetsTheRunningJobFinish) {
    auto running = start_held_job("view");
    auto next = submit("view", Succession::Wait, [](Session&) { return 2; });
    released_.count_down();
    EXPECT_EQ(std::get<int>(running.get()), 1);
    EXPECT_EQ(std::get<int>(next.get()), 2);
}

TEST_F(EngineThreadTest, CancellingStopsAtTheNextLaunch) {
    auto running = start_held_job("view");
    engine_->cancel_all();
    released_.count_down();
    EXPECT_TRUE(was_cancelled(running.get()));
}

TEST_F(EngineThreadTest, AFailureArrivesAsAValueAndTheDeviceSurvivesABadSwitch) {
    const Document document = document_of(noise_image({4, 4}, {}, 1), {"transpose", "inverse"});
    auto failed =
        submit("view", Succession::Wait, [=](Session& session) { return size_of(session.result(document)).width; });
    const auto failure = std::get<Failure>(failed.get());
    EXPECT_EQ(failure.step, 1);
    EXPECT_THAT(failure.message, HasSubstr("complex spectrum"));

    engine_->switch_device({.device = 99});
    auto after = submit("view", Succession::Wait, [](Session& session) { return session.device().info().index; });
    EXPECT_EQ(std::get<int>(after.get()), 0);
}

}  // namespace
}  // namespace wavelens
