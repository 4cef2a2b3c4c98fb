#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "loam/settings.hpp"

namespace loam {

// Of what is allowed but hardly meant, in one world or in the variants of a sweep.
class Warnings {
 public:
  // What keeps a key from having an effect.
  struct IdleKey {
    std::string unless;
    bool is_set = false;  // Its value is not the default.
  };
  using IdleKeys = std::map<std::string, IdleKey>;

  // The settings must have passed their checks.
  void add(const Settings& variant);
  void add_line(std::string line) { others_.insert(std::move(line)); }

  // A key gets one if some variant sets it, and it has an effect in none.
  std::vector<std::string> lines() const;

 private:
  std::optional<IdleKeys> idle_;
  std::set<std::string> others_;
};

std::vector<std::string> warnings_of(const Settings& settings);

}  // namespace loam
