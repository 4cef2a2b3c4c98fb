#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/language/interpreter.cpp"
#include <hwy/foreach_target.h>

#include "core/bitmap.hpp"
#include "core/elementary-inl.hpp"
#include "sim/language/interpreter.hpp"
#include "sim/language/order_free_sum.hpp"

HWY_BEFORE_NAMESPACE();
namespace loam::HWY_NAMESPACE {
namespace {

using language::Code;
using language::Instruction;
using language::Operand;
using language::OrderFreeSum;
using language::Register;
using language::Tile;

constexpr std::size_t tile_rows = lanes<Wide>;

// The members of as many rows as one register holds. Any more would not leave the processor's own for them.
class Lists {
 public:
  HWY_INLINE Lists(const Tile& tile, std::size_t first_row) {
    std::copy_n(&tile.members[first_row], half_width, lists_.begin());
  }

  HWY_INLINE void go_to(std::size_t k) {
    for (std::size_t row = 0; row < half_width; ++row) members_[row] = lists_[row][k];
  }

  // Both columns of a plane.
  HWY_INLINE std::array<hn::Vec<Doubles>, 2> columns_of(const double* plane) const {
#if HWY_TARGET == HWY_SCALAR
    return {hn::Set(Doubles(), plane[members_[0]]), hn::Set(Doubles(), plane[members_[0] + 1])};
#else
    const auto even = every_other<half_width>(plane, 0);
    const auto odd = every_other<half_width>(plane, 1);
    return {hn::InterleaveLower(Doubles(), even, odd), hn::InterleaveUpper(Doubles(), even, odd)};
#endif
  }

 private:
  // The entries of a plane for every other row from this one on, side by side.
  template <std::size_t Lanes>
  HWY_INLINE hn::Vec<hn::CappedTag<double, Lanes>> every_other(const double* plane, std::size_t row) const {
    const hn::FixedTag<double, Lanes> tag;
    if constexpr (Lanes == 2) {
      return hn::LoadU(tag, plane + members_[row]);
    } else {
      return Combine(tag, every_other<Lanes / 2>(plane, row + Lanes / 2), every_other<Lanes / 2>(plane, row));
    }
  }

  std::array<const std::uint32_t*, half_width> lists_;
  std::array<std::size_t, half_width> members_;
};

HWY_INLINE Wide at(const Operand& it, std::size_t k) {
  return load<Wide>({it.first + k * it.step * tile_rows, tile_rows}, 0);
}
HWY_INLINE void put(double* column, std::size_t k, Wide values) {
  store({column + k * tile_rows, tile_rows}, 0, values);
}

class Run {
 public:
  Run(const language::Bytecode& code, const language::Batch& batch,
      language::Interpreter::Registers& registers)
      : code_(code), batch_(batch), registers_(registers) {
    lay_out(Register::Bank::uniform, registers.uniforms, Tile::most_rows);
    lay_out(Register::Bank::row, registers.rows, stride_for(batch.rows));
  }

  void all() {
    const std::span instructions(code_.instructions);
    for (std::size_t i = 0; i < instructions.size(); ++i) {
      const Instruction& it = instructions[i];
      if (it.code == Code::visit) {
        visit(it, instructions.subspan(i + 1, it.index));
        i += it.index;
      } else {
        execute(it, it.targets[0].bank == Register::Bank::uniform ? tile_rows : batch_.rows);
      }
    }
    registers_.outputs.clear();
    for (const Register it : code_.outputs) registers_.outputs.push_back(target(it));
  }

 private:
  // An odd number of cache lines, so that registers share no cache sets.
  static std::size_t stride_for(std::size_t count) { return (count + 15) / 16 * 16 + 8; }

  HWY_INLINE void lay_out(Register::Bank which, std::vector<double>& memory, std::size_t stride) {
    const std::size_t size = code_.registers[static_cast<std::size_t>(which)] * stride + 32;
    if (size > memory.size()) memory.resize(2 * size);
    const std::size_t to_a_line = -reinterpret_cast<std::uintptr_t>(memory.data()) / 8 % 8;
    banks_[static_cast<std::size_t>(which)] = {memory.data() + to_a_line, stride};
  }

