// Light is followed row by row, upward and then downward. A beam is a range of slopes, and each run of open
// cells that it enters lets a narrower one through. Runs are taken a little wide, so that no rounding can
// matter.

#include "sim/organisms/coupling/field_of_view.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

namespace loam {
namespace {

constexpr double slack = 1e-3;  // In cells.

struct Beam {
  double left, right;  // How far it goes sideways with each row.
};

class Beams {
 public:
  // Where it is full, the last beam grows over the shadow in between.
  void add(Beam beam) {
    if (beam.left > beam.right) return;
    if (count_ < beams_.size()) beams_[count_++].left = beam.left;
    beams_[count_ - 1].right = beam.right;
  }
  void clear() { count_ = 0; }
  std::span<const Beam> all() const { return std::span(beams_).first(count_); }

 private:
  std::array<Beam, 32> beams_;
  std::size_t count_ = 0;
};

class ShadowCaster {
 public:
  // Nothing outside the window is of interest. It lies in the world.
  ShadowCaster(const BitPlane& walls, Point from, const Box& window)
      : walls_(walls), from_(from), window_(window), lit_{from, from} {}

  // It gives up after so many steps, and then takes the rest as lit.
  void shine(int way, std::size_t steps) {
    constexpr double level = 1e25;  // No line that leaves its row is flatter.
    std::array<Beams, 2> beams;
    beams[0].add({-level, level});
    const double end = way > 0 ? window_.high.y : window_.low.y;
    steps_ = 0;
    for (int y = static_cast<int>(from_.y), turn = 0; !beams[turn].all().empty(); y += way, turn ^= 1) {
      const double middle = way * (y + 0.5 - from_.y);
      const Row row{y, std::max(middle - 0.5, 1e-30), std::max(middle + 0.5, 1e-30)};
      if (row.near > way * (end - from_.y) + slack) return;
      if (steps_ >= steps) {
        for (const double slope : {beams[turn].all().front().left, beams[turn].all().back().right})
          lit_.widen({place_of(slope, std::abs(end - from_.y)), end});
        return;
      }
      lit_.widen({from_.x, y + 0.5});
      beams[turn ^ 1].clear();
      for (const Beam beam : beams[turn].all()) pass(beam, row, beams[turn ^ 1]);
    }
  }

  // With the walls that the light falls on.
  Box lit() const { return {{lit_.low.x - 1, lit_.low.y - 0.5}, {lit_.high.x + 1, lit_.high.y + 0.5}}; }

 private:
  struct Row {
    int y;
    double near, far;  // The distances to its edges.
  };

  double place_of(double slope, double distance) const {
    return std::max(window_.low.x, std::min(from_.x + slope * distance, window_.high.x));
  }

  // Adds what is left of the beam behind this row.
  void pass(Beam beam, const Row& row, Beams& behind) {
    const double left = place_of(beam.left, beam.left < 0 ? row.far : row.near);
    const double right = place_of(beam.right, beam.right < 0 ? row.near : row.far);
    const int first = static_cast<int>(left - slack);
    const int end = static_cast<int>(right + slack) + 1;
    const int entry_end = static_cast<int>(place_of(beam.right, row.near) + slack) + 1;
    for (int x = static_cast<int>(place_of(beam.left, row.near) - slack);
         ++steps_, (x = walls_.find_right({x, row.y}, false, entry_end)) < entry_end;) {
      const int start = walls_.find_left({x, row.y}, first - 1) + 1;
      x = walls_.find_right({x, row.y}, true, end);
      steps_ += (x - start) / (4 * BitPlane::strip_width);
      lit_.low.x = std::min<double>(lit_.low.x, start);
      lit_.high.x = std::max<double>(lit_.high.x, x);
      const double low = start - slack - from_.x;
      const double high = x + slack - from_.x;
      behind.add({std::max(beam.left, low / (low < 0 ? row.far : row.near)),
                  std::min(beam.right, high / (high < 0 ? row.near : row.far))});
    }
  }

  const BitPlane& walls_;
  Point from_;
  Box window_;
  Box lit_;
  std::size_t steps_ = 0;
};

}  // namespace

void FieldOfView::cast_shadows() {
  constexpr std::size_t steps_per_candidate = 4;
  constexpr std::size_t fewest_steps = 64;
  const std::size_t steps =
      fewest_steps + steps_per_candidate * std::exchange(next_cast_, 8 * next_cast_ + 8);
  const CellGrid& cells = habitat_->cells();
  ShadowCaster caster(
      habitat_->map()->walls(), from_,
      Box::around(from_, radius_ + 1).clamped_to({{}, {1.0 * cells.width(), 1.0 * cells.height()}}));
  for (const int way : {1, -1}) caster.shine(way, steps);
  bounds_ = caster.lit();
}

}  // namespace loam
