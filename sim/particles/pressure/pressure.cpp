#include "sim/particles/pressure/pressure.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <optional>

namespace loam {
namespace {

constexpr std::size_t members_per_job = 32;

std::size_t jobs_for(std::size_t members) { return (members + members_per_job - 1) / members_per_job; }

}  // namespace

Pressure::Pressure(ParticleGrid& grid, ComponentTree& tree, unsigned workers)
    : grid_(grid),
      tree_(tree),
      claims_(grid.cells.chunk_columns(), grid.cells.chunk_rows()),
      last_member_(grid.cells.chunk_columns(), grid.cells.chunk_rows()) {
  while (workers_.size() < workers) workers_.emplace_back(grid, tree, claims_);
}

std::size_t Pressure::plan_loading() {
  first_number_ += members_.size();
  members_.clear();
  covers_.clear();
  for (Worker& worker : workers_) worker.loaded.clear();
  tree_.for_each_uneven([&](const UnevenComponent& component) {
    const Summary& it = piece_of(component.piece).summary;
    if (it.is_covered || it.is_uneven()) members_.push_back({&component, no_index});
    if (it.is_cover) covers_.push_back(component.piece);
  });
  return jobs_for(covers_.size());
}

void Pressure::find_loaded(std::size_t job, std::size_t worker) {
  Worker& own = workers_[worker];
  const std::uint64_t tick = grid_.clock.tick;
  const auto add_those_beneath = [&](PieceRef cover) {
    own.covers.for_each_beneath(cover, [&](PieceRef it) {
      if (std::atomic_ref(piece_of(it).listed_tick).exchange(tick, std::memory_order_relaxed) != tick)
        own.loaded.emplace_back(grid_, it);
    });
  };
  std::size_t next = own.loaded.size();
  const std::size_t end = std::min((job + 1) * members_per_job, covers_.size());
  for (std::size_t cover = job * members_per_job; cover < end; ++cover) add_those_beneath(covers_[cover]);
  while (next < own.loaded.size()) add_those_beneath(own.loaded[next++].piece);
}

std::size_t Pressure::plan_grouping() {
  for (const Worker& worker : workers_) {
    for (const UnevenComponent& component : worker.loaded) members_.push_back({&component, no_index});
  }
  parents_.resize(members_.size());
  std::iota(parents_.begin(), parents_.end(), 0);
  // One component needs no grouping, and an ocean would reach many chunks.
  return members_.size() <= 1 ? 0 : jobs_for(members_.size());
}

// Components that are likely to reach the same chunk belong together.
void Pressure::group_neighbors(std::size_t job) {
  const std::size_t end = std::min((job + 1) * members_per_job, members_.size());
  for (auto member = static_cast<std::uint32_t>(job * members_per_job); member < end; ++member) {
    const auto reach = [&](ChunkCoord chunk) {
      const std::uint64_t last =
          std::atomic_ref(last_member_[chunk]).exchange(first_number_ + member, std::memory_order_relaxed);
      if (last >= first_number_) unite_in_job(static_cast<std::uint32_t>(last - first_number_), member);
    };
    const UnevenComponent& component = *members_[member].component;
    for (int x = component.low.x; x <= component.high.x; ++x) {
      for (int y = component.low.y; y <= component.high.y; ++y) reach({x, y});
    }
    reach(component.first.chunk());
  }
}

// Lock-free union-find: the greater of the two goes up to its root, and that is hung beneath the other.
void Pressure::unite_in_job(std::uint32_t one, std::uint32_t other) {
  while (one != other) {
    if (one < other) std::swap(one, other);
    const std::atomic_ref parent(parents_[one]);
    std::uint32_t found = parent.load(std::memory_order_relaxed);
    if (found == one && parent.compare_exchange_strong(found, other, std::memory_order_relaxed)) return;
    one = found;
  }
}

// The components come worker by worker, so most groups fall into the home of the thread that has their
// chunks.
std::size_t Pressure::plan_pressing() {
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

void Pressure::gather(const Group& group, Worker& worker) const {
  for (std::uint32_t member = group.first_member; member != no_index; member = members_[member].next)
    worker.components.push_back(members_[member].component);
}

void Pressure::press_gathered(GroupNumber number, std::size_t worker) {
  auto& [transaction, leveler, covers, loaded, components] = workers_[worker];
  // No ties: a cell is in one component.
  std::ranges::sort(components, {},
                    [](const UnevenComponent* it) { return std::pair(it->first.y, it->first.x); });
  if (grid_.draws.presses_highest_component_first()) std::ranges::reverse(components);
  std::uint64_t moves = 0;
  transaction.begin(number);
  for (const UnevenComponent* component : components) {
    const Summary& it = piece_of(component->piece).summary;
    std::optional<std::uint64_t> made;
    if (it.is_uneven() && (!rules::is_droplet(it.size) || rules::is_droplet_tick(grid_.clock.tick)))
      made = leveler.level(component->piece);
    if (it.is_covered) {
      if (const auto more = covers.balance(component->piece, transaction)) made = made.value_or(0) + *more;
    }
    moves += made.value_or(0);
    if (made == 0U) transaction.note(component->first);  // Its shares were rounded down to nothing.
  }
  Group& group = groups_[number];
  group = {group.first_member, static_cast<std::uint32_t>(worker), transaction.end(), moves};
}

void Pressure::press(std::size_t job, std::size_t worker) {
  workers_[worker].components.clear();
  gather(groups_[job], workers_[worker]);
  press_gathered(static_cast<GroupNumber>(job), worker);
}

// All that are in conflict are pressed again as one more group, which may then conflict with others.
std::size_t Pressure::resolve_conflicts() {
  if (groups_.empty()) return 0;
  Worker& own = workers_.front();
  own.components.clear();
  std::vector<GroupNumber>& conflicts = own.transaction.conflicts;
  for (Worker& worker : workers_) {
    std::vector<GroupNumber>& more = worker.transaction.conflicts;
    if (&worker == &own || more.empty()) continue;
    conflicts.insert(conflicts.end(), more.begin(), more.end());
    more.clear();
  }
  while (!conflicts.empty()) {
    for (const GroupNumber number : conflicts) {
      Group& group = groups_[number];
      if (std::exchange(group.is_rolled_back, true)) continue;
      workers_[group.worker].transaction.roll_back(group.record);
      gather(group, own);
    }
    conflicts.clear();
    groups_.push_back({no_index});
    press_gathered(static_cast<GroupNumber>(groups_.size() - 1), 0);
  }
  for (const Group& group : groups_) moves_ += group.is_rolled_back ? 0 : group.moves;
  return groups_.size();
}

void Pressure::wake(std::size_t job) const {
  if (const Group& group = groups_[job]; !group.is_rolled_back)
    workers_[group.worker].transaction.commit(group.record);
}

std::uint64_t Pressure::held_bytes() const {
  std::uint64_t bytes = claims_.held_bytes() + last_member_.held_bytes() +
                        resident_bytes_of(covers_, members_, parents_, groups_);
  for (const Worker& worker : workers_)
    bytes += worker.transaction.held_bytes() + resident_bytes_of(worker.loaded, worker.components);
  return bytes;
}

}  // namespace loam