  // The registers of rows then start at this one.
  void go_to(std::size_t row) {
    double*& rows = banks_[static_cast<std::size_t>(Register::Bank::row)].first;
    rows = rows - std::exchange(first_row_, row) + row;
  }

  HWY_INLINE double* target(Register it) const {
    const auto [first, stride] = banks_[static_cast<std::size_t>(it.bank)];
    return first + it.index * stride;
  }

  HWY_INLINE Operand operand(Register it) const {
    const double* first =
        it.bank == Register::Bank::input ? batch_.inputs[it.index] + first_row_ : target(it);
    return {first, it.bank >= moving_bank_ ? std::size_t{1} : 0};
  }

  void visit(const Instruction& opening, std::span<const Instruction> body) {
    moving_bank_ = Register::Bank::pair;
    for (; first_row_ < batch_.rows; go_to(first_row_ + tile_rows)) {
      const std::size_t rows = std::min(tile_rows, batch_.rows - first_row_);
      batch_.surroundings.find(opening.species, first_row_, {operand(opening.arguments[0]).first, rows},
                               tile_);
      measure_tile();
      lay_out(Register::Bank::pair, registers_.pairs, stride_for(depth_ * tile_rows));
      std::span<const Instruction> rest = body;
      // At an edge the offsets are read again, and the load may have been given their registers.
      if (body[0].code == Code::offsets && body[1].code == Code::load && !tile_.crosses_an_edge) {
        gather<true, true>(body[0], body[1]);
        rest = body.subspan(2);
      }
      for (const Instruction& it : rest) execute(it, depth_ * tile_rows);
    }
    moving_bank_ = Register::Bank::input;
    go_to(0);
  }

  HWY_INLINE void measure_tile() {
    std::uint32_t most = 0;
    std::uint32_t fewest = ~0U;
    for (std::size_t row = 0; row < tile_rows; ++row) {
      const std::uint32_t count = tile_.counts[row];
      most = std::max(most, count);
      fewest = std::min(fewest, count);
      sizes_[row] = static_cast<std::int32_t>(count);
    }
    depth_ = most;
    full_depth_ = fewest;
  }

  HWY_INLINE void execute(const Instruction& it, std::size_t count) {
    double* const results = target(it.targets[0]);
    const Operand a = operand(it.arguments[0]);
    const Operand b = operand(it.arguments[1]);
    switch (it.code) {
      case Code::operation:
        registers_.loops[static_cast<std::size_t>(it.op)](results, count, a, b, operand(it.arguments[2]));
        break;
      case Code::constant: put(results, 0, it.number); break;
      case Code::global: put(results, 0, batch_.globals[it.index]); break;
      case Code::grid_at:
        each(results, count, a, b,
             [&](double x, double y) { return batch_.surroundings.grid_at(it.index, x, y); });
        break;
      case Code::fetch:
        each(results, count, a, b, [&](double member, double /*unused*/) { return fetch(member, it.index); });
        break;
      case Code::cell_draw:
      case Code::visit: break;
      case Code::member:
        for (std::size_t i = 0; i < count; ++i) results[i] = member_at(i % tile_rows, i / tile_rows);
        break;
      case Code::offsets: gather<true, false>(it, it); break;
      case Code::load: gather<false, true>(it, it); break;
      case Code::step:
        step(results, a, at(b, 0), at(operand(it.arguments[2]), 0), at(operand(it.arguments[3]), 0));
        break;
      case Code::size: put(results, 0, load<Wide>(sizes_, 0)); break;
      case Code::count: put(results, 0, count_of(without_padding(it.arguments[0]))); break;
      case Code::sum: sum(results, without_padding(it.arguments[0]), b); break;
      case Code::minimum: put(results, 0, least_of(a, b, 0)); break;
      case Code::maximum: put(results, 0, 0 - least_of(a, b, -0.0)); break;
      case Code::pick: pick(results, a, b, operand(it.arguments[2]), it.index);
    }
  }

  static void each(double* results, std::size_t count, Operand a, Operand b, auto function) {
    for (std::size_t k = 0; k * tile_rows < count; ++k)
      put(results, k, each_lane(function, at(a, k), at(b, k)));
  }

  // Lanes that are not in use may name anything.
  double fetch(double member, std::uint32_t column) const {
    const language::Plane& plane = batch_.planes[column / 2];
    const bool exists = member >= 1 && member <= static_cast<double>(plane.size());
    return exists ? plane[static_cast<std::size_t>(member) - 1][column % 2] : 0;
  }

