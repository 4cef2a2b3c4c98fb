// Where one thread posts the jobs of a phase, and the others find them.
//
// A tick visits the same memory in phase after phase, and a phase lasts microseconds. What counts is that a
// job runs where its data is already cached. So each seat has a home share of the job numbers, the same in
// every phase. A thread takes its own from the front, and then those of others from the back.
//
//   jobs    0 1 2 3 | 4 5 6 7 | 8 9 10 11
//   home    seat 0    seat 1    seat 2
//
// The poster can finish all alone, so it does not matter how many threads turn up.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <vector>

#include "core/function_ref.hpp"

namespace loam::jobs {

using Job = FunctionRef<void(std::size_t)>;

// Of `count` jobs, the first in the home share of this seat.
constexpr std::size_t first_at_home(std::size_t seat, std::size_t seats, std::size_t count) {
  return (count * seat + seats - 1) / seats;
}

class Board {
 public:
  enum class Stealing : std::uint8_t { at_once, from_the_absent };

  explicit Board(std::size_t seats) : seats_(seats), open_shares_((seats + 63) / 64) {}

  std::size_t seat_count() const { return seats_.size(); }
  std::size_t seats_used() const;

  // The poster's steps. Posting fails while another thread's jobs are up.
  bool post(std::size_t count, const Job& job, Stealing stealing);
  // Summons the others, and returns when all jobs are done. The first exception ends the rest, and is thrown
  // here.
  void finish(std::size_t seat, FunctionRef<void()> summon);

  // Any other thread's step. Returns whether there was a round that it had not seen.
  bool help(std::size_t seat);

 private:
  struct alignas(128) Seat {
    std::atomic<std::uint64_t> share = 0;  // The first job that is left, times 2^32, plus their end.
    std::atomic<bool> is_working = false;
    std::atomic<bool> was_used = false;
    std::uint64_t last_round = 0;
  };

  struct alignas(128) Word : std::atomic<std::uint64_t> {};

  std::optional<std::size_t> next_open_share(std::size_t from) const;
  void drain(std::size_t share, std::size_t seat);
  void work(std::size_t share, std::size_t seat);
  void stand_in_for_the_absent(std::size_t seat, FunctionRef<void()> summon);
  void attempt(auto step);

  std::vector<Seat> seats_;
  std::vector<Word> open_shares_;  // A bit for each share that may have jobs left, so that none is probed.
  alignas(128) std::atomic<std::uint64_t> round_ = 0;  // Odd while jobs are up.
  std::optional<Job> job_;
  Stealing stealing_ = Stealing::at_once;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
  alignas(128) std::atomic<bool> is_taken_ = false;
};

}  // namespace loam::jobs
