// Functions, groups and actions.

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "sim/language/checker.hpp"

namespace loam::language {
namespace {

template <class Meaning>
struct Named {
  std::string_view name;
  Meaning meaning;
};

constexpr auto reductions = std::to_array<Named<Reduction>>({{"len", Reduction::count},
                                                             {"sum", Reduction::sum},
                                                             {"mean", Reduction::mean},
                                                             {"min", Reduction::minimum},
                                                             {"max", Reduction::maximum},
                                                             {"any", Reduction::any},
                                                             {"all", Reduction::all},
                                                             {"nearest", Reduction::nearest},
                                                             {"choice", Reduction::choice}});

constexpr auto actions =
    std::to_array<Named<Action::Kind>>({{"die", Action::Kind::die},
                                        {"spawn", Action::Kind::spawn},
                                        {"kill", Action::Kind::kill},
                                        {"move_to", Action::Kind::move_to},
                                        {"move_to_vacancy", Action::Kind::move_to_vacancy},
                                        {"claim", Action::Kind::claim},
                                        {"put", Action::Kind::put},
                                        {"emit", Action::Kind::emit}});

template <class Meaning, std::size_t Count>
std::optional<Meaning> meaning_of(std::string_view name, const std::array<Named<Meaning>, Count>& all) {
  const auto found = std::ranges::find(all, name, &Named<Meaning>::name);
  return found == all.end() ? std::nullopt : std::optional(found->meaning);
}

void require_arguments(const Syntax& call, std::size_t count) {
  if (call.parts.size() == count) return;
  throw Fault(call.span, fmt::format("{}() takes {}, not {}", call.token.text, counted(count, "argument"),
                                     call.parts.size()));
}

}  // namespace

const std::vector<std::string>& function_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all{"random", "near", "around", "beside", "material_at"};
    for (const Operation& it : operations) {
      if (!it.function.empty()) all.emplace_back(it.function);
    }
    for (const auto& it : reductions) all.emplace_back(it.name);
    for (const auto& it : actions) all.emplace_back(it.name);
    return all;
  }();
  return names;
}

Term Checker::call(const Syntax& it) {
  const std::string_view called = it.token.text;
  const auto* operation = std::ranges::find(operations, called, &Operation::function);
  const bool has_generator = !it.parts.empty() && it.parts[0].kind == Syntax::Kind::generator;
  const auto reduction = meaning_of(called, reductions);
  if (reduction && (operation == operations.end() || it.parts.size() < 2 || has_generator))
    return aggregate(it, *reduction);
  if (operation != operations.end()) return function(it, *operation);
  if (called == "near") return near(it);
  if (called == "around" || called == "beside") {
    require_arguments(it, called == "around" ? 1 : 0);
    return neighborhood(it);
  }
  if (called == "random") {
    require_arguments(it, 0);
    return draw(it.span);
  }
  if (called == "material_at") require_terrain(it.token);
  if (const Name* layer = find(called == "material_at" ? "material" : called);
      layer != nullptr && layer->kind == Name::Kind::layer) {
    require_arguments(it, 2);
    return layer_at(it, layer->index);
  }
  if (meaning_of(called, actions))
    throw Fault(
        it.span,
        fmt::format(
            "{}() is an action, and stands by itself; in the next stage, `won` says whether it succeeded",
            called));
  if (find(called) != nullptr || local_numbers_.contains(called))
    throw Fault(it.token.span, fmt::format("{} is no function", called));
  refuse_unknown(it.token);
}

Term Checker::function(const Syntax& it, const Operation& operation) {
  Term term = operation_of(operation.op, it.span);
  if (operation.is_draw()) term.arguments.push_back(draw(it.span));
  if (operation.op == Op::minimum || operation.op == Op::maximum) {
    term.kind = Term::Kind::fold;
    term.steps.assign(it.parts.size() - 1, {operation.op, it.span});
  } else {
    require_arguments(it, operation.arity - term.arguments.size());
  }
  for (const Syntax& part : it.parts) term.arguments.push_back(number(part));
  return term;
}

// Draws are counted in the order of the text, so a comment or a space changes none.
Term Checker::draw(Span span) {
  program_.draws = true;
  return {Term::Kind::draw, {}, span, {}, draws_++};
}

