// The answers of a world that has no organism layer.

#include "loam/world.hpp"

namespace loam {

[[gnu::weak]] std::optional<LifeSummary> World::life() const { return std::nullopt; }
[[gnu::weak]] Census World::census() const { return {}; }

}  // namespace loam
