#include "sim/language/lowering.hpp"

#include <algorithm>
#include <utility>

namespace loam::language {

using Id = Dataflow::Id;

std::vector<Id> Lowering::outputs() {
  run(program_.statements);
  for (const std::uint32_t variable : program_.assigned) outputs_.push_back(own(variable));
  outputs_.push_back(fails_);
  return std::move(outputs_);
}

Id Lowering::own(std::uint32_t variable) {
  const auto found = assigned_.find(variable);
  return found == assigned_.end() ? before_stage(variable) : found->second;
}

void Lowering::run(const std::vector<Statement>& statements) {
  for (const Statement& it : statements) {
    switch (it.kind) {
      case Statement::Kind::set_local:
        if (it.terms[0].type.kind == Type::Kind::group) {
          set_group(it.index, it.terms[0]);
        } else {
          const Id number = value(it.terms[0]);
          locals_[it.index] = op(Op::select, guard(), number, locals_[it.index].value_or(number));
        }
        break;
      case Statement::Kind::set_variable: {
        const Id changed = program_.is_of_cells ? value(it.terms[0]) : usable(it.terms[0]);
        assigned_[it.index] = op(Op::select, guard(), changed, own(it.index));
        break;
      }
      case Statement::Kind::branches: branch(it); break;
      case Statement::Kind::action: {
        std::size_t output = program_.actions[it.index].first_output;
        outputs_[output] = guard();
        for (const Term& argument : it.terms) outputs_[++output] = usable(argument);
      }
    }
  }
}

void Lowering::branch(const Statement& it) {
  const std::size_t depth = guards_.size();
  for (std::size_t i = 0; i < it.blocks.size(); ++i) {
    const Id taken = i < it.terms.size() ? holds(it.terms[i]) : one;
    narrow_to(taken);
    run(it.blocks[i]);
    guards_.pop_back();
    narrow_to(graph_.negation(taken));
  }
  guards_.resize(depth);
}

Id Lowering::usable(const Term& it) {
  const Id result = value(it);
  if (it.kind != Term::Kind::member)
    fail_if(it.type.kind == Type::Kind::member ? graph_.negation(result) : op(Op::is_not_finite, result));
  return result;
}

Id Lowering::checked(const Term::Step& step, std::array<Id, 3> arguments) {
  const Operation& it = facts_of(step.op);
  const Id result =
      op(step.is_single ? Op::single : Op::copy, op(step.op, arguments[0], arguments[1], arguments[2]));
  if (it.fails == Fails::by_zero) fail_if(graph_.negation(arguments[1]));
  if (it.fails == Fails::infinite) fail_if(op(Op::is_not_finite, arguments[0]));
  if (it.fails == Fails::in_domain)
    fail_if(op(Op::is_out_of_domain, result, arguments[it.arity / 3], arguments[it.arity - 1]));
  return result;
}

Id Lowering::value(const Term& it) { return op(it.is_single ? Op::single : Op::copy, unrounded(it)); }

Id Lowering::unrounded(const Term& it) {
  const std::vector<Term>& parts = it.arguments;
  switch (it.kind) {
    case Term::Kind::constant: return graph_.constant(it.number);
    case Term::Kind::measure: fail_if(op(Op::is_not_finite, global(it.index))); [[fallthrough]];
    case Term::Kind::global: return global(it.index);
    case Term::Kind::variable: return own(it.index);
    case Term::Kind::local: return *locals_[it.index];
    case Term::Kind::draw:
      return draw(op(Op::draw, global(globals::key_of_draws), graph_.constant(it.index)));
    case Term::Kind::operation: {
      std::array<Id, 3> arguments{};
      for (std::size_t i = 0; i < parts.size(); ++i) arguments[i] = value(parts[i]);
      return checked(it.steps[0], arguments);
    }
    case Term::Kind::fold: {
      Id result = value(parts[0]);
      for (std::size_t i = 1; i < parts.size(); ++i)
        result = checked(it.steps[i - 1], {result, value(parts[i])});
      return result;
    }
    case Term::Kind::comparison: return compare(it);
    case Term::Kind::among: {
      const Id sought = value(parts[0]);
      Id is_found = zero;
      for (const Term& item : std::span(parts).subspan(1))
        is_found = op(Op::either, is_found, op(Op::equal, sought, value(item)));
      return is_found;
    }
    case Term::Kind::conjunction: return first_that_is(false, parts);
    case Term::Kind::disjunction: return first_that_is(true, parts);
    case Term::Kind::conditional: {
      const Id test = holds(parts[0]);
      const Id yes = only_if(test, [&] { return value(parts[1]); });
      return op(Op::select, test, yes, only_if(graph_.negation(test), [&] { return value(parts[2]); }));
    }
    case Term::Kind::grid_at:
      return graph_.add({.code = Code::grid_at,
                         .index = it.index,
                         .arguments = {usable(parts[0]), usable(parts[1])},
                         .level = program_.is_of_cells ? Dataflow::of_row : Dataflow::of_world,
                         .known = Known::finite});
    case Term::Kind::member: return visited_member();
    case Term::Kind::attribute: return of(usable(parts[0]), it.index);
    case Term::Kind::aggregate: return aggregate(it);
    default: return where(usable(parts[0]), it.kind);
  }
}

Id Lowering::compare(const Term& it) {
  Id all = one;
  Id left = value(it.arguments[0]);
  for (std::size_t i = 0; i < it.steps.size(); ++i) {
    const Id right = only_if(all, [&] { return value(it.arguments[i + 1]); });
    all = op(Op::both, all, op(it.steps[i].op, std::exchange(left, right), right));
  }
  return all;
}

Id Lowering::first_that_is(bool truth, std::span<const Term> parts) {
  Id result = value(parts[0]);
  for (const Term& part : parts.subspan(1)) {
    const Id next =
        only_if(truth ? graph_.negation(result) : graph_.truth(result), [&] { return value(part); });
    if (std::min(graph_[result].known, graph_[next].known) == Known::truth) {
      result = op(truth ? Op::either : Op::both, result, next);
    } else {
      result = truth ? op(Op::select, result, result, next) : op(Op::select, result, next, result);
    }
  }
  return result;
}

}  // namespace loam::language
