// The requests of a page, and their answers.
//
//   page --request--> a thread of the server --mail--> the world's thread, between two ticks
//        <---frame--- encodes and sends      <-scene--
//
// A page asks for its next frame when it has drawn the last, so nothing is ever queued for it, and the world
// never waits for a socket.

#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <future>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/function_ref.hpp"
#include "viewer/frame_writer.hpp"
#include "viewer/player.hpp"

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

class Api {
 public:
  explicit Api(Player& player) : player_(player) {}

  // On the world's thread: plays and does what is asked, until `is_to_stop`. Later requests throw
  // Mailbox::Closed, also if this has thrown.
  void work(FunctionRef<bool()> is_to_stop);

  static bool knows(std::string_view request);
  // On any other thread. The body is JSON, and the answer may be empty. Throws InputError to refuse it.
  std::string answer(std::string_view request, std::string_view body);

 private:
  using Handler = std::string (Api::*)(const JsonFields&);
  static const std::map<std::string_view, Handler>& handlers();

  std::string frame(const JsonFields& request);
  std::string control(const JsonFields& request);
  std::string step(const JsonFields& request);
  std::string open(const JsonFields& request);
  std::string preview(const JsonFields& request);
  std::string edit(const JsonFields& request);
  std::string parameter(const JsonFields& request);
  std::string nearest(const JsonFields& request);
  std::string milestone(const JsonFields& request);
  std::string checkpoint(const JsonFields& request);
  std::string edits(const JsonFields& request);
  std::string downloaded(const JsonFields& request);

  // Does the work on the world's thread, if the request is meant for the run that is playing.
  auto in_run(const JsonFields& request, auto work);
  void rest_after(double seconds_taken);
  FrameWriter writer_after(std::uint64_t frame);
  void keep(std::uint64_t frame, FrameWriter writer);

  Player& player_;
  Mailbox mailbox_;
  std::atomic<Time> next_frame_at_ = Time();
  std::atomic<std::uint64_t> frames_ = 0;
  std::mutex writers_mutex_;
  std::map<std::uint64_t, FrameWriter> writers_;  // By the last frame that each wrote.
};

}  // namespace loam::viewer
