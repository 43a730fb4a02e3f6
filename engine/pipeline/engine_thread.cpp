#include "engine/pipeline/engine_thread.hpp"

#include "engine/base/text.hpp"

namespace wavelens {

Failure current_failure() {
    try {
        throw;
    } catch (const Cancelled&) {
        return {.message = "cancelled", .cancelled = true};
    } catch (const FailedStep& error) {
        return {.message = error.what(), .step = error.index};
    } catch (const std::bad_alloc&) {
        return {.message = "out of memory. Close other images or programs"};
    } catch (const std::exception& error) {
        return {.message = error.what()};
    }
}

EngineThread::EngineThread(SessionOptions options, EngineListener listener)
    : options_(std::move(options)), listener_(std::move(listener)) {
    switch_device(options_.choice);
    thread_ = std::thread(&EngineThread::serve, this);
}

EngineThread::~EngineThread() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
        interrupted_ = true;
    }
    wake_.notify_one();
    thread_.join();
}

void EngineThread::enqueue(Job job, Succession succession) {
    const std::lock_guard lock(mutex_);
    for (Job& waiting : waiting_) waiting.dropped |= waiting.channel == job.channel;
    if (succession == Succession::Interrupt && running_channel_ == job.channel) interrupted_ = true;
    waiting_.push_back(std::move(job));
    wake_.notify_one();
}

void EngineThread::cancel(const std::string& channel) {
    const std::lock_guard lock(mutex_);
    for (Job& waiting : waiting_) waiting.dropped |= waiting.channel == channel;
    if (running_channel_ == channel) interrupted_ = true;
}

void EngineThread::cancel_all() {
    const std::lock_guard lock(mutex_);
    for (Job& waiting : waiting_) waiting.dropped = true;
    if (running_channel_) interrupted_ = true;
}

void EngineThread::switch_device(const DeviceChoice& choice) {
    enqueue({.channel = "engine: open the device", .fail = [](const Failure&) {}, .choice = choice},
            Succession::Interrupt);
}

void EngineThread::serve() {
    std::unique_lock lock(mutex_);
    while (!stopping_) {
        if (waiting_.empty() && !status_.busy) {
            wake_.wait(lock);
        } else if (waiting_.empty()) {
            lock.unlock();
            status_.busy = false;
            status_.activity.clear();
            publish_status();
            lock.lock();
        } else {
            std::optional<Job> job = std::move(waiting_.front());
            waiting_.pop_front();
            running_channel_ = job->channel;
            interrupted_ = false;
            lock.unlock();
            perform(*job);
            job.reset();
            lock.lock();
            running_channel_.reset();
        }
    }
    lock.unlock();
    session_.reset();
}

void EngineThread::perform(const Job& job) {
    if (!std::exchange(status_.busy, true)) publish_status();
    try {
        if (job.dropped) throw Cancelled();
        if (job.choice) return open_session(*job.choice);
        // Opening may have been cancelled, and is then taken up again by the next job.
        if (!session_ && status_.problem.empty()) open_session(options_.choice);
        if (!session_) throw DeviceError(status_.problem);
        job.run(*session_);
    } catch (...) {
        job.fail(current_failure());
    }
}

void EngineThread::open_session(const DeviceChoice& choice) {
    const Monitor monitor{.log = listener_.log,
                          .activity =
                              [this](const std::string& activity) {
                                  status_.activity = activity;
                                  publish_status();
                              },
                          .cancelled = [this] { return interrupted_.load(); }};
    monitor.activity("Opening the device");
    options_.choice = choice;
    try {
        status_.devices = list_devices();
        session_ = std::make_unique<Session>(options_, monitor);
        status_.device = session_->device().info();
        status_.fft = session_->fft().backend();
        status_.problem = join(session_->warnings(), "\n");
    } catch (const Error& error) {
        status_.problem = error.what();
    }
    publish_status();
}

void EngineThread::publish_status() {
    if (listener_.status) listener_.status(status_);
}

}  // namespace wavelens