void Checker::require_groups(Span span) const {
  if (author_ && author_->is_start)
    throw Fault(span, "`start` has no groups, since the others may not be there yet");
  if (binding_) {
    throw Fault(span, author_ ? "groups do not nest; assign this to a name first"
                              : "groups do not nest; make this a measure of its own, and read that");
  }
}

void Checker::require_terrain(const Token& it) const {
  if (!scope_.has_terrain)
    throw Fault(it.span, fmt::format("{}() needs a world with a [terrain] table", it.text));
}

Term Checker::near(const Syntax& it) {
  if (!author_)
    throw Fault(it.span,
                "a measure has no place to look from; a species' name is the group of all its members");
  if (is_cell())
    throw Fault(it.span, "a cell's groups are around(R) and beside(); an organism shows itself by emit()");
  require_groups(it.span);
  require_arguments(it, 2);
  Type type{Type::Kind::group};
  const Syntax& named = it.parts[0];
  for (const Syntax& one :
       named.kind == Syntax::Kind::tuple ? std::span(named.parts) : std::span(&named, 1)) {
    const Term species = value_of(Type::Kind::species, one);
    if (species.kind != Term::Kind::constant) throw Fault(one.span, "near() takes a species by its own name");
    type.species |= species.type.species;
  }
  program_.sought |= type.species;
  return term_of(Term::Kind::near, type, it.span, number(it.parts[1]));
}

Term Checker::group(const Syntax& it) {
  require_groups(it.span);
  if (it.kind == Syntax::Kind::generator) return filtered(it, nullptr);
  const Name* meaning = it.kind == Syntax::Kind::name ? find(it.token.text) : nullptr;
  if (!author_ && meaning != nullptr && meaning->kind == Name::Kind::species)
    return {Term::Kind::everybody, {Type::Kind::group, SpeciesSet{1} << meaning->index}, it.span};
  if (!author_ && meaning != nullptr && meaning->kind == Name::Kind::cells)
    return {Term::Kind::everybody, {Type::Kind::group, 0, true}, it.span};
  return value_of(Type::Kind::group, it);
}

// The members that a generator visits. Unless its element is asked for, that must be the member itself.
Term Checker::filtered(const Syntax& generator, Term* element, bool is_condition) {
  Term members = group(generator.parts[1]);
  binding_ = Binding{generator.token.text, members.type.member()};
  const Syntax& first = generator.parts[0];
  if (element != nullptr) {
    *element = is_condition ? condition(first) : number(first);
  } else if (first.kind != Syntax::Kind::name || first.token.text != generator.token.text) {
    throw Fault(first.span, fmt::format("a group holds the members themselves: [{0} for {0} in GROUP if C]",
                                        generator.token.text));
  }
  Term tests{Term::Kind::conjunction, {}, generator.span};
  for (const Syntax& test : std::span(generator.parts).subspan(2)) tests.arguments.push_back(condition(test));
  binding_.reset();
  if (tests.arguments.empty()) return members;
  const Type type = members.type;
  return term_of(Term::Kind::filter, type, generator.span, std::move(members), std::move(tests));
}

Term Checker::aggregate(const Syntax& it, Reduction reduction) {
  if (it.parts.size() == 2 && it.parts[1].kind == Syntax::Kind::keyword &&
      it.parts[1].token.text == "default")
    throw Fault(it.parts[1].span, fmt::format("write `{}(...) if GROUP else VALUE`", it.token.text));
  require_arguments(it, 1);
  const Syntax& argument = it.parts[0];
  if (reduction == Reduction::choice && argument.kind == Syntax::Kind::tuple)
    throw Fault(argument.span,
                "choice() takes a group; for a number, write randint(A, B) or `A if chance(P) else B`");
  if (reduction == Reduction::count) return reduced(reduction, it.span, group(argument));
  if (reduction == Reduction::nearest || reduction == Reduction::choice) {
    if (!author_)
      throw Fault(it.span, "a measure picks no member; it takes len, sum, mean, min, max, any or all");
    Term members = group(argument);
    return reduced(reduction, it.span, std::move(members), draw(it.span));
  }
  if (argument.kind != Syntax::Kind::generator)
    throw Fault(argument.span, fmt::format("write {}(VALUE for o in GROUP)", it.token.text));
  Term element;
  Term members = filtered(argument, &element, reduction == Reduction::any || reduction == Reduction::all);
  return reduced(reduction, it.span, std::move(members), std::move(element));
}

