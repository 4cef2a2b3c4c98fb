#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "outputs/organism_fields.hpp"
#include "outputs/tables.hpp"

namespace loam {

struct Lifetime {
  Organism organism;
  Ancestry ancestry;
  std::vector<double> state;  // As its species lists it.
  std::uint64_t died = 0;
  Cause cause = Cause::none;  // While it lives.
};

// A CSV table with a row for each organism as it dies, and at the end those of the living. Each opens with
// the id. The world knows the ancestry of the living, so this holds only the dead of one tick.
class LifetimeTable {
 public:
  virtual ~LifetimeTable() = default;

  // For Options::on_event. This must outlive the world's last tick.
  EventListener listener();
  // Before its first tick or edit. The world must stay where it is.
  virtual void watch(const World& world) { world_ = &world; }
  // For each row of the dead that the file has already.
  virtual void note_earlier_row(std::string_view /*row*/) {}

  virtual std::string header() const = 0;
  // Those who have died since the last call, in the order of their events.
  void take_dead(AddRow add);
  // By ascending id.
  void list_living(AddRow add) const;

  // The field with the tick of death, and what a row reads from there on, or at least how that begins.
  virtual std::size_t field_of_death() const = 0;
  virtual std::string text_of_death(const Event& death) const = 0;

 private:
  virtual std::string row_of(const Lifetime& it) const = 0;

  const World* world_ = nullptr;
  std::vector<Lifetime> dead_;
};

class Lineage final : public LifetimeTable {
 public:
  void watch(const World& world) override;
  std::string header() const override;
  std::size_t field_of_death() const override { return 5; }
  std::string text_of_death(const Event& death) const override;

 private:
  std::string row_of(const Lifetime& it) const override;

  std::optional<OrganismFields> fields_;
};

// As the ALife Data Standards define it. They allow only ancestors that have a row, so a file that begins
// late, as a fork's does, leaves out those who died before.
class Phylogeny final : public LifetimeTable {
 public:
  void watch(const World& world) override;
  void note_earlier_row(std::string_view row) override;
  std::string header() const override { return "id,ancestor_list,origin_time,destruction_time"; }
  std::size_t field_of_death() const override { return 3; }
  std::string text_of_death(const Event& death) const override { return std::to_string(death.tick); }

 private:
  std::string row_of(const Lifetime& it) const override;

  std::unordered_set<EntityId> parents_without_rows_;
};

}  // namespace loam
