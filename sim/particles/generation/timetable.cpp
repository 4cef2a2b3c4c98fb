#include "sim/particles/generation/timetable.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace loam {
namespace {

constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();

// The first of at, at + every, and so on, that is not before `tick`.
std::uint64_t first_due(std::uint64_t at, std::uint64_t every, std::uint64_t tick) {
  if (at >= tick) return at;
  return every == 0 ? never : at + (tick - at + every - 1) / every * every;
}

}  // namespace

Timetable::Timetable(std::span<const Fill> fills, std::uint64_t first_tick) : by_rhythm_(fills.size()) {
  const auto rhythm_of = [&](std::uint32_t fill) {
    return std::pair(first_due(fills[fill].at, fills[fill].every, first_tick), fills[fill].every);
  };
  std::iota(by_rhythm_.begin(), by_rhythm_.end(), 0);
  std::ranges::stable_sort(by_rhythm_, {}, rhythm_of);
  for (std::uint32_t i = 0; i < by_rhythm_.size(); ++i) {
    const auto [next_tick, every] = rhythm_of(by_rhythm_[i]);
    if (i == 0 || rhythm_of(by_rhythm_[i - 1]) != std::pair(next_tick, every))
      heap_.push_back({next_tick, every, i});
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
    it.next_tick = first_due(it.next_tick, it.every, it.next_tick == tick ? tick + 1 : tick);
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
