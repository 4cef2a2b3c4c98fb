#pragma once

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <stdexcept>
#include <utility>
#include <vector>

#include "core/function_ref.hpp"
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
    deliver([&] { task(); });
    return result.get();
  }

  // The rest is for the owner. This is cheap enough for every tick.
  bool has_mail() const { return has_mail_.load(std::memory_order_relaxed); }

  // Waits for mail until then, and does what has come. Later mail waits, so callers cannot starve the world.
  void serve(Time until) {
    std::unique_lock lock(mutex_);
    if (until > now()) arrival_.wait_until(lock, until, [&] { return !messages_.empty(); });
    has_mail_ = false;
    for (Message* message : std::exchange(messages_, {})) {
      lock.unlock();
      message->work();
      lock.lock();
      message->is_done = true;
      answer_.notify_all();
    }
  }

  void close() {
    {
      const std::scoped_lock lock(mutex_);
      is_closed_ = true;
    }
    serve(now());
  }

 private:
  // It stays with its sender, like all that the work leaves behind.
  struct Message {
    FunctionRef<void()> work;
    bool is_done = false;
  };

  void deliver(FunctionRef<void()> work) {
    Message message{work};
    std::unique_lock lock(mutex_);
    if (is_closed_) throw Closed();
    messages_.push_back(&message);
    has_mail_ = true;
    arrival_.notify_one();
    answer_.wait(lock, [&] { return message.is_done; });
  }

  std::mutex mutex_;
  std::condition_variable arrival_;
  std::condition_variable answer_;
  std::vector<Message*> messages_;
  std::atomic<bool> has_mail_ = false;
  bool is_closed_ = false;
};

}  // namespace loam::viewer
