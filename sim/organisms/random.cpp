// The random source that controllers get.

#include "core/dice.hpp"
#include "loam/controller.hpp"
#include "sim/organisms/rules.hpp"

namespace loam {

Random::Random(std::uint32_t seed, std::uint64_t tick)
    : key_(Dice(seed).with(LifePurpose::controller, tick).bits()) {}

double Random::unit(EntityId organism, std::uint64_t draw) const {
  return Dice(key_).with(organism, draw).unit();
}

}  // namespace loam
