// From a program's tree to dataflow, by if-conversion: a statement holds for the rows of its guard.
//
// Failing is a value too. It only says that a row would fail, and the evaluator then finds out why.

#include <algorithm>
#include <utility>

#include "core/bitmap.hpp"
#include "sim/language/dataflow.hpp"

namespace loam::language {
namespace {

class Lowering {
 public:
  Lowering(const Program& program, Dataflow& graph)
      : program_(program),
        graph_(graph),
        first_visit_(graph.visits.size()),
        outputs_(program.first_assigned, zero),
        locals_(program.locals) {}

  Lowered run() {
    run(program_.statements);
    for (const std::uint32_t variable : program_.assigned) outputs_.push_back(own(variable));
    outputs_.push_back(fails_);
    return {std::move(outputs_), first_visit_, graph_.visits.size()};
  }

 private:
  using Id = Dataflow::Id;
  static constexpr Id zero = Dataflow::zero;
  static constexpr Id one = Dataflow::one;

  struct Group {
    SpeciesSet species;
    Id squared_reach;
    Id filter;
  };

  struct Local {
    std::optional<Id> number;
    std::optional<Group> group;
  };

  // Why a visit was made.
  struct Search {
    Id squared_reach;
    Id guard;
  };

  Id op(Op which, Id a, Id b = zero, Id c = zero) { return graph_.operation(which, a, b, c); }
  Id theirs(std::uint32_t variable) { return graph_.variable(Dataflow::of_member, variable); }

  Id own(std::uint32_t variable) {
    const auto found = assigned_.find(variable);
    return found == assigned_.end() ? graph_.variable(Dataflow::of_row, variable) : found->second;
  }

  Id guard() const { return guards_.back(); }
  void narrow_to(Id condition) { guards_.push_back(op(Op::both, guard(), condition)); }
  void fail_if(Id condition) { fails_ = op(Op::either, fails_, op(Op::both, guard(), condition)); }

  auto only_if(Id condition, auto work) {
    narrow_to(condition);
    const auto result = work();
    guards_.pop_back();
    return result;
  }

