#pragma once

#include <span>
#include <vector>

#include "sim/organisms/coupling/stride.hpp"
#include "sim/organisms/stores/column.hpp"
#include "sim/organisms/stores/event_log.hpp"
#include "sim/organisms/stores/post.hpp"

// With terrain, between systems 5 and 6: organisms dig the cells that stopped them.
namespace loam::digging {

// Without species: of several that want one cell, the lowest id digs it. Blocks post their wishes to bands of
// chunk columns, and a job settles each band.
class Sites {
 public:
  explicit Sites(Habitat& habitat) : habitat_(habitat) {}

  // The steps, in order.
  void prepare(std::size_t blocks);
  void post(std::size_t block, std::span<Dig> digs);
  std::size_t band_count() const { return bands_; }
  void settle(std::size_t band);
  // Only those that dug stay in the list.
  static void drop_losers(std::vector<Dig>& digs) {
    std::erase_if(digs, [](const Dig& dig) { return dig.cost == 0; });
  }
  // Serial.
  void book(std::span<const Dig> digs) {
    for (const Dig& dig : digs) habitat_.book(&Account::dug, dig.material, 1);
  }

  std::uint64_t held_bytes() const { return post_.held_bytes(); }

 private:
  Habitat& habitat_;
  std::size_t bands_ = 0;
  Post<Dig*> post_;
};

// Returns the quanta of energy that they paid.
std::uint64_t pay(const EnergyQuanta& quanta, std::span<const Dig> digs, Writes energy);

void record(Ids ids, std::span<const Dig> digs, auto& log) {
  for (const auto& [lane, cell, cost, material] : digs) {
    log.record({.type = EventType::cell_dug,
                .organism = ids[lane],
                .position = Habitat::center_of(cell),
                .amount = cost});
  }
}

}  // namespace loam::digging
