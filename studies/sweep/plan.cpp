#include "studies/sweep/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "loam/error.hpp"
#include "loam/scenario.hpp"
#include "sim/settings/memory.hpp"
#include "sim/state/fork.hpp"

namespace loam::studies {
namespace {

std::size_t count_variants(const std::vector<VariedKey>& keys, std::size_t seeds) {
  std::set<std::string> names;
  double variants = 1;
  for (const auto& [key, values] : keys) {
    if (key == "seed") throw InputError("--vary: seeds are varied with --seeds");
    if (!names.insert(key).second) throw InputError(fmt::format("--vary: {} is given twice", key));
    variants *= static_cast<double>(values.size());
  }
  if (variants > most_variants || variants * static_cast<double>(seeds) > most_runs) {
    throw InputError(fmt::format(
        "a sweep has at most {} variants and {} runs, and this one has {:.0f} and {:.0f}",
        with_commas(most_variants), with_commas(most_runs), variants, variants * static_cast<double>(seeds)));
  }
  return static_cast<std::size_t>(variants);
}

}  // namespace

SweepPlan::SweepPlan(std::vector<std::uint32_t> seeds, std::vector<VariedKey> keys,
                     FunctionRef<Settings(const std::vector<std::string>&)> load)
    : seeds_(std::move(seeds)), keys_(std::move(keys)) {
  constexpr std::size_t most_faults = 20;
  const std::size_t count = count_variants(keys_, seeds_.size());
  std::set<std::string> seen;
  std::string report;
  for (std::size_t variant = 0; variant < count && seen.size() < most_faults; ++variant) {
    const std::vector<std::string> changes = changes_of(variant * seeds_.size());
    try {
      variants_.push_back(fitting_in_memory(load(changes)));
    } catch (const InputError& faults) {
      for (const std::string& fault : split(faults.what(), '\n')) {
        if (seen.insert(fault).second)
          report += fmt::format("{} (with {})\n", fault, fmt::join(changes, ", "));
      }
      if (changes.empty()) throw;
    }
  }
  if (!report.empty()) throw InputError(std::string(trimmed(report)));
  for (std::size_t key = 0; key < keys_.size(); ++key) twins_.push_back(find_twins(key));
}

// How many variants in a row share a value of the key.
std::size_t SweepPlan::variants_per_value(std::size_t key) const {
  std::size_t count = 1;
  for (std::size_t later = key + 1; later < keys_.size(); ++later) count *= keys_[later].values.size();
  return count;
}

std::vector<std::optional<std::size_t>> SweepPlan::find_twins(std::size_t key) const {
  std::vector<std::optional<std::size_t>> twins(keys_[key].values.size());
  std::map<std::uint64_t, std::size_t> first_with_text;
  for (std::size_t choice = 0; choice < twins.size(); ++choice) {
    const std::string text = scenario_text(variants_[choice * variants_per_value(key)]);
    const auto [first, is_new] = first_with_text.emplace(hash_text(text), choice);
    if (!is_new) twins[choice] = first->second;
  }
  return twins;
}

bool SweepPlan::is_repeat(std::size_t run) const {
  for (std::size_t key = 0; key < keys_.size(); ++key) {
    if (twin_of(key, choice_of(run, key))) return true;
  }
  return false;
}

std::size_t SweepPlan::choice_of(std::size_t run, std::size_t key) const {
  return run / seeds_.size() / variants_per_value(key) % keys_[key].values.size();
}

std::vector<std::string> SweepPlan::changes_of(std::size_t run) const {
  std::vector<std::string> changes;
  changes.reserve(keys_.size());
  for (std::size_t key = 0; key < keys_.size(); ++key)
    changes.push_back(keys_[key].key + '=' + value_of(run, key));
  return changes;
}

Settings SweepPlan::settings_of(std::size_t run) const {
  Settings settings = variant_of(run);
  settings.seed = seed_of(run);
  return settings;
}

Origin SweepPlan::origin_of(std::size_t run) const {
  return parent ? forked(parent->origin, settings_of(run), parent->hash) : Origin{settings_of(run)};
}

std::string SweepPlan::identity() const {
  std::string text =
      fmt::format("{}\nwith seed {}\n", counted(seeds_.size(), "seed"), fmt::join(seeds_, "\nwith seed "));
  for (const auto& [key, values] : keys_) text += fmt::format("vary {}={}\n", key, fmt::join(values, ","));
  if (parent) text += fmt::format("forks at tick {} of {}\n", parent->origin.tick(), parent->hash);
  if (tables.metrics_every > 0) text += fmt::format("--metrics-every {}\n", tables.metrics_every);
  if (tables.organisms_every > 0) text += fmt::format("--organisms-every {}\n", tables.organisms_every);
  if (tables.lineage) text += "--lineage\n";
  const std::string all = hash_fields([&](FieldWriter& out) {
    for (std::size_t run = 0; run < size(); run += seeds_.size()) out.text(scenario_text(settings_of(run)));
  });
  return fmt::format("{}{}\nall variants {}\n", text, scenario_text(settings_of(0)), all);
}

}  // namespace loam::studies
