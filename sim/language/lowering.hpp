// From a program's tree to dataflow, by if-conversion: a statement holds for the rows of its guard.
//
// Failing is a value too. It only says that a row would fail, and the evaluator then finds out why.

#pragma once

#include "sim/language/dataflow.hpp"

namespace loam::language {

// All but groups and draws, in which organisms and cells differ.
class Lowering {
 public:
  Lowering(const Program& program, Dataflow& graph)
      : program_(program), graph_(graph), outputs_(program.first_assigned, zero), locals_(program.locals) {}
  virtual ~Lowering() = default;

  // The program's outputs, and then whether the row would fail.
  std::vector<Dataflow::Id> outputs();

 protected:
  using Id = Dataflow::Id;
  static constexpr Id zero = Dataflow::zero;
  static constexpr Id one = Dataflow::one;

  virtual Id before_stage(std::uint32_t variable) = 0;
  virtual Id draw(Id key) = 0;
  virtual Id visited_member() = 0;
  virtual Id of(Id member, std::uint32_t variable) = 0;
  virtual Id where(Id member, Term::Kind kind) = 0;
  virtual void set_group(std::uint32_t local, const Term& it) = 0;
  virtual Id aggregate(const Term& it) = 0;

  Id op(Op which, Id a, Id b = zero, Id c = zero) { return graph_.operation(which, a, b, c); }
  Id own(std::uint32_t variable);
  Id value(const Term& it);
  Id holds(const Term& it) { return graph_.truth(value(it)); }

  Id guard() const { return guards_.back(); }
  void fail_if(Id condition) { fails_ = op(Op::either, fails_, op(Op::both, guard(), condition)); }

  auto only_if(Id condition, auto work) {
    narrow_to(condition);
    auto result = work();
    guards_.pop_back();
    return result;
  }

  const Program& program_;
  Dataflow& graph_;
  std::vector<Id> guards_{one};  // Each implies those before it.
  Id fails_ = zero;

 private:
  void narrow_to(Id condition) { guards_.push_back(op(Op::both, guard(), condition)); }
  void run(const std::vector<Statement>& statements);
  void branch(const Statement& it);
  Id usable(const Term& it);
  Id checked(const Term::Step& step, std::array<Id, 3> arguments);
  Id global(std::uint32_t index) { return graph_.add({.code = Code::global, .index = index}); }
  Id unrounded(const Term& it);
  Id compare(const Term& it);
  Id first_that_is(bool truth, std::span<const Term> parts);

  std::vector<Id> outputs_;
  std::vector<std::optional<Id>> locals_;
  std::map<std::uint32_t, Id> assigned_;
};

}  // namespace loam::language
