#include "sim/organisms/systems/vacancies.hpp"

#include <algorithm>
#include <functional>

namespace loam::vacancies {
namespace {

std::uint64_t grant_from(std::uint64_t lowest_lot, std::span<Applications> blocks) {
  std::uint64_t total = 0;
  for (auto& [applicants, granted] : blocks) {
    granted = std::ranges::upper_bound(applicants, lowest_lot, std::greater{}, &Applicant::lot) -
              applicants.begin();
    total += granted;
  }
  return total;
}

}  // namespace

void apply(const Troop& troop, std::uint64_t tick, const LaneSet& victims, Applications& applications) {
  std::vector<Applicant>& applicants = applications.applicants;
  applicants.clear();
  const Rules& rules = troop.rules();
  const std::uint64_t room = troop.population->vacancies();
  if (!rules.reproduction.enabled || room == 0) return;
  const OrganismBlock& block = troop.block();
  const Dice lots = rules.dice(LifePurpose::vacancy, tick);
  const double enough = rules.reproduction.threshold * rules.organisms.max_energy;
  const double old_enough = rules.reproduction.min_age;
  for (std::size_t lane = 0; lane < block.count; ++lane) {
    if (std::min(block.energy[lane] - enough, block.age[lane] - old_enough) >= 0 && !victims.contains(lane))
      applicants.push_back({lots.with(block.id[lane]).bits(), lane});
  }
  const auto hopeful = static_cast<std::ptrdiff_t>(std::min<std::uint64_t>(applicants.size(), room));
  // No ties: different ids have different lots.
  std::ranges::partial_sort(applicants, applicants.begin() + hopeful, std::greater{}, &Applicant::lot);
  applicants.resize(hopeful);
}

void grant(std::span<Applications> blocks, std::uint64_t vacancies) {
  std::uint64_t lowest_lot = 0;
  std::uint64_t granted = grant_from(lowest_lot, blocks);
  if (granted <= vacancies) return;
  for (std::uint64_t step = std::uint64_t{1} << 63; granted != vacancies; step /= 2) {
    granted = grant_from(lowest_lot + step, blocks);
    if (granted > vacancies) lowest_lot += step;
  }
}

std::span<const Applicant> parents(Applications& applications) {
  applications.applicants.resize(applications.granted);
  // No ties: each applies once.
  std::ranges::sort(applications.applicants, {}, &Applicant::lane);
  return applications.applicants;
}

}  // namespace loam::vacancies
