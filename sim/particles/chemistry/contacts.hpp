#pragma once

#include <array>
#include <vector>

#include "sim/particles/chemistry/chemistry.hpp"

namespace loam {

// Settles single contacts of a chunk. Every draw is a function of the place, so it can roll a rival contact
// itself, even one of the next chunk, and needs no word from any other job.
class Contacts {
 public:
  // A cell answers for the edges to its right and above it, and for itself.
  static constexpr int rightward = 0;
  static constexpr int upward = 1;
  static constexpr int decay = 2;
  static constexpr std::array<Offset, 3> partners = {{{1, 0}, {0, 1}, {0, 0}}};

  Contacts(const ParticleGrid& grid, ChunkCoord chunk)
      : grid_(grid), chunk_(chunk), rows_(grid.cells.chunk(chunk)), roll_(grid.draws.reaction(chunk)) {}

  Dice roll() const { return roll_; }

  // Places are counted from the chunk's corner, and may lie just outside it.
  const Transformation& transformation_at(CellCoord place, int contact) const {
    if (contact == decay) return grid_.materials.decay(at(place));
    return grid_.materials.reaction(at(place), at(place + partners[contact]));
  }

  void try_to_fire(CellCoord place, int contact, int byte, std::vector<Chemistry::Outcome>& outcomes) const {
    const Transformation& change = transformation_at(place, contact);
    if (!grid_.draws.fires(byte, in_world(place), contact, change.chance)) return;
    const Entry entry{place, contact};
    const CellCoord partner = place + partners[contact];
    if (is_outbid(entry, place) || (contact != decay && is_outbid(entry, partner))) return;
    const bool swaps =
        contact != decay && at(place) == at(partner) && grid_.draws.swaps_products(in_world(place), contact);
    outcomes.push_back({static_cast<std::uint8_t>(place.x),
                        static_cast<std::uint8_t>(place.y),
                        static_cast<std::uint8_t>(contact),
                        {swaps ? change.other : change.self, swaps ? change.self : change.other}});
  }

 private:
  struct Entry {
    CellCoord place;
    int contact;

    friend bool operator==(Entry, Entry) = default;
  };

  static bool is_inside(CellCoord place) { return ((place.x | place.y) & ~last_column) == 0; }
  CellCoord in_world(CellCoord place) const { return cell_of(chunk_, place.x, place.y); }
  Cell at(CellCoord place) const {
    return is_inside(place) ? rows_[place.y][place.x] : grid_.cells[in_world(place)];
  }

  [[gnu::always_inline]] bool beats(Entry rival, Entry entry) const {
    const double chance = transformation_at(rival.place, rival.contact).chance;
    if (chance == 0 || rival == entry) return false;
    const Draws& draws = grid_.draws;
    const CellCoord place = in_world(rival.place);
    const Dice roll = is_inside(rival.place) ? roll_ : draws.reaction(place.chunk());
    return draws.fires(Draws::byte(roll, place, rival.contact), place, rival.contact, chance) &&
           draws.priority(place, rival.contact) > draws.priority(in_world(entry.place), entry.contact);
  }

  // Whether another contact of this cell fires with a higher priority.
  bool is_outbid(Entry entry, CellCoord cell) const {
    if (beats({cell, decay}, entry)) return true;
    if (grid_.materials.partners()[at(cell)] == 0) return false;
    return beats({cell, rightward}, entry) || beats({cell, upward}, entry) ||
           beats({cell + Offset{-1, 0}, rightward}, entry) || beats({cell + Offset{0, -1}, upward}, entry);
  }

  const ParticleGrid& grid_;
  ChunkCoord chunk_;
  std::span<const CellRow, chunk_side> rows_;
  Dice roll_;
};

}  // namespace loam
