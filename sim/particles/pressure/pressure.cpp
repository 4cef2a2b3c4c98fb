#include "sim/particles/pressure/pressure.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

namespace loam {
namespace {

constexpr std::size_t members_per_job = 32;

}  // namespace

Pressure::Pressure(Ground& ground, BodyTree& tree, unsigned hands)
    : ground_(ground),
      tree_(tree),
      deeds_(ground.cells.chunk_columns(), ground.cells.chunk_rows()),
      stakes_(ground.cells.chunk_columns(), ground.cells.chunk_rows()) {
  while (hands_.size() < hands) hands_.emplace_back(ground, deeds_);
}

std::size_t Pressure::plan_stakes() {
  first_number_ += members_.size();
  members_.clear();
  tree_.for_each_uneven([&](const UnevenBody& body) { members_.push_back({&body, no_index}); });
  parents_.resize(members_.size());
  std::iota(parents_.begin(), parents_.end(), 0);
  // One body needs no stakes, and an ocean would have many.
  return members_.size() <= 1 ? 0 : (members_.size() + members_per_job - 1) / members_per_job;
}

// Bodies that are likely to reach the same chunk belong together.
void Pressure::stake_out(std::size_t job) {
  const std::size_t end = std::min((job + 1) * members_per_job, members_.size());
  for (auto member = static_cast<std::uint32_t>(job * members_per_job); member < end; ++member) {
    const auto stake = [&](ChunkCoord chunk) {
      const std::uint64_t last =
          std::atomic_ref(stakes_[chunk]).exchange(first_number_ + member, std::memory_order_relaxed);
      if (last >= first_number_) unite_in_job(static_cast<std::uint32_t>(last - first_number_), member);
    };
    const UnevenBody& body = *members_[member].body;
    for (int x = body.low.x; x <= body.high.x; ++x) {
      for (int y = body.low.y; y <= body.high.y; ++y) stake({x, y});
    }
    stake(body.first.chunk());
  }
}

// The greater of the two goes up to its root, and that is hung beneath the other.
void Pressure::unite_in_job(std::uint32_t one, std::uint32_t other) {
  while (one != other) {
    if (one < other) std::swap(one, other);
    const std::atomic_ref parent(parents_[one]);
    std::uint32_t found = parent.load(std::memory_order_relaxed);
    if (found == one && parent.compare_exchange_strong(found, other, std::memory_order_relaxed)) return;
    one = found;
  }
}

// The bodies come hand by hand, so most groups fall into the home of the thread that has their chunks.
std::size_t Pressure::plan_groups() {
  groups_.clear();
  for (std::uint32_t member = 0; member < members_.size(); ++member) {
    const std::uint32_t root = parents_[member] = parents_[parents_[member]];  // A parent comes first.
    if (root == member) {
      groups_.push_back({member});
    } else {
      members_[member].next = std::exchange(members_[root].next, member);
    }
  }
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
  std::uint64_t bytes =
      deeds_.held_bytes() + stakes_.held_bytes() + resident_bytes_of(members_, parents_, groups_);
  for (const Hand& hand : hands_) bytes += hand.turf.held_bytes() + resident_bytes_of(hand.bodies);
  return bytes;
}

}  // namespace loam
