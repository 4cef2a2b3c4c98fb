#include "sim/particles/hydrostatics/balance.hpp"

#include <algorithm>
#include <tuple>

#include "sim/particles/grid/constants.hpp"

namespace loam {
namespace {

constexpr double least_gain = 1e-6;  // In cells. It is more than any rounding.

}  // namespace

void Balance::start() {
  covers_.assign(1, {});
  runs_.clear();
}

// Both liquids are weighed in air.
Balance::CoverIndex Balance::add_cover(const Top& top, const Liquid& beneath) {
  const MaterialTable& materials = beneath.materials;
  const auto weight_of = [&](Cell it) { return materials[it].density - materials[materials.air()].density; };
  Cover cover{top.id, weight_of(top.material) / weight_of(beneath.material), 1.0 * top.highest,
              1.0 * top.highest, true};
  for (const std::optional<Face>& face : {top.covered, top.free}) {
    if (!face) continue;
    const Cover& above = covers_[face->above];
    const double low = above.level_at(face->trough, above.low_head);
    const double high = above.level_at(beneath.height(face->summit), above.high_head);
    cover.low_head = cover.is_trapped ? low : std::min(cover.low_head, low);
    cover.high_head = cover.is_trapped ? high : std::max(cover.high_head, high);
    cover.is_trapped = above.is_trapped;
    cover.outlet = beneath.above(face->summit);
    cover.above = face->above;
  }
  covers_.push_back(cover);
  return static_cast<CoverIndex>(covers_.size() - 1);
}

void Balance::add_sources(CoverIndex cover, CellCoord first, int length, Offset to_cover) {
  runs_.push_back({cover, first, length, to_cover, false});
}

void Balance::add_targets(CoverIndex cover, CellCoord first, int length, int side) {
  runs_.push_back({cover, first, length, {side, 0}, true});
}

void Balance::find_interfaces(const Liquid& liquid) {
  // No ties that matter: list_places puts the cells in order.
  std::ranges::sort(runs_, {}, [&](const Run& it) { return covers_[it.cover].id; });
  interfaces_.clear();
  for (const Run& run : runs_) {
    if (interfaces_.empty() || interfaces_.back().cover.id != covers_[run.cover].id)
      interfaces_.push_back({covers_[run.cover], {&run, 0}});
    Interface& it = interfaces_.back();
    it.runs = {it.runs.data(), &run + 1};
    const int height = liquid.height(run.first);
    if (run.is_target) {
      it.lowest_target = std::min(it.lowest_target.value_or(height), height);
    } else {
      it.highest_source = std::max(it.highest_source.value_or(height), height);
    }
  }
}

// Only those that could take part.
void Balance::list_places(const Liquid& liquid, const Interface& from, const Interface& to, int direction) {
  const auto is_downhill = [&](int source, int target) {
    return &from == &to ? source > target : from.source_level(source) > to.target_level(target);
  };
  sources_.clear();
  targets_.clear();
  for (const Run& run : from.runs) {
    if (run.is_target || !is_downhill(liquid.height(run.first), *to.lowest_target)) continue;
    for (int dx = 0; dx < run.length; ++dx) sources_.push_back({run.first + Offset{dx, 0}, run.way});
  }
  for (const Run& run : to.runs) {
    if (!run.is_target || !is_downhill(*from.highest_source, liquid.height(run.first))) continue;
    for (int dx = 0; dx < run.length; ++dx) targets_.push_back({run.first + Offset{dx, 0}, run.way});
  }
  const auto rank = [&](const Place& it, int sense) {
    return std::tuple(sense * liquid.height(it.cell), direction * it.cell.x, it.way.dy == 0,
                      direction * it.way.dx);
  };
  // No ties but between equals.
  std::ranges::sort(sources_, {}, [&](const Place& it) { return rank(it, -1); });
  std::ranges::sort(targets_, {}, [&](const Place& it) { return rank(it, 1); });  // No ties, as above.
}

// Brings air to this cell of a cover. Under a roof, what it held goes to where the cover can rise.
bool Balance::make_room(CellAccess& cells, const Liquid& liquid, const Cover& cover, CellCoord cell) const {
  if (lift_column(cells, liquid, cell)) return true;
  if (!cover.id || !liquid.bears(cells.at(cell)) ||
      !make_room(cells, liquid, covers_[cover.above], cover.outlet))
    return false;
  cells.swap_cells(cell, cover.outlet);
  return true;
}

std::uint64_t Balance::flatten(CellAccess& cells, const Liquid& liquid, int head) {
  const std::int64_t most = rules::flow_rate(liquid.materials[liquid.material].reach, head);
  std::int64_t moves = 0;
  for (auto from = sources_.begin(), to = targets_.begin();
       moves < most && from != sources_.end() && to != targets_.end() &&
       liquid.height(from->cell) > liquid.height(to->cell);) {
    if (!is_resting(cells, liquid, from->cell)) {
      ++from;
    } else if (!liquid.displaces(cells.at(to->cell))) {
      ++to;
    } else {
      cells.swap_cells(from->cell, to->cell);
      ++moves;
    }
  }
  return moves;
}

namespace {

// A cover sinks into the cell that the liquid has left.
void follow_with_cover(CellAccess& cells, const Liquid& liquid, CellCoord left, Offset way) {
  if (!liquid.bears(cells.at(left + way))) return;
  cells.swap_cells(left, left + way);
  lower_column(cells, liquid, left + way);
}

}  // namespace

// Each move may shift both covers' heads by a cell, as it does in a narrow neck, so it never overshoots.
std::uint64_t Balance::transfer(CellAccess& cells, const Liquid& liquid, const Interface& from,
                                const Interface& to) {
  const double shift = from.cover.weight + to.cover.weight;
  const auto gain_of = [&](CellCoord source, CellCoord target) {
    return from.source_level(liquid.height(source)) - to.target_level(liquid.height(target));
  };
  const std::int64_t most = rules::flow_rate(liquid.materials[liquid.material].reach,
                                             static_cast<int>(gain_of(sources_[0].cell, targets_[0].cell)));
  std::int64_t moves = 0;
  const auto can_give = [&](const auto& it) { return is_resting(cells, liquid, it.cell); };
  auto source = sources_.begin();
  for (auto [target, way] : targets_) {
    const int depth = static_cast<int>(std::max(gain_of(sources_[0].cell, target), 0.0));
    for (int jet = way.dx == 0 ? 1 : rules::jet_length(depth); jet > 0; --jet) {
      source = std::find_if(source, sources_.end(), can_give);
      if (moves == most || source == sources_.end() ||
          gain_of(source->cell, target) < least_gain + shift * static_cast<double>(moves))
        return moves;
      if (!make_room(cells, liquid, to.cover, target)) break;
      const CellCoord filled = way.dx == 0 ? target : next_in_jet(cells, liquid, target);
      cells.swap_cells(source->cell, filled);
      if (filled == target) target = target + way;
      ++moves;
      if (from.cover.id) follow_with_cover(cells, liquid, source->cell, source->way);
    }
  }
  return moves;
}

std::optional<std::uint64_t> Balance::settle(CellAccess& cells, const Liquid& liquid, int direction) {
  find_interfaces(liquid);
  std::optional<std::uint64_t> moves;
  // A trapped cover has no room to rise. It sinks only to let air into a sealed vessel.
  const auto source_rank = [](const Interface* it) {
    return std::pair(!it->cover.is_trapped, it->source_level(*it->highest_source));
  };
  const auto target_rank = [](const Interface* it) { return it->target_level(*it->lowest_target); };
  const Interface* from = nullptr;
  const Interface* to = nullptr;
  for (const Interface& it : interfaces_) {
    if (it.highest_source && (from == nullptr || source_rank(&it) > source_rank(from))) from = &it;
    if (it.lowest_target && !it.cover.is_trapped && (to == nullptr || target_rank(&it) < target_rank(to)))
      to = &it;
    if (!it.cover.id || *it.highest_source <= *it.lowest_target) continue;
    list_places(liquid, it, it, direction);
    moves = moves.value_or(0) + flatten(cells, liquid, *it.highest_source - *it.lowest_target);
  }
  if (from == nullptr || to == nullptr || from == to ||
      source_rank(from).second - target_rank(to) < least_gain)
    return moves;
  list_places(liquid, *from, *to, direction);
  return moves.value_or(0) + transfer(cells, liquid, *from, *to);
}

}  // namespace loam
