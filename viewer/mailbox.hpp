#pragma once

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <stdexcept>
#include <utility>
#include <vector>

#include "viewer/time.hpp"

namespace loam::viewer {

// Lets any thread have work done by the one that owns the world, between two ticks.
class Mailbox {
 public:
  struct Closed : std::runtime_error {
    Closed() : std::runtime_error("Loam is stopping") {}
  };

  // Waits for the result of the work, or throws what that threw.
  auto call(auto work) {
    std::packaged_task task(std::move(work));
    auto result = task.get_future();
    {
      const std::scoped_lock lock(mutex_);
      if (is_closed_) throw Closed();
      letters_.emplace_back(std::move(task));
      has_mail_ = true;
    }
    arrival_.notify_one();
    return result.get();
  }

  // The rest is for the owner. This is cheap enough for every tick.
  bool has_mail() const { return has_mail_.load(std::memory_order_relaxed); }

  // Waits for mail until then, and does what has come. Later mail waits, so callers cannot starve the world.
  void serve(Time until) {
    std::unique_lock lock(mutex_);
    if (until > now()) arrival_.wait_until(lock, until, [&] { return !letters_.empty(); });
    std::vector<std::packaged_task<void()>> letters = std::exchange(letters_, {});
    has_mail_ = false;
    lock.unlock();
    for (auto& letter : letters) letter();
  }

  void close() {
    {
      const std::scoped_lock lock(mutex_);
      is_closed_ = true;
    }
    serve(now());
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrival_;
  std::vector<std::packaged_task<void()>> letters_;
  std::atomic<bool> has_mail_ = false;
  bool is_closed_ = false;
};

}  // namespace loam::viewer
