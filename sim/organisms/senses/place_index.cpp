#include "sim/organisms/senses/place_index.hpp"

#include <limits>
#include <numeric>

namespace loam {

void PlaceIndex::plan(double strip_height, std::size_t entries_per_band) {
  const std::size_t count = population_.organisms.size();
  const std::size_t most_strips = std::min<std::size_t>(count / 2 + 1, 1 << 30);
  const auto strips = static_cast<std::size_t>(
      std::clamp(space_.height / strip_height, 1.0, static_cast<double>(most_strips)));
  has_cells_ = false;
  cut_into(strips, count, entries_per_band);
}

void PlaceIndex::plan_cells(std::size_t entries_per_band) {
  has_cells_ = true;
  cut_into(static_cast<std::size_t>(space_.height), static_cast<std::size_t>(space_.width * space_.height),
           entries_per_band);
}

void PlaceIndex::cut_into(std::size_t strips, std::size_t buckets, std::size_t entries_per_band) {
  const std::size_t count = population_.organisms.size();
  strips_per_unit_ = static_cast<double>(strips) / space_.height;
  last_strip_ = static_cast<double>(strips - 1);

  const std::size_t wanted_bands = std::min(count / entries_per_band + 1, most_bands);
  for (band_shift_ = 0; (strips - 1) >> band_shift_ >= wanted_bands;) ++band_shift_;
  bands_in_use_ = ((strips - 1) >> band_shift_) + 1;
  partition_.prepare(population_.organisms.blocks().size(), bands_in_use_);
  strips_.resize(strips);
  starts_.resize(buckets + strips);
  entries_.resize(count);
  if (lattice_) marks_.resize(count + spare_marks);
}

void PlaceIndex::add_block(std::size_t block, const Vectors* ahead) {
  const OrganismBlock& it = population_.organisms.blocks()[block];
  const Reads sight = population_.traits_of(it).sight;
  Column<std::uint8_t> bands;
  for (std::size_t lane = 0; lane < it.count; ++lane)
    bands[lane] = static_cast<std::uint8_t>(strip_of(it.y[lane]) >> band_shift_);
  partition_.send(block, it.used(bands), [&](std::size_t lane, std::uint16_t place, Arrival& entry) {
    entry.at = it.positions()[lane];
    entry.sight = sight[lane];
    entry.lane = static_cast<std::uint16_t>(lane);
    entry.place = place;
    if (ahead == nullptr) return;
    entry.ahead_x = Lattice::heading_steps(ahead->x[lane]);
    entry.ahead_y = Lattice::heading_steps(ahead->y[lane]);
  });
}

void PlaceIndex::measure_strips(std::span<const Member> members, std::uint32_t first_entry,
                                std::span<Strip> strips) {
  constexpr double far = std::numeric_limits<double>::infinity();
  std::ranges::fill(strips, Strip{.left = far, .right = -far});
  const auto include = [](Strip& strip, const Arrival& it) {
    ++strip.end;
    strip.left = std::min(strip.left, it.at.x);
    strip.right = std::max(strip.right, it.at.x);
  };
  if (strips.size() == 1) {  // In memory, each step would wait for the last.
    Strip only = strips.front();
    for (const Member& it : members) include(only, *it.arrival);
    strips.front() = only;
  } else {
    for (const Member& it : members) include(strips_[strip_of(it.arrival->at.y)], *it.arrival);
  }
  for (Strip& strip : strips) {
    const std::uint32_t count = strip.end;
    strip.first = first_entry;
    strip.first_bucket = first_entry + static_cast<std::uint32_t>(&strip - strips_.data());
    strip.bucket_count = count;
    strip.end = first_entry += count;
    if (count == 0) continue;
    const double width = space_.padded((strip.right - strip.left) / count);
    strip.buckets_per_unit = 1 / width;
    strip.bucket_width = space_.padded(width);
  }
}

std::span<const IndexEntry> PlaceIndex::sort_band(std::size_t band, std::size_t worker) {
  const auto first_entry = static_cast<std::uint32_t>(partition_.count_before(band));
  const std::size_t first_strip = band << band_shift_;
  const auto strips = std::span(strips_).subspan(
      first_strip, std::min(std::size_t{1} << band_shift_, strips_.size() - first_strip));
  if (has_cells_) {
    sort_by_cell(band, first_entry, strips);
  } else {
    sort_by_bucket(band, first_entry, strips, workers_[worker].members);
  }
  return entries().subspan(first_entry, strips.back().end - first_entry);
}

// A counting sort. It fills each bucket from its end, which leaves the bucket's start behind.
void PlaceIndex::sort_by_bucket(std::size_t band, std::uint32_t first_entry, std::span<Strip> strips,
                                std::vector<Member>& members) {
  members.resize(partition_.count_before(band + 1) - first_entry);
  partition_.for_each_in(band, [next = members.begin()](std::size_t block, const Arrival& it) mutable {
    prefetch_far(&it);
    *next++ = {&it, static_cast<std::uint32_t>(block)};
  });
  measure_strips(members, first_entry, strips);

  const auto starts = std::span(starts_).subspan(strips.front().first_bucket, members.size() + strips.size());
  std::ranges::fill(starts, 0);
  starts[0] = first_entry;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Point at = members[i].arrival->at;
    const Strip& strip = strips.size() == 1 ? strips.front() : strips_[strip_of(at.y)];
    ++starts_[members[i].bucket = strip.first_bucket + bucket_of(strip, at.x)];
    prefetch_far(&entries_[first_entry + i]);
    if (lattice_) prefetch_far(&marks_[first_entry + i]);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const auto [it, block, bucket] : members) {
    const std::uint32_t entry = --starts_[bucket];
    entries_[entry] = {it->at, it->sight, block, it->lane, it->place};
    if (lattice_) marks_[entry] = lattice_->mark(it->at, it->ahead_x, it->ahead_y);
  }
}

