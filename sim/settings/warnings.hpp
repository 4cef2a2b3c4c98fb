#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/settings/inheritance.hpp"

namespace loam {

// Of what is allowed but hardly meant, in one world or in the variants of a sweep.
class Warnings {
 public:
  // What keeps a key from having an effect.
  struct IdleKey {
    std::string unless;
    bool is_set = false;      // Its value is not the default.
    bool may_matter = false;  // To a controller or an edit, of which settings know nothing.
  };
  using IdleKeys = std::map<std::string, IdleKey>;

  // The settings must have passed their checks.
  void add(const Settings& variant);
  void add(const WrittenSettings& variant);
  void add_line(std::string line) { others_.insert(std::move(line)); }

  // A key gets one if some variant sets it, and it has an effect in none.
  std::vector<std::string> lines() const;

  // Throws InputError for each of these keys whose change cannot have an effect in any variant. One that is
  // only set has just its warning if another change decides that, as in the control arm of an experiment.
  void refuse_idle(const KeyNames& changed, const KeyNames& varied = {}) const;

 private:
  // The shared keys that no species inherits, each with the keys to change in its place.
  std::optional<std::map<std::string, std::string>> overridden_;
  std::optional<IdleKeys> idle_;
  std::set<std::string> others_;
};

std::vector<std::string> warnings_of(const Settings& settings);

}  // namespace loam
