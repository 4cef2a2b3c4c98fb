#pragma once

#include <bit>
#include <vector>

namespace loam {

// Of the claims to each target, sets `has_won` in the best. `leaders` is room for a hash table of those.
template <class Claim>
void mark_winners(const std::vector<Claim*>& claims, std::vector<Claim*>& leaders, auto hash_of, auto beats) {
  leaders.assign(std::bit_ceil(4 * claims.size()), nullptr);
  const std::size_t last = leaders.size() - 1;
  for (Claim* claim : claims) {
    std::size_t place = hash_of(*claim) & last;
    while (leaders[place] != nullptr && leaders[place]->target != claim->target) place = (place + 1) & last;
    Claim*& leader = leaders[place];
    if (leader != nullptr && !beats(*claim, *leader)) continue;
    if (leader != nullptr) leader->has_won = false;
    leader = claim;
    claim->has_won = true;
  }
}

}  // namespace loam