// The same, where no cell holds two.
void PlaceIndex::sort_by_cell(std::size_t band, std::uint32_t first_entry, std::span<Strip> strips) {
  const auto width = static_cast<std::uint32_t>(space_.width);
  const auto start_at = [all = starts_.data(), width](Point at) -> std::uint32_t& {
    return all[static_cast<std::int64_t>(at.y) * (width + 1) + static_cast<std::int64_t>(at.x)];
  };
  auto bucket = static_cast<std::uint32_t>((band << band_shift_) * (width + 1));
  const auto starts = std::span(starts_).subspan(bucket, strips.size() * (width + 1));
  std::ranges::fill(starts, 0);
  partition_.for_each_in(band, [&](std::size_t /*block*/, const Arrival& it) { start_at(it.at) = 1; });
  for (std::uint32_t& it : starts) it = std::exchange(first_entry, first_entry + it);
  partition_.for_each_in(band, [&, entries = entries_.data()](std::size_t block, const Arrival& it) {
    entries[start_at(it.at)] = {it.at, it.sight, static_cast<std::uint32_t>(block), it.lane, it.place};
  });
  for (Strip& it : strips) {
    it = {starts_[bucket], starts_[bucket + width], bucket, width, 0, space_.width, 1, 1};
    bucket += width + 1;
  }
}

std::size_t PlaceIndex::prefetch_above(std::size_t first, std::size_t end) const {
  const int number = strip_of(entries_[first].at.y);
  const std::size_t above = strips_[number].end - strips_[number].first;
  for (std::size_t i = first + above; i < std::min(end + above, entries_.size()); i += 16)
    prefetch_far(&starts_[i + number]);
  return above;
}

void PlaceIndex::prefetch_around(std::size_t first, std::size_t end) const {
  for (std::size_t i = first; i < end; ++i) prefetch_far(&entries_[i]);
  const std::size_t above = prefetch_above(first, end);
  for (std::size_t i = first + above; i < std::min(end + above, entries_.size()); i += 4)
    prefetch_far(&marks_[i]);
}

std::uint64_t PlaceIndex::held_bytes() const {
  std::uint64_t bytes =
      partition_.held_bytes() + resident_bytes_of(workers_, strips_, starts_, entries_, marks_);
  for (const Worker& it : workers_) bytes += resident_bytes_of(it.members);
  return bytes;
}

}  // namespace loam
