#pragma once

#include <optional>

#include "core/clock.hpp"
#include "sim/organisms/stages/calls.hpp"
#include "sim/organisms/stores/band_partition.hpp"

namespace loam {

class Fields;

// What organisms emit in a stage. Blocks partition that by chunk, and each band's job adds to its own cells.
class Emissions {
 public:
  Emissions(Fields& fields, const Settings& settings, const Clock& clock)
      : fields_(fields), settings_(settings), clock_(clock) {}

  // The steps, in order. The first and the last are serial. Every block asks.
  void begin(std::size_t blocks);
  void ask(std::size_t job, Positions positions, const Calls& calls);
  std::size_t band_count() const { return band_count_; }
  void add(std::size_t band);
  // Throws SimulationError if a cell got more than a field holds.
  void raise_overflow() const;

  std::uint64_t held_bytes() const;

 private:
  struct Emission {
    std::uint64_t place;  // Its page's number, and then its index in that.
    double amount;
  };

  struct alignas(64) Sender {
    List<Emission> list;
    List<std::uint8_t> bands;
  };

  struct alignas(64) Band {
    List<Emission> list;
    std::optional<std::uint64_t> overflow;  // The first place.
  };

  std::pair<std::size_t, CellCoord> field_and_cell_of(std::uint64_t place) const;

  Fields& fields_;
  const Settings& settings_;
  const Clock& clock_;
  std::vector<Sender> senders_;
  BandPartition<Emission> partition_;
  std::size_t band_count_ = 0;
  std::vector<Band> bands_;
};

}  // namespace loam
