#pragma once

#include <span>
#include <vector>

#include "sim/language/program.hpp"

namespace loam::language {

// One organism or cell, and the world as it stood before the stage.
class Subject {
 public:
  virtual ~Subject() = default;

  virtual double own(std::uint32_t variable) const = 0;
  virtual double grid_at(std::uint32_t layer, double x, double y) const = 0;
  virtual double draw(double key) const { return apply(Op::draw, key, own(variables::id)); }

  // Only programs with groups ask these. The members may come in any order.
  virtual std::vector<double> near(SpeciesSet /*species*/, double /*squared_reach*/) const { return {}; }
  virtual double of(double /*member*/, std::uint32_t /*variable*/) const { return 0; }
};

// The plain twin of the interpreter: it walks the tree for one subject, and so states what rules mean.
// Throws Fault for what Python would raise on.
void evaluate(const Program& program, std::span<const double> globals, const Subject& subject,
              std::span<double> outputs);

}  // namespace loam::language
