#pragma once

#include <string>
#include <vector>

#include "loam/controller.hpp"
#include "sim/settings/rule_names.hpp"

namespace loam {

// The checked rules of one species.
struct SpeciesCode {
  language::Program start;
  std::vector<language::Program> stages;

  // The variables that have a column in its store. The first are state: its own, and then a catch_chance that
  // it assigns. The others last for a stage.
  std::vector<std::uint32_t> stored;
  std::size_t saved = 0;

  bool assigns_traits = false;
  bool spawns = false;
};

// A world's rules and measures, checked. It is empty in a world that has none.
struct Rulebook {
  // Adds a fault for the first mistake in each text.
  Rulebook(const Settings& settings, Faults& faults);
  // For checked settings.
  explicit Rulebook(const Settings& settings);

  std::size_t stage_count() const;  // Of organisms.
  std::uint32_t first_measure() const {
    return static_cast<std::uint32_t>(globals::first_parameter + parameters.size());
  }
  // Whether any text reads it. With `in_a_tick`, only stages count.
  bool reads(std::uint32_t global, bool in_a_tick = false) const;
  // Measures that are not given have no value.
  void set_globals(std::vector<double>& values, std::uint64_t tick, double dt, Dice draws,
                   std::span<const double> measured = {}) const;

  std::vector<SpeciesCode> species;  // One for each, or one in a world of organisms without.
  language::Program cell_start;
  std::vector<language::Program> cell_stages;
  std::vector<language::MeasureProgram> measures;
  std::vector<double> parameters;  // As they are now.

 private:
  void check_texts(const Settings& settings, Faults& faults);
  bool has_cycle(std::size_t measure, std::vector<std::uint8_t>& visits) const;
};

// Those that a program reads.
Senses senses_in(const language::Program& program);

}  // namespace loam
