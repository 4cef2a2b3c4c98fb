#include "jobs/board.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

#include "jobs/backoff.hpp"
#include "jobs/stopwatch.hpp"

namespace loam::jobs {

constexpr auto relaxed = std::memory_order_relaxed;

std::size_t Board::seats_used() const {
  return std::ranges::count_if(seats_, [](const Seat& seat) { return seat.was_used.load(); });
}

bool Board::post(std::size_t count, const Job& job, Stealing stealing) {
  assert(count >> 32 == 0);
  if (is_taken_.exchange(true, std::memory_order_acquire)) return false;
  std::uint64_t open = 0;
  for (std::size_t seat = 0, first = 0; seat < seats_.size(); ++seat) {
    const std::size_t end = first_at_home(seat + 1, seats_.size(), count);
    seats_[seat].share.store(first << 32 | end, relaxed);
    open |= std::uint64_t{std::exchange(first, end) < end} << seat % 64;
    if (seat % 64 == 63 || seat + 1 == seats_.size())
      open_shares_[seat / 64].store(std::exchange(open, 0), relaxed);
  }
  job_ = job;
  stealing_ = stealing;
  round_.store(round_.load(relaxed) + 1, std::memory_order_release);
  return true;
}

void Board::attempt(auto step) {
  try {
    step();
  } catch (...) {
    if (!has_failed_.exchange(true)) failure_ = std::current_exception();
  }
}

void Board::finish(std::size_t seat, FunctionRef<void()> summon) {
  attempt(summon);
  work(seat, seat);
  if (stealing_ == Stealing::from_the_absent) stand_in_for_the_absent(seat, summon);
  ++round_;
  Backoff backoff;
  for (const Seat& other : seats_) {
    while (other.is_working) backoff.wait();
  }
  const std::exception_ptr failure = failure_;
  if (failure) {
    failure_ = nullptr;
    has_failed_ = false;
  }
  is_taken_.store(false, std::memory_order_release);
  if (failure) std::rethrow_exception(failure);
}

// Either the poster sees that it is working, or it sees that the round is over.
bool Board::help(std::size_t seat) {
  Seat& own = seats_[seat];
  const std::uint64_t round = round_.load(relaxed);
  if (round % 2 == 0 || round == own.last_round) return false;
  own.last_round = round;
  own.is_working = true;
  if (round_ == round) work(seat, seat);
  own.is_working.store(false, std::memory_order_release);
  return true;
}

// A thread that is done may use up the summons of one that is slow to wake, so they are repeated.
void Board::stand_in_for_the_absent(std::size_t seat, FunctionRef<void()> summon) {
  constexpr double patience = 0.05;
  const Stopwatch watch;
  Backoff backoff;
  for (std::optional<std::size_t> share; !has_failed_ && (share = next_open_share(seat)); backoff.wait()) {
    attempt(summon);
    if (watch.seconds() > patience && !seats_[*share].is_working) work(*share, seat);
  }
}

void Board::work(std::size_t share, std::size_t seat) {
  attempt([&] {
    for (std::optional next = share; next && !has_failed_.load(relaxed); next = next_open_share(*next)) {
      drain(*next, seat);
      if (stealing_ != Stealing::at_once) return;
    }
  });
}

void Board::drain(std::size_t share, std::size_t seat) {
  std::atomic<std::uint64_t>& jobs = seats_[share].share;
  for (std::uint64_t left = jobs.load(relaxed); !has_failed_.load(relaxed);) {
    const std::uint64_t first = left >> 32;
    const std::uint64_t end = left & 0xffffffff;
    if (first == end) return;
    if (!jobs.compare_exchange_weak(left, share == seat ? left + (std::uint64_t{1} << 32) : left - 1,
                                    relaxed))
      continue;
    if (first + 1 == end) open_shares_[share / 64].fetch_xor(std::uint64_t{1} << share % 64, relaxed);
    seats_[seat].was_used.store(true, relaxed);
    (*job_)(share == seat ? first : end - 1);
    left = jobs.load(relaxed);
  }
}

// Round the table, and ending before `from`.
std::optional<std::size_t> Board::next_open_share(std::size_t from) const {
  const std::uint64_t own = std::uint64_t{1} << from % 64;
  for (std::size_t i = 0; i <= open_shares_.size(); ++i) {
    const std::size_t word = (from / 64 + i) % open_shares_.size();
    std::uint64_t open = open_shares_[word].load(relaxed);
    if (word == from / 64) open &= i == 0 ? -own ^ own : own - 1;
    if (open != 0) return word * 64 + std::countr_zero(open);
  }
  return std::nullopt;
}

}  // namespace loam::jobs
