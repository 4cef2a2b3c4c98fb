// Presses the bodies that are not level. reference/pressure_rule.cpp states the rule.
//
// The rule takes them in order, but that only matters among those that reach the same cells. So bodies that
// lie near each other form a group, and each group is a job. The grouping is a guess, which Turf checks.

#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "core/list.hpp"
#include "sim/particles/pressure/body_tree.hpp"
#include "sim/particles/pressure/leveler.hpp"

namespace loam {

class Pressure {
 public:
  Pressure(Ground& ground, BodyTree& tree, unsigned hands);

  // The phases in order, after the tree's. A plan counts the jobs of the next.
  std::size_t plan_stakes();
  void stake_out(std::size_t job);
  std::size_t plan_groups();
  void press(std::size_t job, std::size_t hand);
  std::size_t settle_clashes();
  void wake(std::size_t job) const;

  std::uint64_t moves() const { return moves_; }
  std::uint64_t held_bytes() const;

 private:
  struct Group {
    std::uint32_t first_member;
    // Once it has been pressed:
    std::uint32_t hand;
    Turf::Stay stay;
    std::uint64_t moves;
    bool is_undone;
  };

  struct Member {
    const UnevenBody* body;
    std::uint32_t next;  // Of the same group.
  };

  struct alignas(128) Hand {
    Hand(Ground& ground, Turf::Deeds& deeds) : turf(ground, deeds), leveler(ground, turf) {}

    Turf turf;
    Leveler leveler;
    List<const UnevenBody*, 512> bodies;
  };

  void unite_in_job(std::uint32_t one, std::uint32_t other);
  void enlist(const Group& group, Hand& hand) const;
  void press_enlisted(GroupNumber number, std::size_t hand);

  Ground& ground_;
  BodyTree& tree_;
  Turf::Deeds deeds_;
  std::deque<Hand> hands_;
  List<Member, 512> members_;
  List<std::uint32_t, 512> parents_;  // By member.
  // Members are numbered through from tick to tick, and each chunk has the last that reached it.
  std::uint64_t first_number_ = 1;
  ChunkPlane<std::uint64_t> stakes_;
  List<Group, 512> groups_;
  std::uint64_t moves_ = 0;
};

}  // namespace loam
