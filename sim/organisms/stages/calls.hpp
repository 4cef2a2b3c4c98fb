#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "sim/organisms/stages/runner.hpp"

namespace loam {

// Who in a block has called which action, read off a program's outputs. To take one kind of action at a time
// spares a loop the branches that no processor could predict.
class Calls {
 public:
  using Kind = language::Action::Kind;

  struct Call {
    const language::Action& action;
    std::size_t site;  // Among the program's actions.
    std::size_t lane;
    const double* const* arguments;

    double operator[](std::size_t argument) const { return arguments[argument][lane]; }
  };

  // Nobody calls anything.
  Calls() = default;
  Calls(const language::Program& program, Runner::Outputs outputs, std::size_t count)
      : actions_(program.actions), outputs_(outputs), count_(count) {}

  LaneSet callers(auto is_wanted) const {
    LaneSet lanes;
    for (const language::Action& it : actions_) {
      if (is_wanted(it.kind)) add_callers(outputs_[it.first_output], lanes);
    }
    lanes.trim(count_);
    return lanes;
  }

  // By lane, and then in the order of the text.
  [[gnu::always_inline]] void for_each(auto is_wanted, auto visit) const {
    std::array<std::uint8_t, language::most_actions> sites;
    std::size_t count = 0;
    for (std::size_t site = 0; site < actions_.size(); ++site) {
      if (is_wanted(actions_[site].kind)) sites[count++] = static_cast<std::uint8_t>(site);
    }
    if (count == 0) return;
    for (const std::size_t lane : LaneList(callers(is_wanted))) {
      for (const std::size_t site : std::span(sites).first(count)) {
        if (count == 1 || made_at(site)[lane] != 0)
          visit(Call{actions_[site], site, lane, &made_at(site) + 1});
      }
    }
  }

  // Each lane's last call of those kinds, by lane.
  [[gnu::always_inline]] void for_each_last(auto is_wanted, auto visit) const {
    const auto wanted = [&](const language::Action& it) { return is_wanted(it.kind); };
    const auto last = std::find_if(actions_.rbegin(), actions_.rend(), wanted);
    if (last == actions_.rend()) return;
    const std::size_t last_site = actions_.rend() - last - 1;
    const double* const made_last = made_at(last_site);
    for (const std::size_t lane : LaneList(callers(is_wanted))) {
      std::size_t site = last_site;
      if (made_last[lane] == 0) {
        while (!wanted(actions_[site]) || made_at(site)[lane] == 0) --site;
      }
      visit(Call{actions_[site], site, lane, &made_at(site) + 1});
    }
  }

 private:
  // 1 for each lane that calls it, and otherwise 0.
  const double* const& made_at(std::size_t site) const { return outputs_[actions_[site].first_output]; }

  void add_callers(const double* made, LaneSet& lanes) const {
    for (std::size_t first = 0; first < count_; first += 64) {
      std::uint64_t word = 0;
#pragma GCC unroll 4
      for (std::size_t lane = std::min(first + 64, count_); lane > first; --lane)
        word = 2 * word + static_cast<std::int64_t>(made[lane - 1]);
      lanes.insert(first, word);
    }
  }

  std::span<const language::Action> actions_;
  Runner::Outputs outputs_;
  std::size_t count_ = 0;
};

constexpr auto is_one_of(auto... kinds) {
  return [=](Calls::Kind it) { return ((it == kinds) || ...); };
}

}  // namespace loam
