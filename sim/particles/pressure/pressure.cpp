#include "sim/particles/pressure/pressure.hpp"

#include <algorithm>
#include <numeric>

namespace loam {

Pressure::Pressure(Ground& ground, BodyTree& tree, unsigned hands)
    : ground_(ground),
      tree_(tree),
      deeds_(ground.cells.chunk_columns(), ground.cells.chunk_rows()),
      stride_(ground.cells.chunk_rows() + 2),
      staked_(index_of({ground.cells.chunk_columns() + 1, -1})),
      first_stake_(index_of({ground.cells.chunk_columns() + 1, -1})) {
  while (hands_.size() < hands) hands_.emplace_back(ground, deeds_);
}

void Pressure::stake_out(std::uint32_t member) {
  const auto stake = [&](ChunkCoord chunk) {
    const std::uint32_t index = index_of(chunk);
    if (staked_.contains(index)) return unite(parents_.data(), first_stake_[index], member);
    staked_.insert(index);
    first_stake_[index] = member;
  };
  const UnevenBody& body = *members_[member].body;
  for (int x = body.low.x; x <= body.high.x; ++x) {
    for (int y = body.low.y; y <= body.high.y; ++y) stake({x, y});
  }
  stake(body.first.chunk());
}

// The groups come from left to right, as the threads' homes do.
std::size_t Pressure::plan_groups() {
  members_.clear();
  groups_.clear();
  tree_.for_each_uneven([&](const UnevenBody& body) { members_.push_back({&body, no_index}); });
  if (members_.size() <= 1) {
    groups_.resize(members_.size());
    return groups_.size();
  }
  parents_.resize(members_.size());
  std::iota(parents_.begin(), parents_.end(), 0);
  for (std::uint32_t member = 0; member < members_.size(); ++member) stake_out(member);
  for (std::uint32_t member = 0; member < members_.size(); ++member) {
    const std::uint32_t root = parents_[member] = parents_[parents_[member]];  // A parent comes first.
    if (root != member) members_[member].next = std::exchange(members_[root].next, member);
  }
  staked_.for_each([&](std::size_t chunk) {
    const std::uint32_t member = first_stake_[chunk];
    if (std::exchange(parents_[member], no_index) == member) groups_.push_back({member});
  });
  staked_.clear();
  return groups_.size();
}

void Pressure::enlist(const Group& group, Hand& hand) const {
  for (std::uint32_t member = group.first_member; member != no_index; member = members_[member].next)
    hand.bodies.push_back(members_[member].body);
}

void Pressure::press_enlisted(GroupNumber number, std::size_t hand) {
  auto& [turf, leveler, bodies] = hands_[hand];
  // No ties: a cell is in one body.
  std::ranges::sort(bodies, {}, [](const UnevenBody* it) { return std::pair(it->first.y, it->first.x); });
  if (ground_.draws.presses_highest_body_first()) std::ranges::reverse(bodies);
  std::uint64_t moves = 0;
  turf.enter(number);
  for (const UnevenBody* body : bodies) {
    const std::uint64_t made = leveler.level(body->piece);
    moves += made;
    if (made == 0) turf.note(body->first);  // Its shares were rounded down to nothing.
  }
  Group& group = groups_[number];
  group = {group.first_member, static_cast<std::uint32_t>(hand), turf.leave(), moves};
}

void Pressure::press(std::size_t job, std::size_t hand) {
  hands_[hand].bodies.clear();
  enlist(groups_[job], hands_[hand]);
  press_enlisted(static_cast<GroupNumber>(job), hand);
}

// All that clashed are pressed again as one more group, which may then clash with others.
std::size_t Pressure::settle_clashes() {
  if (groups_.empty()) return 0;
  Hand& own = hands_.front();
  own.bodies.clear();
  for (Hand& hand : hands_) {
    if (&hand == &own || hand.turf.clashed.empty()) continue;
    own.turf.clashed.insert(own.turf.clashed.end(), hand.turf.clashed.begin(), hand.turf.clashed.end());
    hand.turf.clashed.clear();
  }
  while (!own.turf.clashed.empty()) {
    for (const GroupNumber number : own.turf.clashed) {
      Group& group = groups_[number];
      if (std::exchange(group.is_undone, true)) continue;
      hands_[group.hand].turf.undo(group.stay);
      enlist(group, own);
    }
    own.turf.clashed.clear();
    groups_.push_back({no_index});
    press_enlisted(static_cast<GroupNumber>(groups_.size() - 1), 0);
  }
  for (const Group& group : groups_) moves_ += group.is_undone ? 0 : group.moves;
  return groups_.size();
}

void Pressure::wake(std::size_t job) const {
  if (const Group& group = groups_[job]; !group.is_undone) hands_[group.hand].turf.keep(group.stay);
}

std::uint64_t Pressure::held_bytes() const {
  std::uint64_t bytes = deeds_.held_bytes() + resident_bytes_of(members_, parents_, first_stake_, groups_);
  for (const Hand& hand : hands_) bytes += hand.turf.held_bytes() + resident_bytes_of(hand.bodies);
  return bytes;
}

}  // namespace loam
