#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "sim/language/checker.hpp"

namespace loam::language {
namespace {

// What people bring along from other languages and libraries.
std::string_view advice_for(std::string_view name) {
  static const std::map<std::string_view, std::string_view> advice{
      {"true", "write True"},
      {"false", "write False"},
      {"null", "write None"},
      {"none", "write None"},
      {"nil", "write None"},
      {"self", "an organism's own values are plain names, such as energy"},
      {"this", "an organism's own values are plain names, such as energy"},
      {"math", "pi, sin and the others need no prefix"},
      {"np", "pi, sin and the others need no prefix"},
      {"params", "a parameter is a plain name"},
      {"state", "state is a plain name"},
      {"e", "write exp(1)"},
      {"inf", "compare with sight, or a large number"},
      {"int", "write floor(...) or round(...)"},
      {"float", "every number is one already"},
      {"bool", "write VALUE != 0"},
      {"pow", "write A ** B"},
      {"atan", "write atan2(Y, X)"},
      {"sign", "write (A > 0) - (A < 0)"},
      {"food", "food is no group, but food_distance and food_bearing lead to the nearest"},
      {"o", "a member has a name only inside an aggregate, such as sum(o.x for o in GROUP)"},
      {"range", "rules have no loops"},
      {"print", "keep the value in `state`, and read it with --organisms"},
  };
  const auto found = advice.find(name);
  return found == advice.end() ? "" : found->second;
}

// Of a value that is one or the other.
Type joined(const Term& one, const Term& other, std::string_view advice = "") {
  if (one.type.kind == other.type.kind) return one.type | other.type;
  throw Fault(other.span, fmt::format("this is {}, but the other is {}{}", in_words(other.type),
                                      in_words(one.type), advice));
}

}  // namespace

std::string_view in_words(Type type) {
  switch (type.kind) {
    case Type::Kind::number: return "a number";
    case Type::Kind::member:
      if (type.is_of_cells) return "a cell";
      return type.is_none() ? "None" : "an organism";
    case Type::Kind::group: return "a group";
    case Type::Kind::material: return "a material";
    case Type::Kind::species: break;
  }
  return "a species";
}

Op operation_for(std::string_view symbol) {
  static const std::map<std::string_view, Op> all{
      {"+", Op::add},           {"-", Op::subtract}, {"*", Op::multiply},       {"/", Op::divide},
      {"//", Op::floor_divide}, {"%", Op::modulo},   {"**", Op::power},         {"<", Op::less},
      {"<=", Op::less_equal},   {">", Op::greater},  {">=", Op::greater_equal}, {"==", Op::equal},
      {"!=", Op::unequal},      {"is", Op::equal},   {"is not", Op::unequal}};
  return all.at(symbol);
}

std::uint32_t note(std::vector<std::uint32_t>& list, std::uint32_t item) {
  const auto place = static_cast<std::uint32_t>(std::ranges::find(list, item) - list.begin());
  if (place == list.size()) list.push_back(item);
  return place;
}

Term Checker::value(const Syntax& it) {
  switch (it.kind) {
    case Syntax::Kind::number: return {.span = it.span, .number = it.token.number};
    case Syntax::Kind::none: return {.type = {Type::Kind::member}, .span = it.span};
    case Syntax::Kind::name: return name(it.token);
    case Syntax::Kind::unary: return unary(it);
    case Syntax::Kind::arithmetic: return arithmetic(it);
    case Syntax::Kind::comparison: return comparison(it);
    case Syntax::Kind::logic: return logic(it, false);
    case Syntax::Kind::conditional: return conditional(it);
    case Syntax::Kind::attribute: return attribute(it);
    case Syntax::Kind::call: return call(it);
    case Syntax::Kind::generator:
      if (!it.operators.empty() && it.operators[0].text == "[") return filtered(it, nullptr);
      throw Fault(
          it.span,
          "this goes straight into sum, mean, min, max, any or all; a group is [o for o in GROUP if C]");
    case Syntax::Kind::keyword: throw Fault(it.span, "only spawn() takes arguments by name");
    default:
      throw Fault(
          it.span,
          "a tuple or list only follows `in`, lists species in near(), or is assigned to as many names");
  }
}

Term Checker::value_of(Type::Kind kind, const Syntax& it) {
  Term term = value(it);
  if (term.type.kind == kind) return term;
  std::string_view advice;
  if (kind == Type::Kind::number && term.type.kind == Type::Kind::group)
    advice = "; len(...) counts its members";
  if (kind == Type::Kind::member && term.type.kind == Type::Kind::group)
    advice = "; nearest(...) or choice(...) gives one";
  if (kind == Type::Kind::group && term.type.kind == Type::Kind::species)
    advice = "; write near(SPECIES, RADIUS), or read one of [measures]";
  throw Fault(it.span, fmt::format("expected {}, but this is {}{}", in_words({kind, 1, is_cell()}),
                                   in_words(term.type), advice));
}

// It only says whether it is true, so `and` and `or` may mix types here.
Term Checker::condition(const Syntax& it) {
  if (it.kind == Syntax::Kind::logic) return logic(it, true);
  Term term = value(it);
  if (!author_ && term.type.kind == Type::Kind::species) term = group(it);
  if (term.type.kind == Type::Kind::group) return reduced(Reduction::count, it.span, std::move(term));
  if (term.type.kind == Type::Kind::number || term.type.kind == Type::Kind::member) return term;
  throw Fault(it.span, fmt::format("{} is neither true nor false; compare it with ==", in_words(term.type)));
}

const Name* Checker::find(std::string_view name) const {
  const auto found = scope_.names.find(name);
  return found == scope_.names.end() ? nullptr : &found->second;
}

void Checker::refuse_unknown(const Token& it) const {
  if (std::ranges::count(function_names(), it.text) > 0)
    throw Fault(it.span, fmt::format("{0} is a function; write {0}(...)", it.text));
  std::vector<std::string> known = function_names();
  for (const auto& [name, number] : local_numbers_) known.emplace_back(name);
  for (const auto& [name, meaning] : scope_.names) known.push_back(name);
  const std::string_view advice = advice_for(it.text);
  std::string hint = advice.empty() ? suggestion(it.text, known) : fmt::format("; {}", advice);
  const auto is_cut_short = [&](const std::string& species) {
    return species.starts_with(it.text) && !is_name(species);
  };
  if (const auto species = std::ranges::find_if(scope_.species, is_cut_short);
      species != scope_.species.end())
    hint = fmt::format("; to name the species {}, rename it with _ in place of other signs",
                       in_quotes(*species));
  if (it.text == "cells" || it.text == "material") hint = "; it needs a world with [terrain]";
  if (it.text == "cells") hint += " or a field";
  if (hint.empty() && author_)
    hint = fmt::format("; to keep a value of your own beyond a stage, {}", how_to_keep());
  throw Fault(it.span, fmt::format("unknown name `{}`{}", excerpt(it.text), hint));
}

Term Checker::name(const Token& it) {
  if (binding_ && binding_->name == it.text) {
    if (!author_)
      throw Fault(it.span, fmt::format("a measure reads a member's values, such as {}.energy", it.text));
    return {Term::Kind::member, binding_->member, it.span};
  }
  if (const auto found = local_numbers_.find(it.text); found != local_numbers_.end())
    return local(it, found->second);
  const Name* meaning = find(it.text);
  if (meaning == nullptr) refuse_unknown(it);

  Term term{.span = it.span, .index = meaning->index, .number = static_cast<double>(meaning->index)};
  switch (meaning->kind) {
    case Name::Kind::constant: term.number = meaning->number; break;
    case Name::Kind::material: term.type = {Type::Kind::material}; break;
    case Name::Kind::species: term.type = {Type::Kind::species, SpeciesSet{1} << meaning->index}; break;
    case Name::Kind::measure:
      if (author_ && author_->is_start)
        throw Fault(it.span, "`start` reads no measure, since the world is not whole yet");
      [[fallthrough]];
    case Name::Kind::global:
      term.kind = meaning->kind == Name::Kind::global ? Term::Kind::global : Term::Kind::measure;
      note(program_.globals_read, meaning->index);
      break;
    case Name::Kind::layer: return own_layer(it, meaning->index);
    case Name::Kind::cells:
      throw Fault(it.span, author_
                               ? "`cells` is a group only in a measure; a cell sees around(R) and beside()"
                               : "`cells` is a group; write len(cells), or sum(VALUE for o in cells)");
    case Name::Kind::variable:
      if (is_cell()) note_layer(meaning->index);
      if (!author_)
        throw Fault(it.span, fmt::format("each organism has its own {0}; write mean(o.{0} for o in SPECIES)",
                                         it.text));
      if (author_->is_start && meaning->access == Name::Access::own)
        throw Fault(it.span, fmt::format("`start` cannot read {}", meaning->what));
      return variable(it, *meaning, SpeciesSet{1} << author_->species);
  }
  return term;
}

Term Checker::local(const Token& it, std::uint32_t index) {
  locals_read_.insert(it.text);
  const Local known = index < locals_.size() ? locals_[index] : Local{};
  if (known.state == Local::State::assigned) return {Term::Kind::local, known.type, it.span, {}, index};
  if (known.state == Local::State::mixed)
    throw Fault(it.span, fmt::format("the branches before this give `{}` different kinds of value", it.text));
  throw Fault(it.span,
              fmt::format("`{}` may not have been assigned here; give it a value before the `if`", it.text));
}

Term Checker::variable(const Token& it, const Name& meaning, SpeciesSet whose) {
  if (const SpeciesSet lacking = whose & ~meaning.owners; lacking != 0) {
    throw Fault(it.span, fmt::format("{} has no {}{}", scope_.species[std::countr_zero(lacking)], it.text,
                                     meaning.otherwise.empty() ? " in its `state`" : meaning.otherwise));
  }
  note(program_.variables_read, meaning.index);
  const Type type{meaning.index == variables::species ? Type::Kind::species : Type::Kind::number};
  return {Term::Kind::variable, type, it.span, {}, meaning.index};
}

Term Checker::unary(const Syntax& it) {
  if (it.token.text == "not") return operation_of(Op::equal, it.span, condition(it.parts[0]), Term{});
  return operation_of(it.token.text == "-" ? Op::negate : Op::copy, it.span, number(it.parts[0]));
}

Term Checker::arithmetic(const Syntax& it) {
  Term fold{Term::Kind::fold, {}, it.span};
  for (const Syntax& part : it.parts) fold.arguments.push_back(number(part));
  for (const Token& symbol : it.operators) fold.steps.push_back({operation_for(symbol.text), symbol.span});
  const Term& exponent = fold.arguments[1];
  if (fold.steps[0].op == Op::power && exponent.kind == Term::Kind::constant && exponent.number == 2)
    return operation_of(Op::square, it.span, std::move(fold.arguments[0]));
  return fold;
}

Term Checker::comparison(const Syntax& it) {
  if (std::ranges::any_of(it.operators, [](const Token& symbol) { return symbol.text.ends_with("in"); }))
    return membership(it);
  Term chain{Term::Kind::comparison, {}, it.span};
  for (const Syntax& part : it.parts) chain.arguments.push_back(value(part));
  for (std::size_t i = 0; const Token& symbol : it.operators) {
    const Op op = operation_for(symbol.text);
    const Term& left = chain.arguments[i];
    if (left.type.kind == Type::Kind::group)
      throw Fault(left.span, "a group is not compared, and is never None; write len(GROUP), or `if GROUP:`");
    const Type type = joined(left, chain.arguments[++i]);
    if (type.kind == Type::Kind::number && symbol.text.starts_with("is"))
      throw Fault(symbol.span, "compare numbers with == or !=");
    if (type.kind != Type::Kind::number && op != Op::equal && op != Op::unequal)
      throw Fault(symbol.span, fmt::format("{} is neither less nor greater than another", in_words(type)));
    chain.steps.push_back({op, symbol.span});
  }
  return chain;
}

Term Checker::membership(const Syntax& it) {
  if (it.parts.size() > 2) throw Fault(it.span, "`in` does not chain; join the comparisons with `and`");
  Term among = term_of(Term::Kind::among, {}, it.span, value(it.parts[0]));
  if (it.parts[1].kind != Syntax::Kind::tuple || among.arguments[0].type.kind == Type::Kind::group)
    throw Fault(it.span, "write `VALUE in (A, B)`, or for a group, any(o == MEMBER for o in GROUP)");
  for (const Syntax& item : it.parts[1].parts) {
    among.arguments.push_back(value(item));
    joined(among.arguments.front(), among.arguments.back());
  }
  return it.operators[0].text == "in" ? std::move(among)
                                      : operation_of(Op::equal, it.span, std::move(among), Term{});
}

Term Checker::logic(const Syntax& it, bool is_condition) {
  constexpr std::string_view advice =
      "; to get True or False, write `len(GROUP) > 0` or `MEMBER is not None`";
  Term all{it.operators[0].text == "and" ? Term::Kind::conjunction : Term::Kind::disjunction, {}, it.span};
  for (const Syntax& part : it.parts) {
    const Term& term = all.arguments.emplace_back(is_condition ? condition(part) : value(part));
    if (is_condition) continue;
    if (term.type.kind != Type::Kind::number && term.type.kind != Type::Kind::member)
      throw Fault(part.span, fmt::format("`{}` would give {} here{}", it.operators[0].text,
                                         in_words(term.type), advice));
    all.type = all.arguments.size() == 1 ? term.type : joined(all, term, advice);
  }
  return all;
}

Term Checker::conditional(const Syntax& it) {
  Term yes = value(it.parts[0]);
  Term test = condition(it.parts[1]);
  Term no = value(it.parts[2]);
  const Type type = joined(yes, no);
  if (!author_ && type.kind == Type::Kind::group)
    throw Fault(it.span, "a measure chooses between numbers, not groups");
  return term_of(Term::Kind::conditional, type, it.span, std::move(test), std::move(yes), std::move(no));
}

Term Checker::attribute(const Syntax& it) {
  static const std::map<std::string_view, Term::Kind> offsets{{"dx", Term::Kind::dx},
                                                              {"dy", Term::Kind::dy},
                                                              {"distance", Term::Kind::distance},
                                                              {"bearing", Term::Kind::bearing}};
  const Syntax& owner = it.parts[0];
  // In a measure's aggregate, each member is the subject of the program.
  const bool is_subject =
      !author_ && binding_ && owner.kind == Syntax::Kind::name && owner.token.text == binding_->name;
  Term member = is_subject ? Term{.type = binding_->member} : value_of(Type::Kind::member, owner);
  if (member.type.is_none()) throw Fault(it.span, "None has no values");

  if (const auto offset = offsets.find(it.token.text);
      offset != offsets.end() && (!member.type.is_of_cells || offset->second != Term::Kind::bearing)) {
    if (is_subject) throw Fault(it.token.span, "a measure has no place to measure from");
    return term_of(offset->second, {}, it.span, std::move(member));
  }
  if (member.type.is_of_cells) return value_of_cell(it, std::move(member), is_subject);
  const Name* meaning = find(it.token.text);
  if (meaning != nullptr && meaning->kind == Name::Kind::layer)
    return layer_of_organism(it, meaning->index, std::move(member), is_subject);
  if (meaning == nullptr || meaning->kind != Name::Kind::variable || meaning->access == Name::Access::own) {
    std::vector<std::string> known{"dx", "dy", "distance", "bearing"};
    for (const auto& [name, other] : scope_.names) {
      if (other.kind == Name::Kind::variable && other.access != Name::Access::own) known.push_back(name);
    }
    throw Fault(it.token.span, fmt::format("a member has no `{}`{}", excerpt(it.token.text),
                                           suggestion_or_list(it.token.text, known, "it has")));
  }
  Term term = variable(it.token, *meaning, member.type.species);
  if (is_subject) return term;
  term.kind = Term::Kind::attribute;
  term.span = it.span;
  term.arguments.push_back(std::move(member));
  return term;
}

}  // namespace loam::language
