// On a well filled lattice, a group is one run of places for each row of the cells within reach.

#if defined(LOAM_STENCIL_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LOAM_STENCIL_INL
#undef LOAM_STENCIL_INL
#else
#define LOAM_STENCIL_INL
#endif

#include "core/wide-inl.hpp"
#include "sim/organisms/stages/neighbor_search.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

inline constexpr hn::CappedTag<std::uint32_t, 8> run_places;
inline constexpr std::size_t longest_stencil_run = hn::MaxLanes(run_places);

HWY_INLINE void shape_stencil(neighbor_search::Stencil& it, int squared_reach, const Space& space) {
  const auto span_at = [&](int up) { return static_cast<int>(std::sqrt(squared_reach - up * up)); };
  const auto add = [&, stride = static_cast<std::ptrdiff_t>(space.width) + 1](int up, int left, int end) {
    for (int right = 0; left < end; left = right) {
      right = std::min(left + static_cast<int>(longest_stencil_run), end);
      it.runs.push_back({up, left, right, up * stride + left, up * stride + right});
    }
  };
  it.squared_reach = squared_reach;
  it.radius = span_at(0);
  it.runs.clear();
  for (int up = -it.radius; up <= it.radius; ++up) {
    if (up == 0) add(0, -it.radius, 0);
    add(up, up == 0 ? 1 : -span_at(up), span_at(up) + 1);
  }
}

// Appends the members that one source has in a stencil.
class StencilSearch {
 public:
  HWY_INLINE explicit StencilSearch(const Neighborhood::Source& source)
      : starts_(source.index.cell_starts()),
        first_place_(source.first_place),
        width_(static_cast<int>(source.index.space().width)),
        height_(static_cast<int>(source.index.space().height)),
        wraps_(source.index.space().wraps) {}

  HWY_INLINE bool is_inside(CellCoord own, int radius) const {
    return std::min({own.x, own.y, width_ - 1 - own.x, height_ - 1 - own.y}) >= radius;
  }

  // These return the new end of the list.
  HWY_INLINE std::uint32_t* inside(const neighbor_search::Stencil& stencil, CellCoord own,
                                   std::uint32_t* members) const {
    const std::uint32_t* const starts = row_at(own.y) + own.x;
    for (const auto& it : stencil.runs) members = append(starts[it.start], starts[it.end], members);
    return members;
  }

  HWY_NOINLINE std::uint32_t* at_an_edge(const neighbor_search::Stencil& stencil, CellCoord own,
                                         std::uint32_t* members) const {
    for (const auto& it : stencil.runs) {
      const int y = wraps_ ? (own.y + it.up + height_) % height_ : own.y + it.up;
      if (y < 0 || y >= height_) continue;
      const auto append_from = [&](int x) HWY_ATTR {
        const auto start_at = [&](int offset) { return row_at(y)[std::clamp(x + offset, 0, width_)]; };
        members = append(start_at(it.left), start_at(it.right), members);
      };
      append_from(own.x);
      if (wraps_) append_from(own.x + it.left < 0 ? own.x + width_ : own.x - width_);
    }
    return members;
  }

 private:
  const std::uint32_t* row_at(std::ptrdiff_t y) const { return starts_ + y * (width_ + 1); }

  HWY_INLINE std::uint32_t* append(std::uint32_t first, std::uint32_t end, std::uint32_t* members) const {
    const auto places = hn::Add(hn::Add(hn::Iota(run_places, 0), hn::Set(run_places, first_place_)),
                                hn::Set(run_places, first));
    hn::StoreU(hn::Add(places, places), run_places, members);
    return members + (end - first);
  }

  const std::uint32_t* starts_;
  std::uint32_t first_place_;
  int width_, height_;
  bool wraps_;
};

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
