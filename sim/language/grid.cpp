// Fields, materials and the neighbors of a cell.

#include <fmt/format.h>

#include <cmath>

#include "core/text.hpp"
#include "sim/language/checker.hpp"
#include "sim/language/neighbors.hpp"

namespace loam::language {
namespace {

Type type_of_layer(std::uint32_t layer) {
  return {layer == layers::material ? Type::Kind::material : Type::Kind::number};
}

Term own_value(std::uint32_t layer, Span span) {
  return {Term::Kind::variable, type_of_layer(layer), span, {}, layer};
}

Term with_index(Term it, std::uint32_t index) {
  it.index = index;
  return it;
}

Term grid_at(std::uint32_t layer, Span span, Term x, Term y) {
  return with_index(term_of(Term::Kind::grid_at, type_of_layer(layer), span, std::move(x), std::move(y)),
                    layer);
}

bool is_within_reach(const Term& it) {
  return it.kind == Term::Kind::constant && it.number == std::floor(it.number) &&
         std::abs(it.number) <= longest_reach;
}

// For `x`, `x + 1`, `x - 2` and so on.
std::optional<int> shift_along(std::uint32_t axis, const Term& it) {
  if (it.kind == Term::Kind::variable && it.index == axis) return 0;
  if (it.kind != Term::Kind::fold || it.steps.size() != 1 || !is_within_reach(it.arguments[1]) ||
      shift_along(axis, it.arguments[0]) != 0)
    return std::nullopt;
  const auto cells = static_cast<int>(it.arguments[1].number);
  if (it.steps[0].op == Op::add) return cells;
  return it.steps[0].op == Op::subtract ? std::optional(-cells) : std::nullopt;
}

}  // namespace

Term Checker::own_layer(const Token& it, std::uint32_t layer) {
  if (!author_)
    throw Fault(it.span, fmt::format("each cell has its own {0}; read o.{0} for o in cells", it.text));
  note_layer(layer);
  if (is_cell()) return own_value(layer, it.span);
  return grid_at(layer, it.span, own_value(variables::x, it.span), own_value(variables::y, it.span));
}

// A cell reads one at a fixed offset as a neighbor, which needs no gather and lets it sleep.
Term Checker::layer_at(const Syntax& call, std::uint32_t layer) {
  const LayerSet read_before = program_.layers_read;
  Term x = number(call.parts[0]);
  Term y = number(call.parts[1]);
  const std::optional<int> dx = shift_along(layers::x, x);
  const std::optional<int> dy = shift_along(layers::y, y);
  if (!is_cell() || !dx || !dy) {
    program_.reads_far = true;
    note_layer(layer);
    return grid_at(layer, call.span, std::move(x), std::move(y));
  }
  program_.layers_read = read_before | only_layer(layer);
  program_.reach = std::max({program_.reach, std::abs(*dx), std::abs(*dy)});
  const auto* neighbor = std::ranges::find(neighbors, Offset{*dx, *dy});
  Term member{.type = {Type::Kind::member, 0, true}, .number = member_of(neighbor - neighbors.begin())};
  return with_index(term_of(Term::Kind::attribute, type_of_layer(layer), call.span, std::move(member)),
                    layer);
}

Term Checker::layer_of_organism(const Syntax& it, std::uint32_t layer, Term member, bool is_subject) {
  if (!is_subject && member.kind != Term::Kind::member && member.kind != Term::Kind::local)
    throw Fault(it.span,
                fmt::format("assign the organism to a name, and read the {} of that", it.token.text));
  const auto along = [&](std::uint32_t axis) {
    return is_subject ? own_value(axis, it.span)
                      : with_index(term_of(Term::Kind::attribute, {}, it.span, Term(member)), axis);
  };
  return grid_at(layer, it.span, along(variables::x), along(variables::y));
}

Term Checker::value_of_cell(const Syntax& it, Term member, bool is_subject) {
  const Name* meaning = find(it.token.text);
  const bool is_place = it.token.text == "x" || it.token.text == "y";
  if (!is_place && (meaning == nullptr || meaning->kind != Name::Kind::layer)) {
    std::vector<std::string> known = scope_.fields;
    if (scope_.has_terrain) known.emplace_back("material");
    known.insert(known.end(), {"x", "y"});
    if (!is_subject) known.insert(known.end(), {"dx", "dy", "distance"});
    throw Fault(it.token.span, fmt::format("a cell has no `{}`{}", excerpt(it.token.text),
                                           suggestion_or_list(it.token.text, known, "it has")));
  }
  note_layer(meaning->index);
  if (is_subject) return own_value(meaning->index, it.span);
  return with_index(term_of(Term::Kind::attribute, type_of_layer(meaning->index), it.span, std::move(member)),
                    meaning->index);
}

Term Checker::neighborhood(const Syntax& call) {
  if (!is_cell()) {
    throw Fault(call.span,
                fmt::format("{}() is for the rules of [cells]; here, read FIELD(x, y) or material_at(x, y)",
                            call.token.text));
  }
  require_groups(call.span);
  Term it{Term::Kind::around, {Type::Kind::group, 0, true}, call.span, {}, count_beside};
  int reach = 1;
  if (!call.parts.empty()) {
    const Term radius = number(call.parts[0]);
    if (!is_within_reach(radius) || radius.number < 1) {
      throw Fault(radius.span,
                  fmt::format("around() takes a constant whole number from 1 to {}; to vary it, add "
                              "`if o.distance <= R`",
                              longest_reach));
    }
    reach = static_cast<int>(radius.number);
    it.index = count_around(reach);
  }
  program_.reach = std::max(program_.reach, reach);
  return it;
}

std::uint32_t Checker::field_named(const Syntax& it) const {
  const Name* meaning = it.kind == Syntax::Kind::name ? find(it.token.text) : nullptr;
  if (meaning != nullptr && meaning->kind == Name::Kind::layer && meaning->index >= layers::first_field)
    return meaning->index;
  if (scope_.fields.empty()) throw Fault(it.span, "this world has no field; add a [fields.NAME] table");
  throw Fault(it.span,
              "expected the name of a field" + suggestion_or_list(it.token.text, scope_.fields, "use"));
}

Statement Checker::assign_layer(const Token& it, std::uint32_t layer, Term value) {
  if (!is_cell()) {
    throw Fault(it.span, layer == layers::material
                             ? "only a cell assigns its material; write put(MATERIAL)"
                             : fmt::format("only a cell assigns a field; write emit({}, AMOUNT)", it.text));
  }
  if (value.type.kind != type_of_layer(layer).kind) {
    throw Fault(value.span, fmt::format("{} holds {}, but this is {}", it.text,
                                        in_words(type_of_layer(layer)), in_words(value.type)));
  }
  note_layer(layer);
  note(program_.assigned, layer);
  return {Statement::Kind::set_variable, layer, {std::move(value)}};
}

}  // namespace loam::language