  // For `offsets`, `load`, or both in one loop.
  template <bool Measures, bool Loads>
  HWY_NOINLINE void gather(const Instruction& offsets, const Instruction& loading) const {
    const double* const places = batch_.planes[0][0].data();
    const double* const plane = batch_.planes[Loads ? loading.index : 0][0].data();
    const std::array results{target(offsets.targets[0]), target(offsets.targets[1]),
                             target(offsets.targets[2]), target(loading.targets[0]),
                             target(loading.targets[1])};
    for (std::size_t row = 0; row < tile_rows; row += half_width) {
      Lists lists(tile_, row);
      const auto own_x = hn::LoadU(Doubles(), &tile_.x[row]);
      const auto own_y = hn::LoadU(Doubles(), &tile_.y[row]);
      for (std::size_t k = 0, pair = row, depth = depth_; k < depth; ++k, pair += tile_rows) {
        const auto write = [&](std::size_t result, hn::Vec<Doubles> it)
                               HWY_ATTR { hn::StoreU(it, Doubles(), results[result] + pair); };
        lists.go_to(k);
        if constexpr (Measures) {
          const auto [x, y] = lists.columns_of(places);
          const auto dx = hn::Sub(x, own_x);
          const auto dy = hn::Sub(y, own_y);
          write(0, dx);
          write(1, dy);
          write(2, hn::Add(hn::Mul(dx, dx), hn::Mul(dy, dy)));
        }
        if constexpr (Loads) {
          const auto [first, second] = lists.columns_of(plane);
          write(3, first);
          write(4, second);
        }
      }
    }
    if (Measures && tile_.crosses_an_edge) take_shortest_ways(results[0], results[1], results[2]);
  }

  void take_shortest_ways(double* across, double* up, double* squared) const {
    for (std::size_t k = 0; k < depth_; ++k) {
      const Wide dx = shortest_offset<Wide>(at({across, 1}, k), code_.geometry.width);
      const Wide dy = shortest_offset<Wide>(at({up, 1}, k), code_.geometry.height);
      put(across, k, dx);
      put(up, k, dy);
      put(squared, k, dx * dx + dy * dy);
    }
  }

  HWY_INLINE void step(double* results, Operand values, Wide bound, Wide below, Wide above) const {
#pragma GCC unroll 2
    for (std::size_t k = 0, depth = depth_; k < depth; ++k)
      put(results, k, choose(at(values, k) <= bound, below, above));
  }

  double member_at(std::size_t row, std::size_t k) const { return tile_.members[row][k] * 0.5 + 1; }

  HWY_INLINE WideMask is_member(std::size_t k, Wide filter) const {
    return static_cast<double>(static_cast<std::int64_t>(k)) < load<Wide>(sizes_, 0) * filter;
  }

  // Nobody needs what lies past a row's last member, so that becomes 0 in place.
  HWY_INLINE Operand without_padding(Register pairs) const {
    double* const values = target(pairs);
    const Operand terms{values, 1};
    Wide left = load<Wide>(sizes_, 0) - static_cast<double>(full_depth_);
    for (std::size_t k = full_depth_, depth = depth_; k < depth; ++k, left = left - 1)
      put(values, k, only_if(left > 0, at(terms, k)));
    return terms;
  }

  HWY_INLINE Wide count_of(Operand truths) const {
    Wide count = 0;
#pragma GCC unroll 4
    for (std::size_t k = 0; k < depth_; ++k) count = count + at(truths, k);
    return count;
  }

