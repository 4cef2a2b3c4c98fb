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

// A row of cells and what lies around it. `own` can be read one past each end.
struct Stencil {
  const float* below;
  const float* own;
  const float* above;
  float west;
  float east;
};

constexpr std::size_t lookahead = std::size_t{8} * chunk_side;
constexpr std::size_t stride_of_shares = chunk_side + 16;

template <bool Conducts>
HWY_INLINE void diffuse_row(const Stencil row, const float* shares, Singles rate, Singles survival,
                            float* results) {
  constexpr std::size_t lanes = Singles::count;
#pragma GCC unroll 8
  for (std::size_t x = 0; x < chunk_side; x += lanes) {
    const Singles own = Singles::at(row.own + x);
    Singles west = Singles::at(row.own + x - 1);
    Singles east = Singles::at(row.own + x + 1);
    if (x == 0) west = choose(SinglesMask::first(1), row.west, west);
    if (x + lanes == chunk_side) east = choose(SinglesMask::first(lanes - 1), east, row.east);
    const auto flow = [&](Singles other, std::ptrdiff_t offset) HWY_ATTR {
      if constexpr (Conducts)
        return (other - own) * min(Singles::at(shares + x), Singles::at(shares + x + offset));
      return other - own;
    };
    constexpr auto up = static_cast<std::ptrdiff_t>(stride_of_shares);
    const Singles inflow = (flow(west, -1) + flow(east, 1)) +
                           (flow(Singles::at(row.below + x), -up) + flow(Singles::at(row.above + x), up));
    const Singles value = (own + rate * inflow) * survival;
    only_if(abs(value) >= least_field_value, value).store(results + x);
  }
}

template <bool Conducts>
HWY_INLINE void diffuse(const Diffusion& it, const CellBox& rows, const float* shares, float* results) {
  const auto first_at = [&](int x, int y) {
    return &it.grid.fields->at(it.field, it.grid.shape.resolved({x, y}));
  };
  const float* own = first_at(rows.left, rows.bottom);
  const float* west = first_at(rows.left - 1, rows.bottom);
  const float* east = first_at(rows.right, rows.bottom);
  const float* below = first_at(rows.left, rows.bottom - 1);
  const float* const beyond = first_at(rows.left, rows.top);
  const Singles rate = it.rate;
  const Singles survival = it.survival;
  const int width = rows.width();
  for (int left = rows.height(); left > 0; --left) {
    Stencil row{below, own, left == 1 ? beyond : own + chunk_side, *west, *east};
    std::array<float, chunk_side + 2> narrow;
    if (width < chunk_side) {
      narrow.fill(*east);
      std::copy_n(own, width, &narrow[1]);
      row.own = &narrow[1];
    }
    // The chunk to the east is likely the next job.
    for (int x = 0; x < chunk_side; x += 16) {
      prefetch_far(east + lookahead + x);
      prefetch_line(own + lookahead + x);
      prefetch_line(results + lookahead + x);
    }
    diffuse_row<Conducts>(row, shares, rate, survival, results);
    if (width < chunk_side) std::fill(results + width, results + chunk_side, 0);
    below = std::exchange(own, own + chunk_side);
    west += chunk_side;
    east += chunk_side;
    results += chunk_side;
    if constexpr (Conducts) shares += stride_of_shares;
  }
}

HWY_FLATTEN void diffuse_rows(const Diffusion& it, const CellBox& rows, float* results) {
  if (!it.shares) {
    diffuse<false>(it, rows, nullptr, results);
    return;
  }
  alignas(64) std::array<float, (chunk_side + 3) * stride_of_shares> shares;
  if (rows.width() < chunk_side) std::fill_n(shares.begin(), (rows.height() + 3) * stride_of_shares, 0);
  it.grid.read_by_material(*it.shares, rows.grown_by(1), &shares[15], stride_of_shares);
  diffuse<true>(it, rows, &shares[16 + stride_of_shares], results);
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
