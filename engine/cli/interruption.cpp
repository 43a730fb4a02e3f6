#include "engine/cli/interruption.hpp"

#include <chrono>
#include <csignal>
#include <thread>

namespace wavelens {
namespace {

/// timeout and GNU parallel send a signal twice in a moment, which is no sign of impatience.
constexpr std::chrono::seconds kImpatience{2};

std::atomic<bool> stop_asked = false;
std::atomic<int> caught_signal = 0;

int next_signal(const sigset_t& signals) {
    int number = 0;
    sigwait(&signals, &number);
    return number;
}

void take_signals(const sigset_t& signals) {
    caught_signal = next_signal(signals);
    stop_asked = true;
    const auto first = std::chrono::steady_clock::now();
    while (std::chrono::steady_clock::now() - first < kImpatience) caught_signal = next_signal(signals);
    end_if_interrupted();
}

}  // namespace

void catch_interruptions() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction action {};
        sigaction(number, nullptr, &action);
        if (action.sa_handler != SIG_IGN) sigaddset(&signals, number);  // As under nohup.
    }
    // Blocked, not handled: a terminal signals our children too, which inherit the mask, and PoCL aborts if the linker
    // that it has started dies.
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    std::thread(take_signals, signals).detach();
}

const std::atomic<bool>& interrupted() { return stop_asked; }

void end_if_interrupted() {
    const int number = caught_signal;
    if (number == 0) return;
    sigset_t caught;
    sigemptyset(&caught);
    sigaddset(&caught, number);
    std::signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &caught, nullptr);
    std::raise(number);
}

}  // namespace wavelens
