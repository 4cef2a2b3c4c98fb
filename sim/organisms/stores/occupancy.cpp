#include "sim/organisms/stores/occupancy.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

namespace loam {

void Occupancy::clear(std::size_t stripe) {
  const auto [first, end] = words_of(stripe);
  std::fill(words_.begin() + first, words_.begin() + end, 0);
}

void Occupancy::take_walls(std::size_t stripe, FunctionRef<bool(Point)> is_wall) {
  const auto [first, end] = words_of(stripe);
  Point center = center_of(64 * first);
  for (std::uint64_t cell = 64 * first; cell < std::min(64 * end, cells_); ++cell) {
    if (is_wall(center)) words_[cell / 64] |= std::uint64_t{1} << cell % 64;
    if (++center.x > static_cast<double>(width_)) center = {0.5, center.y + 1};
  }
}

std::size_t Occupancy::plan_counting() {
  free_before_line_.resize(words_.size() / words_per_line);
  free_before_stripe_.assign(stripe_count() + 1, 0);
  return stripe_count();
}

void Occupancy::count(std::size_t stripe) {
  const auto [first, end] = words_of(stripe);
  std::uint32_t sum = 0;
  for (std::size_t word = first; word < end; ++word) {
    if (word % words_per_line == 0) free_before_line_[word / words_per_line] = sum;
    sum += std::popcount(~words_[word]);
  }
  free_before_stripe_[stripe + 1] = sum;
}

// The bits past the last cell look free, but come last.
std::uint64_t Occupancy::finish_counting() {
  std::partial_sum(free_before_stripe_.begin(), free_before_stripe_.end(), free_before_stripe_.begin());
  return free_before_stripe_.back() - (64 * words_.size() - cells_);
}

Point Occupancy::free_cell(std::uint64_t rank) const {
  const auto stripe = std::ranges::upper_bound(free_before_stripe_, rank) - 1;
  rank -= *stripe;
  const auto [first, end] = words_of(stripe - free_before_stripe_.begin());
  const std::uint32_t* lines = free_before_line_.data();
  const std::uint32_t* line =
      std::upper_bound(lines + first / words_per_line, lines + end / words_per_line, rank) - 1;
  rank -= *line;
  for (std::size_t word = (line - lines) * words_per_line;; ++word) {
    std::uint64_t free = ~words_[word];
    if (const auto here = static_cast<std::uint64_t>(std::popcount(free)); rank >= here) {
      rank -= here;
      continue;
    }
    for (; rank > 0; --rank) free &= free - 1;
    return center_of(64 * word + std::countr_zero(free));
  }
}

}  // namespace loam
