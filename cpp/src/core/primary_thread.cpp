#include "core/primary_thread.hpp"

#include <pthread.h>

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

namespace trajkit {
namespace {

class PrimaryThreads {
 public:
  std::future<void> submit(std::function<void()> job) {
    std::unique_lock lock(mutex_);
    if (idle_ == waiting_.size()) {
      std::thread([this] { serve(); }).detach();
      ++idle_;
    }
    std::future<void> done =
        waiting_.emplace_back(PendingJob{std::move(job), {}}).done.get_future();
    lock.unlock();
    arrival_.notify_one();
    return done;
  }

 private:
  struct PendingJob {
    std::function<void()> job;
    std::promise<void> done;
  };

  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      arrival_.wait(lock, [this] { return !waiting_.empty(); });
      PendingJob pending = std::move(waiting_.front());
      waiting_.pop_front();
      --idle_;
      lock.unlock();
      pending.job();
      // Idle before the caller hears, so that its next call does not start another thread.
      lock.lock();
      ++idle_;
      pending.done.set_value();
    }
  }

  std::mutex mutex_;
  std::condition_variable arrival_;
  std::deque<PendingJob> waiting_;
  std::size_t idle_ = 0;
};

/// Never destroyed: its threads outlive `main`, and in a child its lock may be held by nobody.
PrimaryThreads* primary_threads = nullptr;

void start_afresh() { primary_threads = new PrimaryThreads; }

}  // namespace

std::future<void> run_on_primary_thread(std::function<void()> job) {
  [[maybe_unused]] static const int registered = [] {
    start_afresh();
    return pthread_atfork(nullptr, nullptr, start_afresh);
  }();
  return primary_threads->submit(std::move(job));
}

}  // namespace trajkit
