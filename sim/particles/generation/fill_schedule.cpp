#include "sim/particles/generation/fill_schedule.hpp"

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

FillSchedule::FillSchedule(std::span<const Fill> fills, std::uint64_t first_tick) : by_series_(fills.size()) {
  const auto series_of = [&](std::uint32_t fill) {
    return std::tuple(next_due(fills[fill], first_tick), fills[fill].every,
                      fills[fill].until.value_or(never));
  };
  std::iota(by_series_.begin(), by_series_.end(), 0);
  std::ranges::stable_sort(by_series_, {}, series_of);
  for (std::uint32_t i = 0; i < by_series_.size(); ++i) {
    const auto [next_tick, every, until] = series_of(by_series_[i]);
    if (i == 0 || series_of(by_series_[i - 1]) != series_of(by_series_[i]))
      heap_.push_back({next_tick, every, until, i});
    heap_.back().end = i + 1;
  }
  std::ranges::make_heap(heap_, is_later);  // No ties: each has its own first fill.
  due_series_.reserve(heap_.size());
  last_series_.reserve(heap_.size());
  due_.reserve(fills.size());
}

bool FillSchedule::advance(std::uint64_t tick) {
  std::swap(due_series_, last_series_);
  due_series_.clear();
  while (!heap_.empty() && heap_.front().next_tick <= tick) {
    std::ranges::pop_heap(heap_, is_later);  // No ties, as above.
    Series& it = heap_.back();
    if (it.next_tick == tick) due_series_.push_back(it);
    it.next_tick = first_due(it.next_tick, it.every, it.until, it.next_tick == tick ? tick + 1 : tick);
    std::ranges::push_heap(heap_, is_later);  // No ties, as above.
  }
  if (std::ranges::equal(due_series_, last_series_, {}, &Series::first, &Series::first)) return false;
  due_.clear();
  for (const Series& it : due_series_)
    due_.insert(due_.end(), by_series_.begin() + it.first, by_series_.begin() + it.end);
  if (due_series_.size() > 1) std::ranges::sort(due_);  // No ties: a fill has one series.
  return true;
}

}  // namespace loam
