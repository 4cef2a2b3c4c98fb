#include "sim/language/dataflow.hpp"

#include <algorithm>
#include <cmath>

namespace loam::language {

Dataflow::Key Dataflow::key_of(const Node& it) {
  return {it.code,
          it.op,
          it.index,
          it.arguments,
          std::bit_cast<std::uint64_t>(it.number),
          it.is_variable() && it.level == of_row};
}

Dataflow::Id Dataflow::add(Node node) {
  const auto [entry, is_new] = numbers_.try_emplace(key_of(node), nodes_.size());
  if (!is_new) return entry->second;
  for (const Id argument : node.arguments) {
    if (argument == zero) continue;
    if (!node.is_reduction()) node.level = static_cast<Level>(node.level | nodes_[argument].level);
    node.visits_before = std::max(node.visits_before, nodes_[argument].visits_before);
  }
  nodes_.push_back(node);
  return entry->second;
}

Dataflow::Id Dataflow::constant(double number) {
  Known known = std::isfinite(number) ? Known::finite : Known::any;
  if ((number == 0 && !std::signbit(number)) || number == 1) known = Known::truth;
  return add({.code = Code::constant, .number = number, .known = known});
}

// Only an organism's own senses can be infinite.
Dataflow::Id Dataflow::variable(Level whose, std::uint32_t index) {
  const bool is_finite = whose == of_member || index <= variables::species;
  return add(
      {.code = Code::load, .index = index, .level = whose, .known = is_finite ? Known::finite : Known::any});
}

std::optional<Dataflow::Id> Dataflow::simplified(Op op, Id a, Id b, Id c) {
  if (op == Op::copy) return a;
  const auto is_constant = [&](Id it) { return nodes_[it].code == Code::constant; };
  if (is_constant(a) && is_constant(b) && is_constant(c))
    return constant(apply(op, nodes_[a].number, nodes_[b].number, nodes_[c].number));
  switch (op) {
    case Op::single:  // The rows of cells are in binary32 already.
      if (nodes_[a].level != of_world || nodes_[a].known == Known::truth) return a;
      break;
    case Op::select:
      if (is_constant(a) || b == c) return nodes_[a].number != 0 ? b : c;
      break;
    case Op::both:
    case Op::either: {
      const Id neutral = op == Op::both ? one : zero;
      if (a == neutral || a == b) return b;
      if (b == neutral) return a;
      if (is_constant(a) || is_constant(b)) return one - neutral;
      break;
    }
    case Op::is_not_finite:
      if (nodes_[a].known != Known::any) return zero;
      break;
    case Op::less:
    case Op::less_equal: return without_root(op, a, b);
    default: break;
  }
  return std::nullopt;
}

// A distance is compared by its square.
std::optional<Dataflow::Id> Dataflow::without_root(Op comparison, Id a, Id b) {
  const Node root = nodes_[a];
  if (root.op != Op::root || root.known == Known::any || nodes_[b].level == of_pair) return std::nullopt;
  return operation(Op::less_equal, root.arguments[0],
                   operation(Op::squared_reach, b, comparison == Op::less ? one : zero));
}

// Where all that differs between pairs is one condition, both results are computed ahead, and a pair only
// chooses.
std::optional<Dataflow::Id> Dataflow::as_a_choice(Op op, std::array<Id, 3> arguments) {
  const auto is_ahead = [&](Id it) { return (nodes_[it].level & of_member) == 0; };
  Id* const varying = std::ranges::find_if_not(arguments, is_ahead);
  if (op == Op::select || facts_of(op).known == Known::truth ||
      std::ranges::count_if(arguments, is_ahead) != 2 || nodes_[*varying].level != of_pair)
    return std::nullopt;
  const Node node = nodes_[*varying];
  const bool is_choice = node.op == Op::select && is_ahead(node.arguments[1]) && is_ahead(node.arguments[2]);
  if (!is_choice && node.code != Code::step && node.known != Known::truth) return std::nullopt;
  Arguments choice = is_choice ? node.arguments : Arguments{*varying, one, zero};
  const bool is_step = node.code == Code::step || (node.op == Op::less_equal && is_ahead(node.arguments[1]));
  if (is_step)
    choice =
        node.code == Code::step ? node.arguments : Arguments{node.arguments[0], node.arguments[1], one, zero};
  const auto result_with = [&](Id value) {
    *varying = value;
    return operation(op, arguments[0], arguments[1], arguments[2]);
  };
  for (Id& value : std::span(choice).subspan(is_step ? 2 : 1, 2)) value = result_with(value);
  return is_step ? add({.code = Code::step, .arguments = choice, .level = of_pair})
                 : operation(Op::select, choice[0], choice[1], choice[2]);
}

Dataflow::Id Dataflow::operation(Op op, Id a, Id b, Id c) {
  if (const std::optional<Id> simpler = simplified(op, a, b, c)) return *simpler;
  if (const std::optional<Id> choice = as_a_choice(op, {a, b, c})) return *choice;
  for (const auto& [product, other] : {std::pair(a, b), std::pair(b, a)}) {
    const Node& it = nodes_[product];  // One pass over pairs in place of two. It still rounds twice.
    if (op == Op::add && it.op == Op::multiply && it.level == of_pair)
      return operation(Op::multiply_add, it.arguments[0], it.arguments[1], other);
  }
  Known known = op == Op::select ? std::min(nodes_[b].known, nodes_[c].known) : facts_of(op).known;
  if (op == Op::root && nodes_[a].code == Code::offsets && nodes_[a].index == 2) known = Known::finite;
  return add({.code = Code::operation, .op = op, .arguments = {a, b, c}, .known = known});
}

std::vector<Dataflow::Id> Dataflow::twins_among_members() const {
  std::vector<Id> twins(nodes_.size(), zero);
  for (Id id = 0; id < nodes_.size(); ++id) {
    Node twin = nodes_[id];
    if (twin.level != of_row || (twin.code != Code::operation && !twin.is_variable())) continue;
    twin.level = of_member;
    bool has_all = true;
    for (Id& argument : twin.arguments) {
      if (nodes_[argument].level != of_world) has_all = (argument = twins[argument]) != zero && has_all;
    }
    if (const auto found = numbers_.find(key_of(twin)); has_all && found != numbers_.end())
      twins[id] = found->second;
  }
  return twins;
}

}  // namespace loam::language
