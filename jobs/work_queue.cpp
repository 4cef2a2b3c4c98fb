#include "jobs/work_queue.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

#include "jobs/timing.hpp"

namespace loam::jobs {

constexpr auto relaxed = std::memory_order_relaxed;

std::size_t WorkQueue::workers_used() const {
  return std::ranges::count_if(workers_, [](const Worker& worker) { return worker.was_used.load(); });
}

bool WorkQueue::submit(std::size_t count, const Job& job, Stealing stealing) {
  assert(count >> 32 == 0);
  if (is_taken_.exchange(true, std::memory_order_acquire)) return false;
  std::uint64_t open = 0;
  for (std::size_t worker = 0, first = 0; worker < workers_.size(); ++worker) {
    const std::size_t end = home_start(worker + 1, workers_.size(), count);
    workers_[worker].range.store(first << 32 | end, relaxed);
    open |= std::uint64_t{std::exchange(first, end) < end} << worker % 64;
    if (worker % 64 == 63 || worker + 1 == workers_.size())
      open_ranges_[worker / 64].store(std::exchange(open, 0), relaxed);
  }
  job_ = job;
  stealing_ = stealing;
  round_.store(round_.load(relaxed) + 1, std::memory_order_release);
  return true;
}

void WorkQueue::attempt(auto step) {
  try {
    step();
  } catch (...) {
    if (!has_failed_.exchange(true)) failure_ = std::current_exception();
  }
}

void WorkQueue::finish(std::size_t worker, FunctionRef<void()> wake) {
  attempt(wake);
  work(worker, worker);
  if (stealing_ == Stealing::after_timeout) steal_after_timeout(worker, wake);
  ++round_;
  Backoff backoff;
  for (const Worker& other : workers_) {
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

// Either the submitter sees that it is working, or it sees that the round is over.
bool WorkQueue::help(std::size_t worker) {
  Worker& own = workers_[worker];
  const std::uint64_t round = round_.load(relaxed);
  if (round % 2 == 0 || round == own.last_round) return false;
  own.last_round = round;
  own.is_working = true;
  if (round_ == round) work(worker, worker);
  own.is_working.store(false, std::memory_order_release);
  return true;
}

// A thread that is done may use up the wake-up of a slower one, so that is repeated.
void WorkQueue::steal_after_timeout(std::size_t worker, FunctionRef<void()> wake) {
  constexpr double timeout = 0.05;
  const Stopwatch watch;
  Backoff backoff;
  for (std::optional<std::size_t> range; !has_failed_ && (range = next_open_range(worker)); backoff.wait()) {
    attempt(wake);
    if (watch.seconds() > timeout && !workers_[*range].is_working) work(*range, worker);
  }
}

void WorkQueue::work(std::size_t range, std::size_t worker) {
  attempt([&] {
    for (std::optional next = range; next && !has_failed_.load(relaxed); next = next_open_range(*next)) {
      drain(*next, worker);
      if (stealing_ != Stealing::immediately) return;
    }
  });
}

void WorkQueue::drain(std::size_t range, std::size_t worker) {
  std::atomic<std::uint64_t>& jobs = workers_[range].range;
  for (std::uint64_t left = jobs.load(relaxed); !has_failed_.load(relaxed);) {
    const std::uint64_t first = left >> 32;
    const std::uint64_t end = left & 0xffffffff;
    if (first == end) return;
    if (!jobs.compare_exchange_weak(left, range == worker ? left + (std::uint64_t{1} << 32) : left - 1,
                                    relaxed))
      continue;
    if (first + 1 == end) open_ranges_[range / 64].fetch_xor(std::uint64_t{1} << range % 64, relaxed);
    workers_[worker].was_used.store(true, relaxed);
    (*job_)(range == worker ? first : end - 1);
    left = jobs.load(relaxed);
  }
}

// It wraps around, and ends before `from`.
std::optional<std::size_t> WorkQueue::next_open_range(std::size_t from) const {
  const std::uint64_t own = std::uint64_t{1} << from % 64;
  for (std::size_t i = 0; i <= open_ranges_.size(); ++i) {
    const std::size_t word = (from / 64 + i) % open_ranges_.size();
    std::uint64_t open = open_ranges_[word].load(relaxed);
    if (word == from / 64) open &= i == 0 ? -own ^ own : own - 1;
    if (open != 0) return word * 64 + std::countr_zero(open);
  }
  return std::nullopt;
}

}  // namespace loam::jobs
