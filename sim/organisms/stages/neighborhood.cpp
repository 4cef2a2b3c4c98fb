#include "sim/organisms/stages/neighborhood.hpp"

#include <limits>

namespace loam {

Neighborhood::Source* Neighborhood::source_of(const Population& population) {
  const auto found =
      std::ranges::find(sources_, &population, [](const Source& it) { return &it.population; });
  return found == sources_.end() ? nullptr : &*found;
}

// The index of each source pays for every cell, so those must not be mostly empty.
bool Neighborhood::suits_an_index_of_cells() const {
  constexpr std::size_t cells_for_each = 16;
  std::size_t count = 0;
  for (const Source& it : sources_) {
    if (!it.population.species.exclusive) return false;
    count += it.population.organisms.size();
  }
  const double cells = (space_.width + 1) * space_.height * static_cast<double>(sources_.size());
  return cells <= std::min(static_cast<double>(cells_for_each * count), 0x1p31);
}

void Neighborhood::plan(std::span<const SpeciesBlock> blocks, double usual_radius, bool cuts_finely) {
  if (sources_.empty()) return;
  blocks_ = blocks;
  first_rows_.assign(1, 0);
  for (const SpeciesBlock& it : blocks) first_rows_.push_back(first_rows_.back() + it.organisms().count);
  records_.resize(first_rows_.back() * (planes_.size() - 1));

  // On a torus, a stencil must not meet itself.
  constexpr double widest_stencil = 9;
  const double widest = std::min(
      widest_stencil, space_.wraps ? std::floor(std::min(space_.width, space_.height) / 2) : widest_stencil);
  const bool has_cells = usual_radius < widest && suits_an_index_of_cells();
  stencil_limit_ = has_cells ? widest * widest : -std::numeric_limits<double>::infinity();
  const std::size_t entries_per_band = cuts_finely ? 32 : 512;
  bands_.clear();
  std::size_t places = 0;
  for (Source& it : sources_) {
    const std::size_t count = it.population.organisms.size();
    const double gap = std::sqrt(space_.width * space_.height / static_cast<double>(count + 1));
    if (has_cells) {
      it.index.plan_cells(entries_per_band);
    } else {
      it.index.plan(std::max(usual_radius, 2 * gap), entries_per_band);
    }
    it.first_place = static_cast<std::uint32_t>(std::exchange(places, places + count));
    it.first_job = std::ranges::find(blocks, &it.population, &SpeciesBlock::population) - blocks.begin();
    for (std::size_t band = 0; band < it.index.band_count(); ++band) bands_.push_back({&it, band});
  }
  for (language::Plane& it : planes_) it.resize(places + spare_places);
}

void Neighborhood::publish(std::size_t job, std::span<const double* const> columns) {
  const SpeciesBlock& block = blocks_[job];
  PlaceIndex& index = source_of(*block.population)->index;
  index.add_block(block.index, nullptr);
  const std::size_t width = planes_.size() - 1;
  auto* const records = records_.data() + first_rows_[job] * width;
  for (std::size_t column = 2; column < columns.size(); ++column) {
    const double* const values = columns[column];
    for (std::size_t place = 0; const auto& it : index.added_by(block.index))
      records[place++ * width + column / 2 - 1][column % 2] = values[it.lane];
  }
}

void Neighborhood::sort(std::size_t band, std::size_t worker) {
  Source& source = *bands_[band].source;
  const std::span<const IndexEntry> sorted = source.index.sort_band(bands_[band].number, worker);
  const std::size_t first = source.first_place + (sorted.data() - source.index.entries().data());
  const std::size_t* const first_rows = first_rows_.data() + source.first_job;
  const std::size_t width = planes_.size() - 1;
  const auto record_of = [&](const IndexEntry& it) {
    return records_.data() + (first_rows[it.block] + it.place) * width;
  };
  for (std::size_t plane = 0; plane <= width; ++plane) {
    auto* const places = planes_[plane].data() + first;
    for (std::size_t i = 0; i < sorted.size(); i += 4) prefetch_far(places + i);
  }
  for (auto* place = planes_[0].data() + first; const IndexEntry& it : sorted) {
    prefetch_far(record_of(it));
    *place++ = {it.at.x, it.at.y};
  }
  for (std::size_t plane = 0; plane < width; ++plane) {
    for (auto* place = planes_[plane + 1].data() + first; const IndexEntry& it : sorted)
      *place++ = record_of(it)[plane];
  }
}

Neighborhood::Location Neighborhood::locate(double member) const {
  const auto place = static_cast<std::uint32_t>(member - 1);
  const Source& source = *(std::ranges::upper_bound(sources_, place, {}, &Source::first_place) - 1);
  const IndexEntry& entry = source.index.entries()[place - source.first_place];
  return {{&source.population, entry.block}, entry.lane, source.first_job + entry.block};
}

std::vector<double> Neighborhood::members_near(std::uint32_t place, language::SpeciesSet species,
                                               double squared_reach) const {
  std::vector<double> found;
  if (squared_reach < 0) return found;
  const Point own = position(place);
  const double window = space_.padded(std::min(std::sqrt(squared_reach), 2 * (space_.width + space_.height)));
  for (const Source& source : sources_) {
    if ((species >> source.population.index & 1) == 0) continue;
    const auto look_from = [&](Point from, int /*columns*/, int /*rows*/) {
      const auto [low, high] = Box::around(from, window);
      source.index.for_each_run(low, high,
                                [&](const auto& /*strip*/, std::uint32_t first, std::uint32_t end) {
                                  for (std::uint32_t other = source.first_place + first;
                                       other < source.first_place + end; ++other) {
                                    if (other != place && sees(own, position(other), squared_reach))
                                      found.push_back(other + 1);
                                  }
                                });
    };
    look_from(own, 0, 0);
    space_.for_each_copy(own, window, look_from);
  }
  // No ties but between copies of one member.
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

std::uint64_t Neighborhood::held_bytes() const {
  std::uint64_t bytes = resident_bytes_of(first_rows_, bands_, records_);
  for (const language::Plane& it : planes_) bytes += resident_bytes_of(it);
  for (const Source& it : sources_) bytes += it.index.held_bytes();
  return bytes;
}

}  // namespace loam
