#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "tests/support/worlds.hpp"

namespace loam::test {

// So many blanks of the species `ant`, in a world of 10 x 10, with the state a and b. `more` goes on in their
// table.
inline std::string ants_text(int count, const std::string& more) {
  return fmt::format(
      "timestep = 1\nworld = {{ width = 10, height = 10 }}\n"
      "[species.ant]\nbehavior = 'rules'\ninitial_count = {}\nstate = {{ a = 0, b = 0 }}\n{}\n",
      count, more);
}

inline Settings ants(int count, const std::string& more, const std::vector<std::string>& changes = {}) {
  return parse_scenario(ants_text(count, more), changes, "ants.toml");
}

inline std::vector<double> state_in(const World& world, const std::string& name,
                                    const std::string& species = "ant") {
  const std::vector<StateColumn> columns = world.state_of(species);
  return std::ranges::find(columns, name, &StateColumn::name)->values;
}

// Runs under both kernels, which must agree and stay valid.
inline World after(std::uint64_t ticks, const Settings& settings, Options options = {}) {
  options.validate_every = 1;
  World tuned(settings, options);
  World plain(settings, {.threads = 1, .kernel = Kernel::reference});
  tuned.run(ticks);
  plain.run(ticks);
  EXPECT_EQ(tuned.state_hash(), plain.state_hash());
  EXPECT_EQ(tuned.measures(), plain.measures());
  return tuned;
}

}  // namespace loam::test
