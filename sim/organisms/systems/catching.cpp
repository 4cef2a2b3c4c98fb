#include "sim/organisms/systems/catching.hpp"

#include <algorithm>
#include <limits>

#include "core/exact_math.hpp"
#include "sim/organisms/stores/variables.hpp"

namespace loam {
namespace {

double strikes_per_tick(double catch_chance, double dt) {
  return catch_chance < 1 ? -exact::log1p(-catch_chance) * dt / reference_time
                          : std::numeric_limits<double>::infinity();
}

// The time that any of them covers.
double duration_of(Contacts& contacts) {
  // No ties but between equals.
  std::ranges::sort(contacts);
  double sum = 0;
  double covered = 0;
  for (const auto& [from, until] : contacts) {
    sum += std::max(until - std::max(from, covered), 0.0);
    covered = std::max(covered, until);
  }
  return sum;
}

}  // namespace

Catching::Catching(const SpeciesBlock& hunters, std::span<const Waypoint> bent, const Habitat* habitat,
                   std::uint64_t tick, Kernel kernel)
    : hunters_(hunters),
      paths_{hunters.organisms(), hunters.rules().dt, bent},
      habitat_(habitat),
      waits_(hunters.rules().dice(LifePurpose::strike, tick)),
      priorities_(hunters.rules().dice(LifePurpose::contest, tick)),
      kernel_(kernel),
      own_chances_(variables::column_of(hunters, variables::catch_chance)),
      strikes_per_tick_(strikes_per_tick(hunters.population->species.catch_chance, paths_.dt)) {}

double Catching::reach_to(const Prey& prey) const {
  return hunters_.rules().organisms.radius + prey.index.population().rules.organisms.radius;
}

// Returns whether there were any.
bool Catching::add_contacts(const Path& path, const Prey& prey, const IndexEntry& victim, Point shift,
                            Contacts& contacts) const {
  const std::size_t before = contacts.size();
  const Path other(prey.index.population().organisms.blocks()[victim.block], victim.lane, paths_.dt,
                   prey.bent[victim.block]);
  path.for_each_contact(other, shift, reach_to(prey),
                        [&](double from, double until, Point own_place, Point place) {
                          if (habitat_ == nullptr || habitat_->is_clear(own_place, place))
                            contacts.emplace_back(from, until);
                        });
  return contacts.size() > before;
}

std::optional<Catch> Catching::sweep(std::size_t lane, const Path& path, std::span<const Prey> prey,
                                     Contacts& contacts) const {
  const Space space = hunters_.rules().space();
  std::optional<Catch> best;
  std::pair<double, std::uint64_t> best_rank;
  for (const Prey& kind : prey) {
    const PlaceIndex& index = kind.index;
    const double margin = space.padded(reach_to(kind) + kind.longest_stride);
    const auto [low, high] = path.bounds(margin);
    const auto search = [&](Point /*copy*/, int columns, int rows) {
      const Point shift{-columns * space.width, -rows * space.height};
      index.for_each_run(
          along(low, shift, -1), along(high, shift, -1),
          [&](const auto& /*strip*/, std::size_t first, std::size_t end) {
            for (const IndexEntry& it : index.entries().subspan(first, end - first)) {
              const bool is_self =
                  &index.population() == hunters_.population && it.block == hunters_.index && it.lane == lane;
              if (is_self || !add_contacts(path, kind, it, shift, contacts)) continue;
              const Point offset = along(offset_between(path.end(), it.at), shift, 1);
              const std::pair rank(squared_length(offset), priorities_.with(index.id_of(it)).bits());
              if (best && rank >= best_rank) continue;
              best = {&index.population(), {it.block, it.lane}, offset};
              best_rank = rank;
            }
          });
    };
    search(path.end(), 0, 0);
    space.for_each_copy(path.end(), margin + path.extent(), search);
  }
  return best;
}

std::optional<Catch> Catching::catch_by(std::size_t lane, std::span<const Prey> prey,
                                        Contacts& contacts) const {
  const double draw = waits_.with(paths_.block.id[lane]).unit();
  const double strikes = own_chances_ ? strikes_per_tick(own_chances_[lane], paths_.dt) : strikes_per_tick_;
  if (draw >= strikes) return std::nullopt;  // Which spares most logarithms.
  const double wait = -exact::log1p(-draw) / strikes;
  if (wait > 1) return std::nullopt;

  // The nearest alone mostly decides, and in a crowd it is far cheaper to find than all.
  const Path path = paths_[lane];
  NearestOrganism nearest({path.end(), hunters_.population, {hunters_.index, lane}}, nullptr, priorities_,
                          kernel_);
  for (const Prey& kind : prey)
    nearest.look_among(kind.index,
                       kind.index.space().padded(reach_to(kind) + kind.longest_stride + path.extent()));
  const IndexEntry* victim = nearest.found();
  if (victim == nullptr) return std::nullopt;
  const Prey& kind =
      *std::ranges::find(prey, &nearest.population(), [](const Prey& it) { return &it.index.population(); });
  const Point shift = offset_between(offset_between(path.end(), victim->at), nearest.offset());
  contacts.clear();
  if (add_contacts(path, kind, *victim, shift, contacts) && duration_of(contacts) >= wait)
    return Catch{&nearest.population(), {victim->block, victim->lane}, nearest.offset()};

  contacts.clear();
  const std::optional<Catch> caught = sweep(lane, path, prey, contacts);
  return duration_of(contacts) >= wait ? caught : std::nullopt;
}

}  // namespace loam
