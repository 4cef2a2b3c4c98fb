// Shadows are cast in four cones, along each axis in each direction. A cone is followed line by line of
// cells, and keeps the slopes that are still lit. Shadows are cut a little short, so that no rounding can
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
  double low, high;  // Slopes.
};

class Beams {
 public:
  // Where it is full, the last beam grows over the shadow in between.
  void add(Beam beam) {
    if (beam.low > beam.high) return;
    if (count_ < beams_.size()) beams_[count_++].low = beam.low;
    beams_[count_ - 1].high = beam.high;
  }
  void clear() { count_ = 0; }
  std::span<const Beam> all() const { return std::span(beams_).first(count_); }

 private:
  std::array<Beam, 32> beams_;
  std::size_t count_ = 0;
};

// Here x runs along the cone and y across it.
class Cone {
 public:
  Cone(const Habitat& habitat, Point from, bool is_upright, int way)
      : habitat_(habitat),
        cells_(habitat.cells().reader()),
        from_(is_upright ? Point{from.y, from.x} : from),
        is_upright_(is_upright),
        way_(way) {}

  // Widens the box by all that may be lit. It gives up after looking at so many cells.
  void light(double radius, std::size_t most_cells, Box& box) {
    std::array<Beams, 2> beams;
    beams[0].add({-1 - slack, 1 + slack});
    int line = static_cast<int>(from_.x) + way_;
    for (int turn = 0; !beams[turn].all().empty(); turn ^= 1, line += way_) {
      const double near = way_ > 0 ? line - from_.x : from_.x - (line + 1);
      const bool is_last = near + 1 >= radius || cells_seen_ >= most_cells;
      const double far = is_last ? radius : near + 1;
      widen(box, far, beams[turn].all().front().low * far);
      widen(box, far, beams[turn].all().back().high * far);
      if (is_last) return;
      beams[turn ^ 1].clear();
      for (const Beam beam : beams[turn].all()) pass(beam, line, near, beams[turn ^ 1]);
    }
  }

 private:
  void widen(Box& box, double along, double across) const {
    const Point point{from_.x + way_ * along, from_.y + across};
    box.widen(is_upright_ ? Point{point.y, point.x} : point);
  }

  bool blocks(int line, int y) const {
    const CellCoord cell = is_upright_ ? CellCoord{y, line} : CellCoord{line, y};
    return habitat_.blocks(cells_[cell]);  // No beam gets through the ring of wall.
  }

  // Adds what is left of the beam behind this line of cells.
  void pass(Beam beam, int line, double near, Beams& lit) {
    const double far = near + 1;
    const auto first =
        static_cast<int>(std::floor(from_.y + std::min(beam.low * near, beam.low * far) - 2 * slack));
    const auto last =
        static_cast<int>(std::floor(from_.y + std::max(beam.high * near, beam.high * far) + 2 * slack));
    cells_seen_ += last - first + 1;
    for (int y = first; y <= last; ++y) {
      if (!blocks(line, y)) continue;
      const double bottom = y + slack - from_.y;
      while (y < last && blocks(line, y + 1)) ++y;
      const double top = y + 1 - slack - from_.y;
      lit.add({beam.low, std::min(beam.high, bottom / (bottom < 0 ? near + slack : far - slack))});
      beam.low = std::max(beam.low, top / (top < 0 ? far - slack : near + slack));
    }
    lit.add(beam);
  }

  const Habitat& habitat_;
  CellGrid::Reader cells_;
  Point from_;
  bool is_upright_;
  int way_;
  std::size_t cells_seen_ = 0;
};

}  // namespace

// A long line is followed from here, but what hides a buried place lies next to that.
bool FieldOfView::samples_a_wall(Point place) const {
  const Point back{from_.x - place.x, from_.y - place.y};
  const double length = std::max(std::abs(back.x), std::abs(back.y));
  for (double share = 1.1 / length; share < 0.5 && length > 16; share *= 2) {
    const Point sample{place.x + share * back.x, place.y + share * back.y};
    const Point off_center = Habitat::offset_to(Habitat::cell_at(sample), sample);
    if (habitat_->at(sample).blocks && std::max(std::abs(off_center.x), std::abs(off_center.y)) < 0.5 - slack)
      return true;
  }
  return false;
}

void FieldOfView::cast_shadows() {
  constexpr std::size_t cells_per_candidate = 3;
  constexpr std::size_t fewest_cells = 48;
  const std::size_t most_cells =
      fewest_cells + cells_per_candidate * std::exchange(next_cast_, 4 * next_cast_);
  Box lit = Box::around(from_, 1);
  for (int cone = 0; cone < 4 && !habitat_->at(from_).blocks; ++cone)
    Cone(*habitat_, from_, cone < 2, cone % 2 * 2 - 1).light(radius_, most_cells, lit);
  bounds_ = {{lit.low.x - slack, lit.low.y - slack}, {lit.high.x + slack, lit.high.y + slack}};
}

}  // namespace loam
