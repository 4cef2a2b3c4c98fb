// As with kin, a vector of observers who stand side by side in a strip is shown one candidate after another.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/organisms/senses/nearest_guess.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>

#include "core/wide-inl.hpp"
#include "sim/organisms/senses/nearest_guess.hpp"
#include "sim/organisms/senses/percepts.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

using nearest_guess::Guess;

HWY_INLINE void guess_for_group(std::span<const IndexEntry> group, const PlaceIndex& others,
                                std::span<Guess> guesses) {
  constexpr std::size_t most_candidates = 160;
  std::array<double, lanes<Wide>> x{};
  std::array<double, lanes<Wide>> y{};
  Box box{group[0].at, group[0].at};
  double radius = 0;
  for (std::size_t i = 0; i < group.size(); ++i) {
    x[i] = group[i].at.x;
    y[i] = group[i].at.y;
    box.widen(group[i].at);
    radius = std::max(radius, group[i].sight);
  }
  radius = std::min(radius, others.strip_height());
  const Space& space = others.space();
  const Point low = along(box.low, {1, 1}, -space.padded(radius));
  const Point high = along(box.high, {1, 1}, space.padded(radius));
  // Then no other copy of the world is in reach, and no way within it is longer than half around.
  bool is_sure = !space.wraps || (std::min({low.x, low.y, space.width - high.x, space.height - high.y}) > 0);

  Wide nearest = out_of_sight;  // Squared, like the next.
  Wide second = out_of_sight;
  Wide entry = 0;
  std::size_t candidates = 0;
  others.for_each_run(
      low, high, [&](const PlaceIndex::Strip& /*strip*/, std::size_t first, std::size_t end) HWY_ATTR {
        is_sure = is_sure && (candidates += end - first) <= most_candidates;
        Wide number = static_cast<double>(first);
        for (const IndexEntry& other : others.entries().subspan(first, is_sure ? end - first : 0)) {
          const Wide dx = other.at.x - load<Wide>(x, 0);
          const Wide dy = other.at.y - load<Wide>(y, 0);
          const Wide distance = dx * dx + dy * dy;
          entry = choose(distance < nearest, number, entry);
          second = min(second, max(nearest, distance));
          nearest = min(nearest, distance);
          number = number + 1;
        }
      });
  std::array<std::array<double, lanes<Wide>>, 3> found;
  store(found[0], 0, nearest);
  store(found[1], 0, second);
  store(found[2], 0, entry);
  for (std::size_t i = 0; i < group.size(); ++i) {
    const double within = std::min(group[i].sight, radius);
    const bool has_one = found[0][i] <= within * within;
    guesses[i].nearest =
        has_one ? others.entries().data() + static_cast<std::ptrdiff_t>(found[2][i]) : nullptr;
    guesses[i].is_sure = is_sure && (has_one ? found[0][i] < found[1][i] : group[i].sight <= radius);
  }
}

void guess_nearest(const PlaceIndex& own, std::span<const IndexEntry> observers, const PlaceIndex& others,
                   std::span<Guess> guesses) {
  while (!observers.empty()) {
    const IndexEntry* strip_end = own.entries().data() + own.strip(own.strip_of(observers[0].at.y)).end;
    const std::size_t size =
        std::min({lanes<Wide>, observers.size(), static_cast<std::size_t>(strip_end - observers.data())});
    guess_for_group(observers.first(size), others, guesses);
    observers = observers.subspan(size);
    guesses = guesses.subspan(size);
  }
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(guess_nearest);

nearest_guess::Make* nearest_guess::make(Isa isa) { return isa.select(HWY_DISPATCH_TABLE(guess_nearest)); }

}  // namespace loam
#endif
