// From dataflow to bytecode: it orders the values that are needed, and gives them registers by a linear scan.

#include <algorithm>
#include <limits>
#include <set>

#include "sim/language/dataflow.hpp"

namespace loam::language {
namespace {

using Id = Dataflow::Id;
using Bank = Register::Bank;

// The values of members that are published.
class Columns {
 public:
  bool has(Id node) const { return numbers_.contains(node); }

  std::uint32_t of(Id node) {
    const auto [entry, is_new] = numbers_.try_emplace(node, nodes.size());
    if (is_new) nodes.push_back(node);
    return entry->second;
  }

  std::vector<Id> nodes;

 private:
  std::map<Id, std::uint32_t> numbers_;
};

// Until here each value has a register of its own.
void share_registers(Bytecode& code, Bank bank) {
  std::vector<Instruction>& all = code.instructions;
  std::vector<std::size_t> last_use(code.registers[static_cast<std::size_t>(bank)]);
  const auto for_each_in = [&](auto& registers, auto visit) {
    for (auto&& it : registers) {
      if (it.bank == bank) visit(it.index);
    }
  };
  // A visit's instructions run again for each tile of rows.
  for (std::size_t i = 0, visit_end = 0; i < all.size(); ++i) {
    if (all[i].code == Code::visit) visit_end = i + all[i].index;
    const auto use = [&](std::uint32_t value) {
      last_use[value] = bank == Bank::row ? std::max(i, visit_end) : i;
    };
    for_each_in(all[i].targets, use);
    for_each_in(all[i].arguments, use);
  }
  for_each_in(code.outputs, [&](std::uint32_t value) { last_use[value] = all.size(); });

  std::vector<std::uint32_t> given(last_use.size());
  std::vector<std::vector<std::uint32_t>> ending(all.size() + 1);
  std::vector<std::uint32_t> spare;
  std::uint32_t count = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto release = [&] {
      spare.insert(spare.end(), ending[i].begin(), ending[i].end());
      ending[i].clear();
    };
    for_each_in(all[i].arguments, [&](std::uint32_t& value) { value = given[value]; });
    if (all[i].code == Code::operation || all[i].code == Code::step) release();
    for_each_in(all[i].targets, [&](std::uint32_t& value) {
      if (spare.empty()) spare.push_back(count++);
      ending[last_use[value]].push_back(given[value] = spare.back());
      value = spare.back();
      spare.pop_back();
    });
    release();
  }
  for_each_in(code.outputs, [&](std::uint32_t& value) { value = given[value]; });
  code.registers[static_cast<std::size_t>(bank)] = count;
}

class Emitter {
 public:
  // The publisher's rows are the members.
  Emitter(Dataflow& graph, Columns& columns, Dataflow::Level rows, Bank lowest_output = Bank::row)
      : graph_(graph), columns_(columns), rows_(rows), lowest_output_(lowest_output) {}

  Bytecode emit(const Lowered& program, bool is_among_members) {
    is_among_members_ = is_among_members;
    const std::vector<Id> needed = needed_for(program.outputs);
    for (const Id id : needed) {
      if (graph_[id].level == Dataflow::of_world) compute(id, Bank::uniform);
    }
    for (std::size_t visit = program.first_visit;; ++visit) {
      for (const Id id : needed) {
        const Dataflow::Node node = graph_[id];
        if (node.level == rows_ && !node.is_reduction() && node.visits_before == visit - program.first_visit)
          compute(id, Bank::row);
      }
      if (visit == program.end_visit) break;
      add_visit(visit, needed);
    }
    for (const Id id : program.outputs) code_.outputs.push_back(as_an_output(registers_.at(id)));
    share_registers(code_, Bank::row);
    share_registers(code_, Bank::pair);
    return std::move(code_);
  }

 private:
  // In the order of the graph, with all that they depend on and that `goes_into` allows.
  static std::vector<Id> closure(std::vector<Id> open, auto goes_into) {
    std::set<Id> found;
    while (!open.empty()) {
      const Id id = open.back();
      open.pop_back();
      if (found.insert(id).second) goes_into(id, open);
    }
    return {found.begin(), found.end()};
  }

  std::vector<Id> needed_for(std::vector<Id> outputs) {
    const auto add_arguments = [&](Id id, std::vector<Id>& open) {
      const Dataflow::Node& node = graph_[id];
      if (node.level == Dataflow::of_member && rows_ != node.level) {
        columns_.of(id);
      } else if (!is_published(id)) {
        open.insert(open.end(), node.arguments.begin(), node.arguments.end());
        if (node.is_reduction()) open.push_back(graph_.visits[node.index].squared_reach);
      }
    };
    // The first round only finds the columns.
    if (is_among_members_) {
      closure(outputs, add_arguments);
      twins_ = graph_.twins_among_members();
      std::ranges::replace_if(twins_, [&](Id twin) { return !columns_.has(twin); }, Dataflow::zero);
    }
    return closure(std::move(outputs), add_arguments);
  }

  // Whether a row can read it among its own columns.
  bool is_published(Id id) const { return id < twins_.size() && twins_[id] != Dataflow::zero; }

  Register fresh(Bank bank) { return {bank, code_.registers[static_cast<std::size_t>(bank)]++}; }

