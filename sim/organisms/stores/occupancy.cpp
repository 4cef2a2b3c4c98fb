#include "sim/organisms/stores/occupancy.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace loam {
namespace {

constexpr std::uint64_t each_byte = 0x0101010101010101;

// In each byte, how many bits are set in that one and those below.
constexpr std::uint64_t running_counts(std::uint64_t bits) {
  bits -= bits >> 1 & 0x55 * each_byte;
  bits = (bits & 0x33 * each_byte) + (bits >> 2 & 0x33 * each_byte);
  return ((bits + (bits >> 4)) & 0x0f * each_byte) * each_byte;
}

// The place of the set bit of this rank. It compares all bytes at once, and then all bits of one.
constexpr std::uint64_t select_bit(std::uint64_t bits, std::uint64_t rank) {
  const auto bytes_within = [&rank](std::uint64_t counts) {
    return ((((rank | 0x80) * each_byte - counts) >> 7 & each_byte) * each_byte) >> 56;
  };
  const std::uint64_t counts = running_counts(bits);
  const std::uint64_t byte = bytes_within(counts);
  rank -= counts << 8 >> 8 * byte & 0xff;
  const std::uint64_t spread = (bits >> 8 * byte & 0xff) * each_byte & 0x8040201008040201;
  return 8 * byte + bytes_within(running_counts(spread));
}

// The last that is at most the rank. Ranks are random, so a branch would only be mispredicted.
template <class Count>
std::size_t last_up_to(std::span<const Count> counts, std::uint64_t rank) {
  std::size_t first = 0;
  for (std::size_t size = counts.size(); size > 1; size -= size / 2)
    first += counts[first + size / 2] <= rank ? size / 2 : 0;
  return first;
}

}  // namespace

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
  free_before_word_.resize(words_.size());
  free_before_stripe_.assign(stripe_count() + 1, 0);
  return stripe_count();
}

void Occupancy::count(std::size_t stripe) {
  const auto [first, end] = words_of(stripe);
  std::uint64_t sum = 0;
  for (std::size_t word = first; word < end; ++word) {
    free_before_word_[word] = static_cast<std::uint16_t>(sum);
    sum += running_counts(~words_[word]) >> 56;
  }
  free_before_stripe_[stripe + 1] = sum;
}

// The bits past the last cell look free, but come last.
std::uint64_t Occupancy::finish_counting() {
  std::partial_sum(free_before_stripe_.begin(), free_before_stripe_.end(), free_before_stripe_.begin());
  return free_before_stripe_.back() - (64 * words_.size() - cells_);
}

Point Occupancy::free_cell(std::uint64_t rank) const {
  const std::size_t stripe = last_up_to(std::span(free_before_stripe_), rank);
  rank -= free_before_stripe_[stripe];
  const auto [first, end] = words_of(stripe);
  const std::size_t word = first + last_up_to(std::span(free_before_word_).subspan(first, end - first), rank);
  return center_of(64 * word + select_bit(~words_[word], rank - free_before_word_[word]));
}

}  // namespace loam