Term Checker::reduced(Reduction reduction, Span span, Term members, Term term) {
  require_groups(span);
  if (author_) {
    const bool picks = reduction == Reduction::nearest || reduction == Reduction::choice;
    const Type type = picks ? members.type.member() : Type{};
    Term it = term_of(Term::Kind::aggregate, type, span, std::move(members), std::move(term));
    it.reduction = reduction;
    return it;
  }
  std::vector<Term> tests;
  for (Term* it = &members; it->kind == Term::Kind::filter; it = it->arguments.data())
    tests.insert(tests.begin(), std::move(it->arguments[1]));
  if (reduction == Reduction::any || reduction == Reduction::all)
    term = operation_of(Op::unequal, span, std::move(term), Term{});
  aggregates_.push_back({reduction, members.type.species, reporting(std::move(tests), std::move(term))});
  Program& added = aggregates_.back().term;
  added.is_of_cells = members.type.is_of_cells;
  if (added.is_of_cells) choose_precision(added);
  return {
      Term::Kind::measure, {}, span, {}, static_cast<std::uint32_t>(scope_.globals + aggregates_.size() - 1)};
}

Statement Checker::action(const Syntax& it) {
  const auto kind = it.kind == Syntax::Kind::call ? meaning_of(it.token.text, actions) : std::nullopt;
  if (!kind) {
    value(it);
    throw Fault(it.span, it.kind == Syntax::Kind::comparison
                             ? "this comparison does nothing; to assign, write one ="
                             : "this value is not used; assign it to a name");
  }
  if (is_cell()) throw Fault(it.span, "a cell has no actions; it assigns its fields and its material");
  if (author_->is_start) throw Fault(it.span, "`start` has no actions; it may assign x and y");
  if (program_.actions.size() == most_actions)
    throw Fault(it.span, fmt::format("a stage has more actions than the limit of {}", most_actions));

  Action made{*kind, it.span, program_.first_assigned};
  std::vector<Term> arguments;
  const auto take = [&](std::initializer_list<Type::Kind> kinds) {
    require_arguments(it, kinds.size());
    for (const Type::Kind wanted : kinds) arguments.push_back(value_of(wanted, it.parts[arguments.size()]));
  };
  if (kind == Action::Kind::spawn) {
    add_child_values(it, made, arguments);
  } else if (kind == Action::Kind::kill) {
    take({Type::Kind::member});
  } else if (kind == Action::Kind::move_to) {
    take({Type::Kind::number, Type::Kind::number});
  } else if (kind == Action::Kind::emit) {
    require_arguments(it, 2);
    made.named = {field_named(it.parts[0])};
    arguments.push_back(number(it.parts[1]));
  } else if (kind == Action::Kind::put && it.parts.size() < 2) {
    require_terrain(it.token);
    take({Type::Kind::material});
  } else if (kind == Action::Kind::put) {
    require_terrain(it.token);
    take({Type::Kind::material, Type::Kind::number, Type::Kind::number});
  } else {
    take({});
  }
  if (kind == Action::Kind::move_to_vacancy && !author_->is_exclusive)
    throw Fault(it.span, "move_to_vacancy() needs `exclusive = true` in the species");

  made.arguments = arguments.size();
  program_.first_assigned += 1 + arguments.size();
  program_.actions.push_back(std::move(made));
  return {Statement::Kind::action, static_cast<std::uint32_t>(program_.actions.size() - 1),
          std::move(arguments)};
}

void Checker::add_child_values(const Syntax& it, Action& spawn, std::vector<Term>& arguments) {
  std::optional<Term> mate;
  for (const Syntax& part : it.parts) {
    if (part.kind != Syntax::Kind::keyword)
      throw Fault(part.span, "spawn() takes values by name, as in spawn(energy=10)");
    const bool is_mate = part.token.text == "mate";
    if (is_mate ? mate.has_value() : note(spawn.named, assignable(part.token, true).index) < arguments.size())
      throw Fault(part.token.span, fmt::format("{} is given twice", part.token.text));
    if (is_mate) {
      mate = value_of(Type::Kind::member, part.parts[0]);
    } else {
      arguments.push_back(number(part.parts[0]));
    }
  }
  if (!mate) return;
  if (mate->type.species != SpeciesSet{1} << author_->species)
    throw Fault(mate->span, "a mate is of the same species");
  arguments.push_back(std::move(*mate));
}

}  // namespace loam::language
