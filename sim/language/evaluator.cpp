#include "sim/language/evaluator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "loam/settings.hpp"
#include "sim/language/neighbors.hpp"
#include "sim/language/order_free_sum.hpp"

namespace loam::language {
namespace {

std::string text_of_failure(const Operation& it, std::span<const double> arguments) {
  if (it.fails == Fails::by_zero) return "division by zero";
  if (it.op == Op::random_whole)
    return fmt::format("randint({}, {}) needs whole numbers, the lower first", arguments[1], arguments[2]);
  if (!it.function.empty()) return fmt::format("{}({}) has no finite value", it.function, arguments[0]);
  return fmt::format("({}) ** {} has no finite value", arguments[0], it.op == Op::square ? 2 : arguments[1]);
}

double rounded_if(bool is_single, double it) { return is_single ? static_cast<float>(it) : it; }

double checked_result(const Term::Step& step, std::array<double, 3> arguments) {
  const Operation& it = facts_of(step.op);
  const double result = rounded_if(step.is_single, apply(step.op, arguments[0], arguments[1], arguments[2]));
  const bool fails =
      (it.fails == Fails::by_zero && arguments[1] == 0) ||
      (it.fails == Fails::infinite && !std::isfinite(arguments[0])) ||
      (it.fails == Fails::in_domain && !std::isfinite(result) &&
       apply(Op::is_out_of_domain, result, arguments[it.arity / 3], arguments[it.arity - 1]) != 0);
  if (fails) throw Fault(step.span, text_of_failure(it, arguments));
  return result;
}

class Evaluator {
 public:
  Evaluator(const Program& program, std::span<const double> globals, const Subject& subject,
            std::span<double> outputs)
      : program_(program), globals_(globals), subject_(subject), outputs_(outputs), locals_(program.locals) {
    std::ranges::fill(outputs, 0);
    static constexpr Span nowhere{};
    for (const std::uint32_t variable : program.assigned) {
      *assigned(variable) = subject.own(variable);
      if (program.is_of_cells) last_assignments_[variable] = &nowhere;
    }
  }

  void run(const std::vector<Statement>& statements) {
    for (const Statement& it : statements) run(it);
  }

  // What a cell assigns is checked when its stage ends.
  void check_fields() const {
    for (const std::uint32_t layer : program_.assigned) {
      if (const double it = own(layer); !(std::abs(it) <= max_field_value)) {
        throw Fault(*last_assignments_[layer],
                    std::isnan(it)
                        ? "this is not a number"
                        : fmt::format("this is {:g}, and a field holds up to {:.2g}", it, max_field_value));
      }
    }
  }

 private:
  using Group = std::vector<double>;

  struct Local {
    double number;
    Group group;
  };

  void run(const Statement& it) {
    switch (it.kind) {
      case Statement::Kind::set_local:
        if (it.terms[0].type.kind == Type::Kind::group) {
          locals_[it.index].group = group(it.terms[0]);
        } else {
          locals_[it.index].number = value(it.terms[0]);
        }
        break;
      case Statement::Kind::set_variable:
        *assigned(it.index) = program_.is_of_cells ? value(it.terms[0]) : usable(it.terms[0]);
        if (program_.is_of_cells) last_assignments_[it.index] = &it.terms[0].span;
        break;
      case Statement::Kind::branches: {
        const std::size_t taken =
            std::ranges::find_if(it.terms, [&](const Term& test) { return holds(test); }) - it.terms.begin();
        if (taken < it.blocks.size()) run(it.blocks[taken]);
        break;
      }
      case Statement::Kind::action: {
        std::size_t output = program_.actions[it.index].first_output;
        outputs_[output] = 1;
        for (const Term& argument : it.terms) outputs_[++output] = usable(argument);
      }
    }
  }

  // Null unless the program assigns it.
  double* assigned(std::uint32_t variable) const {
    const auto found = std::ranges::find(program_.assigned, variable);
    return found == program_.assigned.end()
               ? nullptr
               : &outputs_[program_.first_assigned + (found - program_.assigned.begin())];
  }

  double own(std::uint32_t variable) const {
    const double* changed = assigned(variable);
    return changed ? *changed : subject_.own(variable);
  }

  bool holds(const Term& it) { return value(it) != 0; }

  // A finite number, or a member that is not None.
  double usable(const Term& it) {
    const double result = value(it);
    if (it.type.kind == Type::Kind::member && result == 0) throw Fault(it.span, "this is None");
    if (std::isnan(result)) throw Fault(it.span, "this is not a number");
    if (std::isinf(result)) throw Fault(it.span, "this is infinite");
    return result;
  }

