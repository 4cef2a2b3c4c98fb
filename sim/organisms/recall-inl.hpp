// What an organism's memory can say about a query, without asking the grid.

#if defined(LOAM_RECALL_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LOAM_RECALL_INL
#undef LOAM_RECALL_INL
#else
#define LOAM_RECALL_INL
#endif

#include "sim/organisms/lanes-inl.hpp"
#include "sim/organisms/organism_store.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {

// A bit for each lane.
struct Recall {
  std::uint64_t within;  // The remembered food is within the radius.
  std::uint64_t unsure;  // Other food may be within the radius, and no further away than that.
};

template <class Real>
HWY_INLINE Recall recall(const OrganismBlock& block, std::size_t lane, Real radius) {
  const Real dx = load<Real>(block.memory.food_x, lane) - load<Real>(block.x, lane);
  const Real dy = load<Real>(block.memory.food_y, lane) - load<Real>(block.y, lane);
  const Real distance = dx * dx + dy * dy;
  const Real clearance = load<Real>(block.memory.clearance, lane);
  return {bits(distance <= radius * radius),
          bits(clearance <= radius) & ~bits(distance < clearance * abs(clearance))};
}

}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