  Register as_an_output(Register it) {
    if (it.bank >= lowest_output_) return it;
    return code_.instructions
        .emplace_back(Instruction{
            .code = Code::operation, .op = Op::copy, .targets = {fresh(Bank::row)}, .arguments = {it}})
        .targets[0];
  }

  void compute(Id id, Bank bank) {
    const Dataflow::Node node = graph_[id];
    if (node.is_variable() || is_published(id)) {
      const auto column = [&] {
        return columns_.of(is_published(id) ? twins_[id] : graph_.variable(Dataflow::of_member, node.index));
      };
      code_.inputs.push_back({node.index, is_among_members_ ? column() : 0});
      registers_[id] = fresh(Bank::input);
      return;
    }
    Instruction it{node.code, node.op, node.index, node.number};
    if (node.code == Code::fetch) it.index = columns_.of(node.index);
    if (node.code == Code::pick) it.index = columns_.of(graph_.variable(Dataflow::of_member, variables::id));
    for (std::size_t i = 0; i < it.arguments.size(); ++i) it.arguments[i] = register_of(node.arguments[i]);
    it.targets[0] = registers_[id] = fresh(bank);
    code_.instructions.push_back(it);
  }

  // Within a visit, members' columns are loaded when they are first needed.
  Register register_of(Id id) {
    const Dataflow::Node& node = graph_[id];
    const bool is_column = node.level == Dataflow::of_member && rows_ != node.level;
    if (!is_column && node.code != Code::offsets) return registers_[id];
    const std::uint32_t column = is_column ? columns_.of(id) : 0;
    const std::uint32_t plane = is_column ? column / 2 : std::numeric_limits<std::uint32_t>::max();
    const auto [entry, is_new] = loaded_.try_emplace(plane);
    if (is_new) {
      entry->second = {fresh(Bank::pair), fresh(Bank::pair), is_column ? Register{} : fresh(Bank::pair)};
      code_.instructions.push_back(
          {.code = is_column ? Code::load : Code::offsets, .index = plane, .targets = entry->second});
    }
    return entry->second[is_column ? column % 2 : node.index];
  }

  // The interpreter takes the offsets and a plane that follows them in one loop.
  void load_ahead(const std::vector<Id>& body) {
    std::vector<Id> read;
    for (const Id id : body) std::ranges::copy(graph_[id].arguments, std::back_inserter(read));
    const auto offset = std::ranges::find(read, Code::offsets, [&](Id it) { return graph_[it].code; });
    const auto column = std::ranges::find(read, Dataflow::of_member, [&](Id it) { return graph_[it].level; });
    if (offset == read.end() || column == read.end()) return;
    register_of(*offset);
    register_of(*column);
  }

  void add_visit(std::size_t visit, const std::vector<Id>& needed) {
    std::vector<Id> results;
    std::ranges::copy_if(needed, std::back_inserter(results),
                         [&](Id id) { return graph_[id].is_reduction() && graph_[id].index == visit; });
    if (results.empty()) return;
    const std::size_t start = code_.instructions.size();
    const auto [species, reach] = graph_.visits[visit];
    code_.instructions.push_back(
        {.code = Code::visit, .species = species, .arguments = {registers_.at(reach)}});
    loaded_.clear();
    const auto add_arguments = [&](Id id, std::vector<Id>& open) {
      std::ranges::copy_if(graph_[id].arguments, std::back_inserter(open), [&](Id it) {
        return graph_[it].level == Dataflow::of_pair && graph_[it].code != Code::offsets;
      });
    };
    const std::vector<Id> body = closure(results, add_arguments);
    load_ahead(body);
    for (const Id id : body) compute(id, graph_[id].is_reduction() ? Bank::row : Bank::pair);
    code_.instructions[start].index = static_cast<std::uint32_t>(code_.instructions.size() - start - 1);
  }

  Dataflow& graph_;
  Columns& columns_;
  Dataflow::Level rows_;
  Bank lowest_output_;
  bool is_among_members_ = false;
  std::vector<Id> twins_;
  std::map<Id, Register> registers_;
  std::map<std::uint32_t, std::array<Register, 3>> loaded_;
  Bytecode code_;
};

}  // namespace

CompiledStage compile(std::span<const Program* const> programs) {
  Dataflow graph;
  Columns columns;
  for (const std::uint32_t axis : {variables::x, variables::y})
    columns.of(graph.variable(Dataflow::of_member, axis));
  CompiledStage stage;
  for (const Program* it : programs) {
    stage.programs.push_back(
        Emitter(graph, columns, Dataflow::of_row).emit(lower_for_organisms(*it, graph), it->sought != 0));
    stage.programs.back().geometry = it->geometry;
  }
  stage.publisher = Emitter(graph, columns, Dataflow::of_member).emit({columns.nodes, 0, 0}, false);
  return stage;
}

Bytecode compile_for_cells(const Program& program, bool is_at_edge) {
  Dataflow graph;
  Columns none;
  return Emitter(graph, none, Dataflow::of_row, Bank::uniform)
      .emit(lower_for_cells(program, graph, is_at_edge), false);
}

}  // namespace loam::language
