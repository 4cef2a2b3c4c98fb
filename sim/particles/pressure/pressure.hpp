// Presses the components that are not level. reference/pressure_rule.cpp states the rule.
//
// The rule takes them in order, but that only matters among those that reach the same cells. So components
// that lie near each other form a group, and each group is a job. The grouping is a guess, which Transaction
// checks.

#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "core/list.hpp"
#include "sim/particles/pressure/component_tree.hpp"
#include "sim/particles/pressure/covers.hpp"
#include "sim/particles/pressure/leveler.hpp"

namespace loam {

class Pressure {
 public:
  Pressure(ParticleGrid& grid, ComponentTree& tree, unsigned workers);

  // The phases in order, after the tree's. A plan counts the jobs of the next.
  std::size_t plan_loading();
  void find_loaded(std::size_t job, std::size_t worker);
  std::size_t plan_grouping();
  void group_neighbors(std::size_t job);
  std::size_t plan_pressing();
  void press(std::size_t job, std::size_t worker);
  std::size_t resolve_conflicts();
  void wake(std::size_t job) const;

  std::uint64_t moves() const { return moves_; }
  std::uint64_t held_bytes() const;

 private:
  struct Group {
    std::uint32_t first_member;
    // Once it has been pressed:
    std::uint32_t worker;
    Transaction::Record record;
    std::uint64_t moves;
    bool is_rolled_back;
  };

  struct Member {
    const UnevenComponent* component;
    std::uint32_t next;  // Of the same group.
  };

  struct alignas(128) Worker {
    Worker(ParticleGrid& grid, const ComponentTree& tree, Transaction::Claims& claims)
        : transaction(grid, claims), leveler(grid, transaction), covers(grid, tree) {}

    Transaction transaction;
    Leveler leveler;
    Covers covers;
    List<UnevenComponent> loaded;  // Unchanged, but for what lies on them.
    List<const UnevenComponent*, 512> components;
  };

  void unite_in_job(std::uint32_t one, std::uint32_t other);
  void gather(const Group& group, Worker& worker) const;
  void press_gathered(GroupNumber number, std::size_t worker);

  ParticleGrid& grid_;
  ComponentTree& tree_;
  Transaction::Claims claims_;
  std::deque<Worker> workers_;
  List<PieceRef, 512> covers_;  // That have changed.
  List<Member, 512> members_;
  List<std::uint32_t, 512> parents_;  // By member.
  // Members are numbered through from tick to tick, and each chunk has the last that reached it.
  std::uint64_t first_number_ = 1;
  ChunkPlane<std::uint64_t> last_member_;
  List<Group, 512> groups_;
  std::uint64_t moves_ = 0;
};

}  // namespace loam
