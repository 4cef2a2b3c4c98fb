#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "sim/language/checker.hpp"

namespace loam::language {
namespace {

// It would never have a cell.
void refuse_children_without_room(const Program& program) {
  const auto frees_its_cell = [](const Action& it) {
    return it.kind == Action::Kind::die || it.kind == Action::Kind::move_to ||
           it.kind == Action::Kind::move_to_vacancy;
  };
  if (std::ranges::any_of(program.actions, frees_its_cell)) return;
  for (const Action& it : program.actions) {
    const auto is_place = [](std::uint32_t variable) {
      return variable == variables::x || variable == variables::y;
    };
    if (it.kind == Action::Kind::spawn && std::ranges::none_of(it.named, is_place))
      throw Fault(it.span, "an exclusive child needs a cell of its own, as in spawn(x=x + 1, y=y)");
  }
}

}  // namespace

Program Checker::check_statements(const Syntax& text) {
  program_.statements = block(text);
  if (author_->is_exclusive) refuse_children_without_room(program_);
  if (is_cell()) choose_precision(program_);
  warn_of_unread_locals();
  return std::move(program_);
}

// Such a one is mostly a slip, or was meant to be state.
void Checker::warn_of_unread_locals() {
  std::vector<std::string> assignable_names;
  for (const auto& [name, meaning] : scope_.names) {
    if (is_cell() ? meaning.kind == Name::Kind::layer : meaning.access >= Name::Access::placed)
      assignable_names.push_back(name);
  }
  for (const auto& [name, number] : local_numbers_) {
    if (locals_read_.contains(name) || name.starts_with('_')) continue;
    const std::string hint = suggestion(name, assignable_names);
    program_.warnings.push_back(
        fmt::format("the local `{}` is never read{}", excerpt(name),
                    hint.empty() ? fmt::format("; to keep it, {}", how_to_keep()) : hint));
  }
}

MeasureProgram Checker::check_measure(const Syntax& text) {
  Program result = reporting({}, number(text));
  return {std::move(aggregates_), scope_.globals, std::move(result)};
}

Program Checker::reporting(std::vector<Term> conditions, Term value) const {
  Program it = program_;
  it.actions = {{Action::Kind::report, value.span, 0, 1}};
  it.first_assigned = 2;
  conditions.push_back({.number = 1});
  Statement report{Statement::Kind::action, 0, {std::move(value)}};
  it.statements = {{Statement::Kind::branches,
                    0,
                    {{Term::Kind::conjunction, {}, {}, std::move(conditions)}},
                    {{std::move(report)}}}};
  return it;
}

std::vector<Statement> Checker::block(const Syntax& it) {
  std::vector<Statement> statements;
  for (const Syntax& part : it.parts) {
    switch (part.kind) {
      case Syntax::Kind::assignment: add_assignment(part, statements); break;
      case Syntax::Kind::update: statements.push_back(update(part)); break;
      case Syntax::Kind::branches: statements.push_back(branches(part)); break;
      default: statements.push_back(action(part));
    }
  }
  return statements;
}

// Afterwards a local is assigned if it is in every branch.
Statement Checker::branches(const Syntax& it) {
  const auto merged = [](Local one, const Local& other) {
    using enum Local::State;
    if (one.state != other.state) return Local{std::min(one.state, other.state) == mixed ? mixed : uncertain};
    if (one.type.kind != other.type.kind) return Local{mixed};
    one.type = one.type | other.type;
    return one;
  };
  Statement statement{Statement::Kind::branches};
  const Locals before = locals_;
  std::optional<Locals> after;
  for (std::size_t i = 0; i <= it.parts.size(); i += 2) {
    locals_ = before;
    if (i + 1 < it.parts.size()) statement.terms.push_back(condition(it.parts[i]));
    if (i < it.parts.size())
      statement.blocks.push_back(block(it.parts[std::min(i + 1, it.parts.size() - 1)]));
    locals_.resize(program_.locals);
    if (!after) after = locals_;
    after->resize(program_.locals);
    std::ranges::transform(*after, locals_, after->begin(), merged);
  }
  locals_ = std::move(*after);
  return statement;
}

// All values are computed before any is assigned, so they wait in locals that have no name.
void Checker::add_assignment(const Syntax& it, std::vector<Statement>& statements) {
  const Syntax& source = it.parts.back();
  const auto targets = std::span(it.parts).first(it.parts.size() - 1);
  const bool unpacks = targets[0].kind == Syntax::Kind::tuple;
  const auto items_of = [&](const Syntax& side) {
    return unpacks && side.kind == Syntax::Kind::tuple ? std::span(side.parts) : std::span(&side, 1);
  };
  if (unpacks && source.kind != Syntax::Kind::tuple)
    throw Fault(source.span, "write a value for each name, with commas between");

  std::vector<Term> values;
  for (const Syntax& item : items_of(source)) {
    Term& term = values.emplace_back(value(item));
    if (!unpacks && targets.size() == 1) break;
    const auto index = static_cast<std::uint32_t>(program_.locals++);
    Term held{Term::Kind::local, term.type, term.span, {}, index};
    statements.push_back({Statement::Kind::set_local, index, {std::exchange(term, std::move(held))}});
  }
  for (const Syntax& target : targets) {
    if (items_of(target).size() != values.size() || (unpacks && target.kind != Syntax::Kind::tuple))
      throw Fault(it.span, "the two sides do not have as many names as values");
    for (std::size_t i = 0; const Syntax& item : items_of(target))
      statements.push_back(assign(item, values[i++]));
  }
}

Statement Checker::update(const Syntax& it) {
  const std::string_view symbol = it.token.text.substr(0, it.token.text.size() - 1);
  Term before = number(it.parts[0]);
  Term after = term_of(Term::Kind::fold, {}, it.span, std::move(before), number(it.parts[1]));
  after.steps = {{operation_for(symbol), it.token.span}};
  return assign(it.parts[0], std::move(after));
}

Statement Checker::assign(const Syntax& target, Term value) {
  if (target.kind == Syntax::Kind::attribute) {
    this->value(target);
    throw Fault(target.span, fmt::format("{} assigns only its own values; let the other read what it needs",
                                         is_cell() ? "a cell" : "an organism"));
  }
  if (target.kind != Syntax::Kind::name)
    throw Fault(target.span, "only a name can be assigned; to compare, write ==");
  const Token& named = target.token;
  if (std::ranges::count(function_names(), named.text) > 0)
    throw Fault(named.span, fmt::format("{} is a function, so a local needs another name", named.text));

  if (const Name* meaning = find(named.text)) {
    if (meaning->kind == Name::Kind::layer) return assign_layer(named, meaning->index, std::move(value));
    const std::uint32_t index = assignable(named, author_->is_start).index;
    if (value.type.kind != Type::Kind::number)
      throw Fault(value.span,
                  fmt::format("{} holds a number, but this is {}", named.text, in_words(value.type)));
    note(program_.assigned, index);
    return {Statement::Kind::set_variable, index, {std::move(value)}};
  }
  const auto [entry, is_new] = local_numbers_.try_emplace(named.text, program_.locals);
  if (is_new) ++program_.locals;
  locals_.resize(program_.locals);
  locals_[entry->second] = {Local::State::assigned, value.type};
  return {Statement::Kind::set_local, entry->second, {std::move(value)}};
}

const Name& Checker::assignable(const Token& it, bool may_place) const {
  const Name* meaning = find(it.text);
  if (meaning == nullptr) refuse_unknown(it);
  const bool is_variable = meaning->kind == Name::Kind::variable;
  if (is_variable && meaning->access == Name::Access::placed && !may_place)
    throw Fault(it.span, fmt::format("only `start` assigns {}; write move_to(x, y), or set heading and speed",
                                     it.text));
  if (!is_variable || meaning->access < Name::Access::placed)
    throw Fault(it.span, fmt::format("{} is {}, and cannot be assigned", it.text, meaning->what));
  if ((meaning->owners >> author_->species & 1) == 0)
    throw Fault(
        it.span,
        fmt::format("{} is state of another species; list it in this one's `state`, or use another name",
                    it.text));
  return *meaning;
}

Program check_rules(std::string_view text, const Scope& scope, const Author& author) {
  return Checker(scope, author).check_statements(parse_statements(text));
}

MeasureProgram check_measure(std::string_view text, const Scope& scope) {
  return Checker(scope, std::nullopt).check_measure(parse_expression(text));
}

}  // namespace loam::language