  void run(const std::vector<Statement>& statements) {
    for (const Statement& it : statements) {
      switch (it.kind) {
        case Statement::Kind::set_local: set(locals_[it.index], it.terms[0]); break;
        case Statement::Kind::set_variable: {
          const Id changed = usable(it.terms[0]);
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

  void set(Local& local, const Term& it) {
    if (it.type.kind == Type::Kind::group) {
      const Group members = group(it);
      local.group = either_group(guard(), members, local.group.value_or(members));
    } else {
      const Id number = value(it);
      local.number = op(Op::select, guard(), number, local.number.value_or(number));
    }
  }

  void branch(const Statement& it) {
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

  Id holds(const Term& it) { return graph_.truth(value(it)); }

  Id usable(const Term& it) {
    const Id result = value(it);
    if (it.kind != Term::Kind::member)
      fail_if(it.type.kind == Type::Kind::member ? graph_.negation(result) : op(Op::is_not_finite, result));
    return result;
  }

  Id checked(Op which, std::array<Id, 3> arguments) {
    const Operation& it = facts_of(which);
    const Id result = op(which, arguments[0], arguments[1], arguments[2]);
    if (it.fails == Fails::by_zero) fail_if(graph_.negation(arguments[1]));
    if (it.fails == Fails::infinite) fail_if(op(Op::is_not_finite, arguments[0]));
    if (it.fails == Fails::in_domain)
      fail_if(op(Op::is_out_of_domain, result, arguments[it.arity / 3], arguments[it.arity - 1]));
    return result;
  }

  Id global(std::uint32_t index) { return graph_.add({.code = Code::global, .index = index}); }

  Id value(const Term& it) {
    const std::vector<Term>& parts = it.arguments;
    switch (it.kind) {
      case Term::Kind::constant: return graph_.constant(it.number);
      case Term::Kind::measure: fail_if(op(Op::is_not_finite, global(it.index))); [[fallthrough]];
      case Term::Kind::global: return global(it.index);
      case Term::Kind::variable: return own(it.index);
      case Term::Kind::local: return *locals_[it.index].number;
      case Term::Kind::draw: {
        const Id own_draw =
            op(Op::draw, op(Op::draw, global(key_of_draws), graph_.constant(it.index)), own(variables::id));
        return is_in_generator_ ? op(Op::draw, own_draw, theirs(variables::id)) : own_draw;
      }
      case Term::Kind::operation: {
        std::array<Id, 3> arguments{};
        for (std::size_t i = 0; i < parts.size(); ++i) arguments[i] = value(parts[i]);
        return checked(it.steps[0].op, arguments);
      }
      case Term::Kind::fold: {
        Id result = value(parts[0]);
        for (std::size_t i = 1; i < parts.size(); ++i)
          result = checked(it.steps[i - 1].op, {result, value(parts[i])});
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
      case Term::Kind::material_at:
        return graph_.add({.code = Code::material_at,
                           .arguments = {usable(parts[0]), usable(parts[1])},
                           .known = Known::finite});
      case Term::Kind::member:
        return graph_.add({.code = Code::member, .level = Dataflow::of_pair, .known = Known::finite});
      case Term::Kind::attribute: return of(usable(parts[0]), it.index);
      case Term::Kind::aggregate: return aggregate(it);
      default: return where(usable(parts[0]), it.kind);
    }
  }

  Id compare(const Term& it) {
    Id all = one;
    Id left = value(it.arguments[0]);
    for (std::size_t i = 0; i < it.steps.size(); ++i) {
      const Id right = only_if(all, [&] { return value(it.arguments[i + 1]); });
      all = op(Op::both, all, op(it.steps[i].op, std::exchange(left, right), right));
    }
    return all;
  }

  Id first_that_is(bool truth, std::span<const Term> parts) {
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

  Id of(Id member, std::uint32_t variable) {
    if (graph_[member].code == Code::member) return theirs(variable);
    return graph_.add({.code = Code::fetch,
                       .index = theirs(variable),
                       .arguments = {member},
                       .level = Dataflow::of_row,
                       .known = Known::finite});
  }

  Id offset_of_pair(std::uint32_t which) {
    return graph_.add(
        {.code = Code::offsets, .index = which, .level = Dataflow::of_pair, .known = Known::finite});
  }

  Id where(Id member, Term::Kind kind) {
    const bool is_of_pair = graph_[member].code == Code::member;
    const auto along = [&](std::uint32_t axis, double side) {
      if (is_of_pair) return offset_of_pair(axis - variables::x);
      const Id offset = op(Op::subtract, of(member, axis), own(axis));
      return program_.geometry.wraps ? op(Op::shortest, offset, graph_.constant(side)) : offset;
    };
    const Id dx = along(variables::x, program_.geometry.width);
    const Id dy = along(variables::y, program_.geometry.height);
    if (kind == Term::Kind::bearing) return op(Op::bearing, dx, dy, own(variables::heading));
    if (kind != Term::Kind::distance) return kind == Term::Kind::dx ? dx : dy;
    if (is_of_pair) return op(Op::root, offset_of_pair(2));
    const Id across = op(Op::square, dx);
    return op(Op::root, op(Op::add, across, op(Op::square, dy)));
  }

  Group group(const Term& it) {
    const std::vector<Term>& parts = it.arguments;
    if (it.kind == Term::Kind::local) return *locals_[it.index].group;
    if (it.kind == Term::Kind::near) return {it.type.species, op(Op::squared_reach, value(parts[0])), one};
    if (it.kind == Term::Kind::conditional) {
      const Id test = holds(parts[0]);
      const Group yes = only_if(test, [&] { return group(parts[1]); });
      return either_group(test, yes, only_if(graph_.negation(test), [&] { return group(parts[2]); }));
    }
    Group members = group(parts[0]);
    members.filter = op(Op::both, members.filter, for_each_of(members, [&] { return holds(parts[1]); }));
    return members;
  }

  Group either_group(Id test, const Group& yes, const Group& no) {
    if (test == one) return yes;
    const auto filter_of = [&](const Group& it) {
      Id is_listed = it.species == (yes.species | no.species) ? one : zero;
      for_each_bit(it.species, [&](int species) {
        is_listed =
            op(Op::either, is_listed, op(Op::equal, theirs(variables::species), graph_.constant(species)));
      });
      return op(Op::both, it.filter, is_listed);
    };
    const Id filter = filter_of(yes);
    return {yes.species | no.species, op(Op::select, test, yes.squared_reach, no.squared_reach),
            op(Op::select, test, filter, filter_of(no))};
  }

  // The row fails if the term does for any member.
  Id for_each_of(const Group& members, auto term) {
    std::vector<Id> guards = std::exchange(guards_, {one});
    const Id fails = std::exchange(fails_, zero);
    is_in_generator_ = true;
    const Id result = term();
    is_in_generator_ = false;
    guards_ = std::move(guards);
    const Id term_fails = std::exchange(fails_, fails);
    if ((graph_[term_fails].level & Dataflow::of_member) != 0) {
      fail_if(graph_.truth(total_of(members, term_fails)));
    } else if (term_fails != zero) {
      fail_if(op(Op::both, term_fails, graph_.truth(total_of(members, one))));
    }
    return result;
  }

  // It joins an earlier visit, if that covers its rows and it needs no result of that one or a later.
  Id reduce(Code code, const Group& members, Dataflow::Arguments arguments) {
    std::uint32_t ordinal = 0;
    for (const Id argument : arguments) ordinal = std::max(ordinal, graph_[argument].visits_before);
    const auto suits = [&](std::size_t i) {
      return graph_.visits[first_visit_ + i].species == members.species &&
             searches_[i].squared_reach == members.squared_reach &&
             std::ranges::find(guards_, searches_[i].guard) != guards_.end();
    };
    while (ordinal < searches_.size() && !suits(ordinal)) ++ordinal;
    if (ordinal == searches_.size()) {
      searches_.push_back({members.squared_reach, guard()});
      graph_.visits.push_back(
          {members.species, op(Op::select, guard(), members.squared_reach, graph_.constant(-1))});
    }
    return graph_.add({.code = code,
                       .index = static_cast<std::uint32_t>(first_visit_ + ordinal),
                       .arguments = arguments,
                       .level = Dataflow::of_row,
                       .visits_before = ordinal + 1});
  }

  Id total_of(const Group& members, Id term) {
    const bool is_count = graph_[term].known == Known::truth;
    Id kept = is_count ? op(Op::both, members.filter, term) : op(Op::select, members.filter, term, zero);
    if (kept == one) return reduce(Code::size, members, {});
    if ((graph_[kept].level & Dataflow::of_member) == 0)
      kept = graph_.add(
          {.code = Code::operation, .op = Op::copy, .arguments = {kept}, .level = Dataflow::of_pair});
    return is_count ? reduce(Code::count, members, {kept})
                    : reduce(Code::sum, members, {kept, members.filter});
  }

  Id aggregate(const Term& it) {
    const Group members = group(it.arguments[0]);
    const Term& element = it.arguments[1];
    switch (it.reduction) {
      case Reduction::count: return total_of(members, one);
      case Reduction::any:
        return graph_.truth(total_of(members, for_each_of(members, [&] { return holds(element); })));
      case Reduction::all:
        return graph_.negation(
            total_of(members, graph_.negation(for_each_of(members, [&] { return holds(element); }))));
      case Reduction::nearest:
        return reduce(Code::pick, members, {offset_of_pair(2), members.filter, value(element)});
      case Reduction::choice: return reduce(Code::pick, members, {zero, members.filter, value(element)});
      default: break;
    }
    // A term that is not finite shows in the result, and so does the least or the most of nobody.
    const Id term = for_each_of(members, [&] { return value(element); });
    const bool is_extreme = it.reduction == Reduction::minimum || it.reduction == Reduction::maximum;
    const Code extreme = it.reduction == Reduction::minimum ? Code::minimum : Code::maximum;
    Id result = is_extreme ? reduce(extreme, members, {term, members.filter}) : total_of(members, term);
    if (it.reduction == Reduction::mean) result = op(Op::divide, result, total_of(members, one));
    fail_if(op(Op::is_not_finite, result));
    return result;
  }

  const Program& program_;
  Dataflow& graph_;
  std::size_t first_visit_;
  std::vector<Search> searches_;
  std::vector<Id> outputs_;
  std::vector<Local> locals_;
  std::map<std::uint32_t, Id> assigned_;
  std::vector<Id> guards_{one};  // Each implies those before it.
  Id fails_ = zero;
  bool is_in_generator_ = false;
};

}  // namespace

Lowered lower(const Program& program, Dataflow& graph) { return Lowering(program, graph).run(); }

}  // namespace loam::language
