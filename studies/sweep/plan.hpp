#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/function_ref.hpp"
#include "sim/state/world_state.hpp"
#include "studies/sweep/run_tables.hpp"

namespace loam::studies {

inline constexpr std::size_t most_runs = 1'000'000;
inline constexpr std::size_t most_variants = 100'000;

struct VariedKey {
  std::string key;
  std::vector<std::string> values;  // As typed.
};

// The checkpoint that every run is a fork of.
struct Parent {
  std::string hash;
  Origin origin;
};

// Seeds times the values of each key. The first key changes slowest, and the seed fastest.
class SweepPlan {
 public:
  // `load` gives the settings with these "key=value" changes. Throws InputError with the faults of all
  // variants. The seeds ascend.
  SweepPlan(std::vector<std::uint32_t> seeds, std::vector<VariedKey> keys,
            FunctionRef<Settings(const std::vector<std::string>&)> load);

  const std::vector<VariedKey>& keys() const { return keys_; }
  const std::vector<std::uint32_t>& seeds() const { return seeds_; }
  std::size_t size() const { return variants_.size() * seeds_.size(); }
  const std::vector<Settings>& variants() const { return variants_; }

  std::uint32_t seed_of(std::size_t run) const { return seeds_[run % seeds_.size()]; }
  // Which of a key's values a run has.
  std::size_t choice_of(std::size_t run, std::size_t key) const;
  // The run that differs only in having the key's first value.
  std::size_t with_first_value(std::size_t run, std::size_t key) const {
    return run - choice_of(run, key) * variants_per_value(key) * seeds_.size();
  }
  const std::string& value_of(std::size_t run, std::size_t key) const {
    return keys_[key].values[choice_of(run, key)];
  }
  std::vector<std::string> changes_of(std::size_t run) const;
  const Settings& variant_of(std::size_t run) const { return variants_[run / seeds_.size()]; }
  Settings settings_of(std::size_t run) const;
  Origin origin_of(std::size_t run) const;

  // For a value that only spells an earlier one of its key otherwise, as 0.10 does 0.1, that one.
  std::optional<std::size_t> twin_of(std::size_t key, std::size_t choice) const {
    return twins_[key][choice];
  }
  // Whether the run has such a value, and so only repeats another.
  bool is_repeat(std::size_t run) const;

  // Equal only for sweeps whose runs of these seeds are equal.
  std::string identity(const std::vector<std::uint32_t>& seeds) const;
  // Those of an identity in the text. Empty if it holds no whole one.
  static std::vector<std::uint32_t> seeds_in(std::string_view text);

  // A folder knows each run by a number that stays when seeds are added. The runs of its first seeds count
  // from 0 in their order, and past them every other seed has a place for each variant.
  std::uint64_t number_of(std::size_t run) const;
  std::uint64_t seed_numbered(std::uint64_t number) const;
  // Empty if this plan lacks that seed.
  std::optional<std::size_t> run_numbered(std::uint64_t number) const;

  std::vector<std::uint32_t> first_seeds;  // Those that its folder began with.

  std::optional<Parent> parent;
  TableChoice tables;

 private:
  std::size_t variants_per_value(std::size_t key) const;
  std::vector<std::optional<std::size_t>> find_twins(std::size_t key) const;

  std::vector<std::uint32_t> seeds_;
  std::vector<VariedKey> keys_;
  std::vector<Settings> variants_;
  std::vector<std::vector<std::optional<std::size_t>>> twins_;
};

}  // namespace loam::studies
