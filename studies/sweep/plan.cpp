#include "studies/sweep/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <sstream>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "loam/error.hpp"
#include "loam/scenario.hpp"
#include "sim/settings/memory.hpp"
#include "sim/state/fork.hpp"

namespace loam::studies {
namespace {

constexpr std::string_view seed_line = "with seed ";
constexpr std::string_view last_line = "\nall variants ";

std::optional<std::size_t> place_among(const std::vector<std::uint32_t>& seeds, std::uint64_t seed) {
  const auto found = std::ranges::lower_bound(seeds, seed);
  return found != seeds.end() && *found == seed ? std::optional<std::size_t>(found - seeds.begin())
                                                : std::nullopt;
}

// Each with its line end. Indented lines, such as a rule's with its caret, belong to the one before.
std::vector<std::string> faults_in(const std::string& report) {
  std::vector<std::string> faults;
  std::istringstream lines(report);
  for (std::string line; std::getline(lines, line); faults.back() += line + '\n') {
    if (faults.empty() || !line.starts_with(' ')) faults.emplace_back();
  }
  return faults;
}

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
    : first_seeds(seeds), seeds_(std::move(seeds)), keys_(std::move(keys)) {
  constexpr std::size_t most_faults = 20;
  const std::size_t count = count_variants(keys_, seeds_.size());
  std::set<std::string> seen;
  std::string report;
  for (std::size_t variant = 0; variant < count && seen.size() < most_faults; ++variant) {
    const std::vector<std::string> changes = changes_of(variant * seeds_.size());
    try {
      variants_.push_back(fitting_in_memory(load(changes)));
    } catch (const InputError& faults) {
      for (std::string& fault : faults_in(faults.what())) {
        if (seen.insert(fault).second)
          report += fault.insert(fault.find('\n'), fmt::format(" (with {})", fmt::join(changes, ", ")));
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

std::uint64_t SweepPlan::number_of(std::size_t run) const {
  const std::uint64_t variant = run / seeds_.size();
  if (const auto place = place_among(first_seeds, seed_of(run))) return variant * first_seeds.size() + *place;
  return (first_seeds.size() + seed_of(run)) * variants_.size() + variant;
}

std::uint64_t SweepPlan::seed_numbered(std::uint64_t number) const {
  const std::uint64_t row = number / variants_.size();
  return row < first_seeds.size() ? first_seeds[number % first_seeds.size()] : row - first_seeds.size();
}

std::optional<std::size_t> SweepPlan::run_numbered(std::uint64_t number) const {
  const auto place = place_among(seeds_, seed_numbered(number));
  if (!place) return std::nullopt;
  const bool is_first = number / variants_.size() < first_seeds.size();
  return (is_first ? number / first_seeds.size() : number % variants_.size()) * seeds_.size() + *place;
}

std::vector<std::uint32_t> SweepPlan::seeds_in(std::string_view text) {
  std::vector<std::uint32_t> seeds;
  if (text.find(last_line) == std::string_view::npos) return seeds;
  for (const std::string& line : split(text, '\n')) {
    if (line.starts_with(seed_line))
      std::from_chars(line.data() + seed_line.size(), line.data() + line.size(), seeds.emplace_back());
  }
  return seeds;
}

std::string SweepPlan::identity(const std::vector<std::uint32_t>& seeds) const {
  const auto text_of = [&](Settings variant) {
    variant.seed = seeds.front();
    return scenario_text(variant);
  };
  std::string text = counted(seeds.size(), "seed") + '\n';
  for (const std::uint32_t seed : seeds) text += fmt::format("{}{}\n", seed_line, seed);
  for (const auto& [key, values] : keys_) text += fmt::format("vary {}={}\n", key, fmt::join(values, ","));
  if (parent) text += fmt::format("forks at tick {} of {}\n", parent->origin.tick(), parent->hash);
  if (tables.metrics_every > 0) text += fmt::format("--metrics-every {}\n", tables.metrics_every);
  if (tables.organisms_every > 0) text += fmt::format("--organisms-every {}\n", tables.organisms_every);
  if (tables.lineage) text += "--lineage\n";
  const std::string all = hash_fields([&](FieldWriter& out) {
    for (const Settings& variant : variants_) out.text(text_of(variant));
  });
  return fmt::format("{}{}{}{}\n", text, text_of(variants_.front()), last_line, all);
}

}  // namespace loam::studies
