// From syntax to a program. Expressions, calls, statements and the grid have a file each.

#pragma once

#include <optional>
#include <set>

#include "sim/language/parser.hpp"
#include "sim/language/scope.hpp"

namespace loam::language {

class Checker {
 public:
  // A measure has no author.
  Checker(const Scope& scope, std::optional<Author> author) : scope_(scope), author_(author) {
    program_.geometry = scope.geometry;
    program_.is_of_cells = author.value_or(Author{}).is_cell;
  }

  Program check_statements(const Syntax& text);
  MeasureProgram check_measure(const Syntax& text);

 private:
  // What is known of a local at one place in the text.
  struct Local {
    enum class State : std::uint8_t { unassigned, uncertain, mixed, assigned };
    State state = State::unassigned;
    Type type;
  };
  using Locals = std::vector<Local>;

  // The generator that is being checked.
  struct Binding {
    std::string_view name;
    Type member;
  };

  bool is_cell() const { return program_.is_of_cells; }

  std::string_view how_to_keep() const { return is_cell() ? "make it a field" : "list it in `state`"; }

  // expressions.cpp
  Term value(const Syntax& it);
  Term value_of(Type::Kind kind, const Syntax& it);
  Term number(const Syntax& it) { return value_of(Type::Kind::number, it); }
  Term condition(const Syntax& it);
  Term name(const Token& it);
  Term local(const Token& it, std::uint32_t index);
  Term variable(const Token& it, const Name& meaning, SpeciesSet whose);
  Term unary(const Syntax& it);
  Term arithmetic(const Syntax& it);
  Term comparison(const Syntax& it);
  Term membership(const Syntax& it);
  Term logic(const Syntax& it, bool is_condition);
  Term conditional(const Syntax& it);
  Term attribute(const Syntax& it);
  const Name* find(std::string_view name) const;
  [[noreturn]] void refuse_unknown(const Token& it) const;

  // calls.cpp
  Term call(const Syntax& it);
  Term function(const Syntax& it, const Operation& operation);
  Term draw(Span span);
  Term near(const Syntax& it);
  Term group(const Syntax& it);
  Term filtered(const Syntax& generator, Term* element, bool is_condition = false);
  Term aggregate(const Syntax& it, Reduction reduction);
  Term reduced(Reduction reduction, Span span, Term members, Term term = {});
  void require_groups(Span span) const;
  void require_terrain(const Token& it) const;
  Statement action(const Syntax& it);
  void add_child_values(const Syntax& it, Action& spawn, std::vector<Term>& arguments);

  // grid.cpp
  Term own_layer(const Token& it, std::uint32_t layer);
  Term layer_at(const Syntax& call, std::uint32_t layer);
  static Term layer_of_organism(const Syntax& it, std::uint32_t layer, Term member, bool is_subject);
  Term value_of_cell(const Syntax& it, Term member, bool is_subject);
  Term neighborhood(const Syntax& call);
  std::uint32_t field_named(const Syntax& it) const;
  Statement assign_layer(const Token& it, std::uint32_t layer, Term value);
  void note_layer(std::uint32_t layer) { program_.layers_read |= only_layer(layer); }

  // statements.cpp
  std::vector<Statement> block(const Syntax& it);
  Statement branches(const Syntax& it);
  void add_assignment(const Syntax& it, std::vector<Statement>& statements);
  Statement update(const Syntax& it);
  Statement assign(const Syntax& target, Term value);
  void warn_of_unread_locals();
  const Name& assignable(const Token& it, bool may_place) const;
  Program reporting(std::vector<Term> conditions, Term value) const;

  const Scope& scope_;
  std::optional<Author> author_;
  Program program_;
  std::vector<MeasureProgram::Aggregate> aggregates_;
  std::map<std::string_view, std::uint32_t> local_numbers_;
  Locals locals_;
  std::set<std::string_view> locals_read_;
  std::optional<Binding> binding_;
  std::uint32_t draws_ = 0;
};

// "a number", "a group" and so on.
std::string_view in_words(Type type);

Term term_of(Term::Kind kind, Type type, Span span, std::same_as<Term> auto... arguments) {
  Term it{kind, type, span};
  (it.arguments.push_back(std::move(arguments)), ...);
  return it;
}

Term operation_of(Op op, Span span, std::same_as<Term> auto... arguments) {
  Term it = term_of(Term::Kind::operation, {}, span, std::move(arguments)...);
  it.steps = {{op, span}};
  return it;
}

// For a program of cells: marks what is rounded to binary32. Throws Fault if its groups make it too long.
void choose_precision(Program& program);

// For +, <, ** and so on.
Op operation_for(std::string_view symbol);

// Adds it unless it is there. Returns its place.
std::uint32_t note(std::vector<std::uint32_t>& list, std::uint32_t item);

}  // namespace loam::language
