// Where pages meet the world.
//
//   page --request--> a thread of the server --mail--> the world's thread, between two ticks
//        <---frame--- encodes and sends      <-scene--
//
// A page asks for its next frame when it has drawn the last, so nothing is ever queued for it, and the world
// never waits for a socket.

#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "viewer/frame_writer.hpp"
#include "viewer/mailbox.hpp"
#include "viewer/player.hpp"

namespace loam::viewer {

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
  std::string nearest(const JsonFields& request);
  std::string checkpoint(const JsonFields& request);
  std::string edits(const JsonFields& request);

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