  double value(const Term& it) { return rounded_if(it.is_single, unrounded(it)); }

  double unrounded(const Term& it) {
    const std::vector<Term>& parts = it.arguments;
    switch (it.kind) {
      case Term::Kind::constant: return it.number;
      case Term::Kind::measure:
        if (std::isnan(globals_[it.index])) throw Fault(it.span, "this measure has no value");
        [[fallthrough]];
      case Term::Kind::global: return globals_[it.index];
      case Term::Kind::variable: return own(it.index);
      case Term::Kind::local: return locals_[it.index].number;
      case Term::Kind::draw: return draw(it.index);
      case Term::Kind::operation: {
        std::array<double, 3> arguments{};
        for (std::size_t i = 0; i < parts.size(); ++i) arguments[i] = value(parts[i]);
        return checked_result(it.steps[0], arguments);
      }
      case Term::Kind::fold: {
        double result = value(parts[0]);
        for (std::size_t i = 1; i < parts.size(); ++i)
          result = checked_result(it.steps[i - 1], {result, value(parts[i])});
        return result;
      }
      case Term::Kind::comparison: return compare(it);
      case Term::Kind::among: return among(parts);
      case Term::Kind::conjunction: return first_that_is(false, parts);
      case Term::Kind::disjunction: return first_that_is(true, parts);
      case Term::Kind::conditional: return value(parts[holds(parts[0]) ? 1 : 2]);
      case Term::Kind::grid_at: {
        const double x = usable(parts[0]);
        return subject_.grid_at(it.index, x, usable(parts[1]));
      }
      case Term::Kind::member: return member_;
      case Term::Kind::attribute: return subject_.of(usable(parts[0]), it.index);
      case Term::Kind::aggregate: return aggregate(it);
      default: return where(usable(parts[0]), it.kind);
    }
  }

  double draw(std::uint32_t place) const {
    const double key = apply(Op::draw, globals_[globals::key_of_draws], place);
    if (member_ != 0 && program_.is_of_cells) return subject_.draw(apply(Op::draw, key, member_));
    const double own_draw = subject_.draw(key);
    return member_ == 0 ? own_draw : apply(Op::draw, own_draw, subject_.of(member_, variables::id));
  }

  double compare(const Term& it) {
    double left = value(it.arguments[0]);
    for (std::size_t i = 0; i < it.steps.size(); ++i) {
      const double right = value(it.arguments[i + 1]);
      if (apply(it.steps[i].op, std::exchange(left, right), right) == 0) return 0;
    }
    return 1;
  }

  double among(std::span<const Term> parts) {
    const double sought = value(parts[0]);
    double is_found = 0;
    for (const Term& item : parts.subspan(1)) is_found = value(item) == sought ? 1 : is_found;
    return is_found;
  }

  // Otherwise the last.
  double first_that_is(bool truth, std::span<const Term> parts) {
    for (const Term& part : parts.first(parts.size() - 1)) {
      if (const double result = value(part); (result != 0) == truth) return result;
    }
    return value(parts.back());
  }

  std::pair<double, double> offset_to(double member) const {
    if (program_.is_of_cells) return {neighbors[neighbor_of(member)].dx, neighbors[neighbor_of(member)].dy};
    const auto along = [&](std::uint32_t axis, double side) {
      const double offset = subject_.of(member, axis) - subject_.own(axis);
      return program_.geometry.wraps ? apply(Op::shortest, offset, side) : offset;
    };
    return {along(variables::x, program_.geometry.width), along(variables::y, program_.geometry.height)};
  }

  double where(double member, Term::Kind kind) const {
    const auto [dx, dy] = offset_to(member);
    if (kind == Term::Kind::distance) return std::sqrt(dx * dx + dy * dy);
    if (kind == Term::Kind::bearing) return apply(Op::bearing, dx, dy, own(variables::heading));
    return kind == Term::Kind::dx ? dx : dy;
  }

  // By id, so that the first of several faults is the same everywhere.
  Group group(const Term& it) {
    if (it.kind == Term::Kind::local) return locals_[it.index].group;
    if (it.kind == Term::Kind::conditional) return group(it.arguments[holds(it.arguments[0]) ? 1 : 2]);
    if (it.kind == Term::Kind::near) {
      Group found = subject_.near(it.type.species, apply(Op::squared_reach, value(it.arguments[0])));
      // No ties: ids are unique.
      std::ranges::sort(found, {}, [&](double member) { return subject_.of(member, variables::id); });
      return found;
    }
    Group kept;
    if (it.kind == Term::Kind::around) {
      for (std::size_t i = 0; i < it.index; ++i) {
        if (subject_.of(member_of(i), layers::inside) != 0) kept.push_back(member_of(i));
      }
      return kept;
    }
    for_each_of(group(it.arguments[0]), [&] {
      if (holds(it.arguments[1])) kept.push_back(member_);
    });
    return kept;
  }

