#include "sim/particles/generation/timetable.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace loam {
namespace {

// The first of at, at + every, and so on, that is neither before `tick` nor after `until`.
std::uint64_t first_due(std::uint64_t at, std::uint64_t every, std::uint64_t until, std::uint64_t tick) {
  if (at < tick && every == 0) return never;
  const std::uint64_t due = at >= tick ? at : at + (tick - at + every - 1) / every * every;
  return due <= until ? due : never;
}

}  // namespace

std::uint64_t next_due(const Fill& fill, std::uint64_t tick) {
  return first_due(fill.at, fill.every, fill.until.value_or(never), tick);
}

Timetable::Timetable(std::span<const Fill> fills, std::uint64_t first_tick) : by_rhythm_(fills.size()) {
  const auto rhythm_of = [&](std::uint32_t fill) {
    return std::tuple(next_due(fills[fill], first_tick), fills[fill].every,
                      fills[fill].until.value_or(never));
  };
  std::iota(by_rhythm_.begin(), by_rhythm_.end(), 0);
  std::ranges::stable_sort(by_rhythm_, {}, rhythm_of);
  for (std::uint32_t i = 0; i < by_rhythm_.size(); ++i) {
    const auto [next_tick, every, until] = rhythm_of(by_rhythm_[i]);
    if (i == 0 || rhythm_of(by_rhythm_[i - 1]) != rhythm_of(by_rhythm_[i]))
      heap_.push_back({next_tick, every, until, i});
    heap_.back().end = i + 1;
  }
  std::ranges::make_heap(heap_, is_later);  // No ties: each has its own first fill.
  due_rhythms_.reserve(heap_.size());
  last_rhythms_.reserve(heap_.size());
  due_.reserve(fills.size());
}

bool Timetable::advance(std::uint64_t tick) {
  std::swap(due_rhythms_, last_rhythms_);
  due_rhythms_.clear();
  while (!heap_.empty() && heap_.front().next_tick <= tick) {
    std::ranges::pop_heap(heap_, is_later);  // No ties, as above.
    Rhythm& it = heap_.back();
    if (it.next_tick == tick) due_rhythms_.push_back(it);
    it.next_tick = first_due(it.next_tick, it.every, it.until, it.next_tick == tick ? tick + 1 : tick);
    std::ranges::push_heap(heap_, is_later);  // No ties, as above.
  }
  if (std::ranges::equal(due_rhythms_, last_rhythms_, {}, &Rhythm::first, &Rhythm::first)) return false;
  due_.clear();
  for (const Rhythm& it : due_rhythms_)
    due_.insert(due_.end(), by_rhythm_.begin() + it.first, by_rhythm_.begin() + it.end);
  if (due_rhythms_.size() > 1) std::ranges::sort(due_);  // No ties: a fill has one rhythm.
  return true;
}

}  // namespace loam
