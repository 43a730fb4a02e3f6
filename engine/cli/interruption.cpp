#include "engine/cli/interruption.hpp"

#include <csignal>
#include <ctime>

namespace wavelens {
namespace {

std::atomic<bool> stop_asked = false;
std::atomic<int> caught_signal = 0;
std::atomic<int> first_caught_s = 0;

void on_interruption(int number) {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    caught_signal = number;
    if (!stop_asked.exchange(true)) first_caught_s = static_cast<int>(now.tv_sec);
    // timeout and GNU parallel send a signal twice in a moment, which is no sign of impatience.
    if (first_caught_s != 0 && now.tv_sec - first_caught_s >= 2) end_if_interrupted();
}

}  // namespace

void catch_interruptions() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction action {};
        sigaction(number, nullptr, &action);
        if (action.sa_handler == SIG_IGN) continue;  // As under nohup.
        action.sa_handler = on_interruption;
        action.sa_flags = SA_RESTART;
        sigaction(number, &action, nullptr);
    }
}

const std::atomic<bool>& interrupted() { return stop_asked; }

void end_if_interrupted() {
    if (caught_signal == 0) return;
    std::signal(caught_signal, SIG_DFL);
    std::raise(caught_signal);
}

}  // namespace wavelens