  // As OrderFreeSum. The largest power of two in any term is infinite if one is not finite, and so is the
  // sum.
  HWY_INLINE void sum(double* results, Operand terms, Operand filter) const {
    Wide largest = OrderFreeSum::smallest_power;
#pragma GCC unroll 4
    for (std::size_t k = 0; k < depth_; ++k) largest = max(largest, at(terms, k) & infinity);
    if (HWY_UNLIKELY(depth_ > OrderFreeSum::most_at_full_precision)) {
      put(results, 0, largest);
      sum_of_many(results, terms, filter);
      return;
    }
    const hn::RebindToUnsigned<Doubles> words;
    const Wide per_step = OrderFreeSum::steps_in_largest_power / largest;
    const auto steps = [&](hn::Vec<Doubles> it, hn::Vec<Doubles> scale) HWY_ATTR {
      return hn::BitCast(words, hn::Add(hn::Mul(it, scale), hn::Set(Doubles(), OrderFreeSum::rounder)));
    };
    auto low = hn::Set(words, -depth_ * std::bit_cast<std::uint64_t>(OrderFreeSum::rounder));
    auto high = low;
#pragma GCC unroll 4
    for (std::size_t k = 0; k < depth_; ++k) {
      low = hn::Add(low, steps(at(terms, k).low, per_step.low));
      high = hn::Add(high, steps(at(terms, k).high, per_step.high));
    }
    const auto as_double = [](auto whole) HWY_ATTR {
      return hn::ConvertTo(Doubles(), hn::BitCast(hn::RebindToSigned<Doubles>(), whole));
    };
    put(results, 0,
        Wide(as_double(low), as_double(high)) * (largest * (1 / OrderFreeSum::steps_in_largest_power)));
  }

  // Each result holds its largest power at first.
  HWY_NOINLINE void sum_of_many(double* results, Operand terms, Operand filter) const {
    Wide members = 0;
    for (std::size_t k = 0; k < depth_; ++k) members = members + only_if(is_member(k, at(filter, k)), 1);
    std::array<double, tile_rows> counts;
    store(counts, 0, members);
    for (std::size_t row = 0; row < tile_rows; ++row) {
      if (std::isinf(results[row])) continue;
      OrderFreeSum total(results[row], static_cast<std::uint64_t>(counts[row]));
      for (std::size_t k = 0; k < depth_; ++k) total.add(terms.first[k * tile_rows + row]);
      results[row] = total.value();
    }
  }

  // Infinite for nobody, and no number if a term is not finite. `sign` flips the terms.
  HWY_NOINLINE Wide least_of(Operand terms, Operand filter, double sign) const {
    Wide lowest = infinity;
    Wide nothing = 0;
    for (std::size_t k = 0; k < depth_; ++k) {
      const WideMask counts = is_member(k, at(filter, k));
      lowest = least(lowest, choose(counts, at(terms, k) ^ sign, infinity));
      nothing = nothing + only_if(counts, at(terms, k) * 0);
    }
    return lowest + nothing;
  }

  HWY_NOINLINE void pick(double* results, Operand terms, Operand filter, Operand draws,
                         std::uint32_t ids) const {
    const Wide lowest = least_of(terms, filter, 0);
    std::array<std::uint64_t, tile_rows> priorities{};
    put(results, 0, 0);
    for (std::size_t k = 0; k < depth_; ++k) {
      for_each_bit(bits(at(terms, k) == lowest) & bits(is_member(k, at(filter, k))), [&](int row) {
        const std::uint64_t priority = language::tie_break(draws.first[row], fetch(member_at(row, k), ids));
        if (priority < priorities[row]) return;
        priorities[row] = priority;
        results[row] = member_at(row, k);
      });
    }
  }

  const language::Bytecode& code_;
  const language::Batch& batch_;
  language::Interpreter::Registers& registers_;
  std::array<std::pair<double*, std::size_t>, 4> banks_{};  // Where each starts, and its stride.
  Register::Bank moving_bank_ = Register::Bank::input;  // From this one on, a loop steps through a register.

  // Of the tile that is being visited.
  std::size_t first_row_ = 0;
  std::size_t depth_ = 0;       // How many members its rows have at most,
  std::size_t full_depth_ = 0;  // and at least.
  Tile tile_{};
  std::array<double, Tile::most_rows> sizes_{};
};

void run_bytecode(const language::Bytecode& code, const language::Batch& batch,
                  language::Interpreter::Registers& registers) {
  Run(code, batch, registers).all();
}

}  // namespace
}  // namespace loam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loam {

HWY_EXPORT(run_bytecode);

language::Interpreter::Interpreter(Isa isa)
    : run_(isa.select(HWY_DISPATCH_TABLE(run_bytecode))), registers_{vector_loops(isa).doubles} {}

std::span<const double* const> language::Interpreter::run(const Bytecode& code, const Batch& batch) {
  run_(code, batch, registers_);
  return registers_.outputs;
}

}  // namespace loam
#endif
