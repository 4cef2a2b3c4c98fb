#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/fields/diffusion.cpp"
#include <hwy/foreach_target.h>

#include "core/prefetch.hpp"
#include "core/singles-inl.hpp"
#include "sim/fields/diffusion.hpp"
#include "sim/particles/terrain.hpp"
#include "sim/settings/check_fields.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

constexpr std::size_t lookahead = std::size_t{8} * chunk_side;
constexpr std::ptrdiff_t stride_of_shares = chunk_side + 16;

// What a row gains from above, the next loses to below, so each of those flows is computed once.
template <bool Conducts, bool IsNarrow>
HWY_NOINLINE HWY_FLATTEN void diffuse(const Diffusion& it, const CellBox& rows, const float* shares,
                                      float* results) {
  constexpr std::size_t lanes = Singles::count;
  const auto first_at = [&](int x, int y) {
    return &it.grid.fields->at(it.field, it.grid.shape.resolved({x, y}));
  };
  const auto flow = [&](std::size_t x, Singles difference, std::ptrdiff_t offset) HWY_ATTR {
    if constexpr (Conducts)
      return difference * min(Singles::at(shares + x), Singles::at(shares + x + offset));
    return difference;
  };
  const float* row = first_at(rows.left, rows.bottom);
  const float* west = first_at(rows.left - 1, rows.bottom);
  const float* east = first_at(rows.right, rows.bottom);
  const float* const beneath = first_at(rows.left, rows.bottom - 1);
  const float* const beyond = first_at(rows.left, rows.top);
  const Singles rate = it.rate;
  const Singles survival = it.survival;

  alignas(64) std::array<float, chunk_side> to_below;
  for (std::size_t x = 0; x < chunk_side; x += lanes)
    flow(x, Singles::at(row + x) - Singles::at(beneath + x), -stride_of_shares).store(&to_below[x]);
  for (int left = rows.height(); left > 0; --left) {
    const float* const above = left == 1 ? beyond : row + chunk_side;
    std::array<float, chunk_side + 2> narrow;  // The row, and then the cell to its east.
    if constexpr (IsNarrow) {
      narrow.fill(*east);
      std::copy_n(row, rows.width(), &narrow[1]);
    }
    const float* const middle = IsNarrow ? &narrow[1] : row;
#pragma GCC unroll 16
    for (std::size_t x = 0; x < chunk_side; x += lanes) {
      // The chunk to the east is likely the next job.
      if (x % 16 == 0) prefetch_far(east + lookahead + x);
      const Singles own = Singles::at(middle + x);
      Singles before = Singles::at(middle + x - 1);
      Singles after = Singles::at(middle + x + 1);
      if (x == 0) before = choose(SinglesMask::first(1), *west, before);
      if (x + lanes == chunk_side) after = choose(SinglesMask::first(lanes - 1), after, *east);
      const Singles from_above = flow(x, Singles::at(above + x) - own, stride_of_shares);
      const Singles inflow =
          (flow(x, before - own, -1) + flow(x, after - own, 1)) + (from_above - Singles::at(&to_below[x]));
      const Singles value = (own + rate * inflow) * survival;
      from_above.store(&to_below[x]);
      only_if(abs(value) >= least_field_value, value).store(results + x);
    }
    if constexpr (IsNarrow) std::fill(results + rows.width(), results + chunk_side, 0);
    if constexpr (Conducts) shares += stride_of_shares;
    row += chunk_side;
    west += chunk_side;
    east += chunk_side;
    results += chunk_side;
  }
}

void diffuse_rows(const Diffusion& it, const CellBox& rows, float* results) {
  const bool is_narrow = rows.width() < chunk_side;
  if (!it.shares) {
    (is_narrow ? diffuse<false, true> : diffuse<false, false>)(it, rows, nullptr, results);
    return;
  }
  alignas(64) std::array<float, (chunk_side + 3) * stride_of_shares> shares;
  if (is_narrow) std::fill_n(shares.begin(), (rows.height() + 3) * stride_of_shares, 0);
  it.grid.read_by_material(*it.shares, rows.grown_by(1), &shares[15], stride_of_shares);
  (is_narrow ? diffuse<true, true> : diffuse<true, false>)(it, rows, &shares[16 + stride_of_shares], results);
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {
namespace {

void diffuse_plainly(const Diffusion& it, const CellBox& rows, float* results) {
  for (int y = rows.bottom; y < rows.top; ++y) {
    for (int x = rows.left; x < rows.left + chunk_side; ++x)
      *results++ = x < rows.right ? it.value_at({x, y}) : 0;
  }
}

}  // namespace

HWY_EXPORT(diffuse_rows);

Diffusion::Diffusion(const Settings& settings, std::size_t its_field, bool is_last, const GridView& its_grid,
                     KernelChoice choice)
    : grid(its_grid),
      field(its_field),
      kernel_(choice.kernel == Kernel::tuned ? choice.isa.select(HWY_DISPATCH_TABLE(diffuse_rows))
                                             : diffuse_plainly) {
  const Field& it = settings.fields[field];
  rate = static_cast<float>(it.diffusion * settings.timestep / substeps_of(it, settings.timestep));
  survival = static_cast<float>(
      language::apply(language::Op::exponential, is_last ? -it.decay * settings.timestep : 0));
  for (Cell cell = 0; grid.terrain != nullptr && rate > 0 && cell < grid.terrain->materials().wall();
       ++cell) {
    for (const auto& [name, share] : grid.terrain->materials()[cell].conducts) {
      if (name != it.name || share == 1) continue;
      if (!shares) shares.emplace().fill(1);
      (*shares)[cell] = static_cast<float>(share);
    }
  }
}

language::LayerSet Diffusion::layers() const {
  return language::only_layer(layers::first_field + static_cast<std::uint32_t>(field)) |
         (shares ? language::only_layer(layers::material) : 0);
}

float Diffusion::value_at(CellCoord cell) const {
  const float own = grid.fields->at(field, cell);
  const auto flow = [&](Offset offset) {
    const CellCoord other = grid.shape.resolved(cell + offset);
    const float share =
        shares ? std::min((*shares)[grid.terrain->at(cell)], (*shares)[grid.terrain->at(other)]) : 1;
    return (grid.fields->at(field, other) - own) * share;
  };
  const float inflow = (flow({-1, 0}) + flow({1, 0})) + (flow({0, -1}) + flow({0, 1}));
  return as_stored((own + rate * inflow) * survival);
}

}  // namespace loam
#endif