  void for_each_of(const Group& members, auto visit) {
    for (const double member : members) {
      member_ = member;
      visit();
    }
    member_ = 0;
  }

  double aggregate(const Term& it) {
    const Group members = group(it.arguments[0]);
    const auto count = static_cast<double>(members.size());
    if (it.reduction == Reduction::count) return count;
    if (it.type.kind == Type::Kind::member) return pick(members, it.reduction, value(it.arguments[1]));

    const bool counts_truths = it.reduction == Reduction::any || it.reduction == Reduction::all;
    std::vector<double> terms;
    for_each_of(members, [&] {
      terms.push_back(counts_truths || program_.is_of_cells ? value(it.arguments[1])
                                                            : usable(it.arguments[1]));
    });
    const auto falsehoods = static_cast<double>(std::ranges::count(terms, 0));
    if (it.reduction == Reduction::any) return falsehoods < count ? 1 : 0;
    if (it.reduction == Reduction::all) return falsehoods == 0 ? 1 : 0;
    if (terms.empty() && it.reduction == Reduction::sum) return 0;
    if (terms.empty()) throw Fault(it.span, "the group is empty; test it first, with `if GROUP:`");
    if (program_.is_of_cells) return of_neighbors(it.reduction, members, terms);

    const auto [least, most] = std::ranges::minmax(terms);
    if (it.reduction == Reduction::minimum) return least + 0.0;
    if (it.reduction == Reduction::maximum) return most + 0.0;
    OrderFreeSum sum(std::max(-least, most), terms.size());
    for (const double term : terms) sum.add(term);
    if (std::isinf(sum.value())) throw Fault(it.span, "this sum is infinite");
    return it.reduction == Reduction::mean ? sum.value() / count : sum.value();
  }

  static double of_neighbors(Reduction reduction, const Group& members, std::span<const double> terms) {
    if (reduction == Reduction::minimum || reduction == Reduction::maximum) {
      const Op op = reduction == Reduction::minimum ? Op::minimum : Op::maximum;
      double best = op == Op::minimum ? HUGE_VAL : -HUGE_VAL;
      for (const double term : terms) best = apply(op, best, term);
      return best;
    }
    const auto term_of = [&](std::size_t neighbor) {
      const auto found = std::ranges::lower_bound(members, member_of(neighbor));
      const bool is_member = found != members.end() && *found == member_of(neighbor);
      return is_member ? static_cast<float>(terms[found - members.begin()]) : 0;
    };
    const float sum = symmetric_sum(neighbor_of(members.back()) + 1, 0.0F, term_of, std::plus());
    return reduction == Reduction::mean ? sum / static_cast<float>(terms.size()) : sum;
  }

  // One draw chooses among the neighbors that are equally good.
  static double pick_neighbor(Group members, Reduction reduction, double own_draw) {
    if (members.empty()) return 0;
    const auto squared = [](double member) { return squared_distance(neighbor_of(member)); };
    const int least = squared(std::ranges::min(members, {}, squared));
    std::erase_if(members,
                  [&](double it) { return reduction == Reduction::nearest && squared(it) != least; });
    return members[static_cast<std::size_t>(static_cast<float>(own_draw) *
                                            static_cast<float>(members.size()))];
  }

  double pick(const Group& members, Reduction reduction, double own_draw) const {
    if (program_.is_of_cells) return pick_neighbor(members, reduction, own_draw);
    const auto rank = [&](double member) {
      const auto [dx, dy] = offset_to(member);
      return std::pair(reduction == Reduction::nearest ? -(dx * dx + dy * dy) : 0,
                       tie_break(own_draw, subject_.of(member, variables::id)));
    };
    return members.empty() ? 0 : std::ranges::max(members, {}, rank);
  }

  const Program& program_;
  std::span<const double> globals_;
  const Subject& subject_;
  std::span<double> outputs_;
  std::vector<Local> locals_;
  // Only those that the program may assign are set.
  std::array<const Span*, layers::first_field + max_fields> last_assignments_;
  double member_ = 0;  // That which a generator is at.
};

}  // namespace

void evaluate(const Program& program, std::span<const double> globals, const Subject& subject,
              std::span<double> outputs) {
  Evaluator evaluator(program, globals, subject, outputs);
  evaluator.run(program.statements);
  if (program.is_of_cells) evaluator.check_fields();
}

}  // namespace loam::language
