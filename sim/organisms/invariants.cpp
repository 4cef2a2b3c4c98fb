// What must hold in the organism layer between any two ticks.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/organisms/life.hpp"
#include "sim/organisms/stores/occupancy.hpp"

namespace loam {
namespace {

class Validator {
 public:
  Validator(const Life& life, const Settings& settings)
      : settings_(settings), life_(life), totals_(life.totals) {}

  std::vector<Violation> inspect() {
    life_.for_each_organism([&](const OrganismRow& organism) { check_organism(organism); });
    lowest_id_ = 0;
    life_.food.store.for_each([&](const ResourceRow& resource) { check_resource(resource); });
    check_totals();
    check_counters();
    if (has_species(settings_)) check_species();
    check_state();
    if (has_lattice(settings_)) check_lattice();
    check_ledger();
    check_sections_that_are_off();
    return std::move(broken_);
  }

 private:
  template <class... Details>
  void require(bool holds, std::string_view invariant, fmt::format_string<const Details&...> detail,
               const Details&... details) {
    if (holds || std::ranges::find(broken_, invariant, &Violation::invariant) != broken_.end()) [[likely]]
      return;
    broken_.push_back({std::string(invariant), fmt::format(detail, details...)});
  }

  template <class Fields>
  void check_sections(std::string_view owner, const auto& record) {
    const std::string_view field = field_used_while_off<Fields>(record, settings_);
    require(field.empty(), unused_while_off, "{} has a value for {}", owner, field);
  }

  template <class Row>
  void check_sections_in(std::string_view kind, const auto& store) {
    bool all_are_on = true;
    Row::for_each_field([&](FieldId field) { all_are_on = all_are_on && field.section->is_on(settings_); });
    if (!all_are_on) store.for_each([&](const Row& row) { check_sections<Row>(kind, row); });
  }

  template <class Entity>
  void check_entity(std::string_view kind, const Entity& it) {
    require(it.id >= lowest_id_ && it.id < totals_.next_id, "ids ascend", "{} {} is out of order", kind,
            it.id);
    lowest_id_ = it.id + 1;
    Entity::for_each_field(
        [&]<class Value>(FieldId field, const Value& value) {
          if constexpr (std::is_floating_point_v<Value>) {
            require(std::isfinite(value), "every number is finite", "{} {} has {} = {}", kind, it.id,
                    field.name, value);
          }
        },
        it);
    require(life_.contains({it.x, it.y}), "positions lie in the world", "{} {} is at ({}, {})", kind, it.id,
            it.x, it.y);
  }

  void check_amount(std::string_view kind, EntityId id, std::string_view name, double amount) {
    require(!(amount < 0), "no amount is negative", "{} {} has {} = {}", kind, id, name, amount);
  }

  void check_organism(const OrganismRow& it) {
    const Rules& rules = life_.populations[it.species].rules;
    check_entity("organism", it);
    check_amount("organism", it.id, "age", it.age);
    check_amount("organism", it.id, "energy", it.energy);
    const auto check_trait = [&](std::string_view name, double trait, double founders) {
      require(trait >= 0 && trait <= rules.most_of(founders), "traits are in range",
              "organism {} has {} = {}", it.id, name, trait);
    };
    for_each_trait(check_trait, it, rules.founder);
    require(!(it.energy > rules.organisms.max_energy * (1 + 0x1p-50)), "energy is at most max_energy",
            "organism {} has energy = {}", it.id, it.energy);
    require(!(std::abs(it.heading) > 4), "headings are wrapped", "organism {} has heading = {}", it.id,
            it.heading);
    quanta_held_ += life_.rules.quanta.in(it.energy);
    ++organisms_;
  }

  void check_resource(const ResourceRow& it) {
    check_entity("resource", it);
    check_amount("resource", it.id, "remaining", it.remaining);
    ++resources_;
  }

  void check_totals() {
    const auto check_total = [&]<class Value>(FieldId field, const Value& value) {
      if constexpr (std::is_floating_point_v<Value>) {
        require(std::isfinite(value), "every number is finite", "{} = {}", field.name, value);
        require(!(value < 0), "no amount is negative", "{} = {}", field.name, value);
      }
    };
    LifeTotals::for_each_field(check_total, totals_);
    MetricsFields::for_each_field(check_total, totals_.metrics);
    const std::uint64_t extinction = totals_.extinction_tick.value_or(0);
    require(extinction <= life_.clock.tick, "extinction is not in the future", "it is at tick {}",
            extinction);
    require(totals_.extinction_tick.has_value() == (organisms_ == 0), "extinction means that nobody lives",
            "{} organisms live, and the extinction tick is {}", organisms_,
            totals_.extinction_tick ? "set" : "not set");
    const auto is_within_cap = [](const Population& it) {
      return it.organisms.size() <= *it.rules.organisms.max_count;
    };
    require(std::ranges::all_of(life_.populations, is_within_cap) &&
                resources_ <= life_.rules.resources.max_count,
            "the caps hold", "there are {} organisms and {} resources", organisms_, resources_);
  }

  void check_sections_that_are_off() {
    for (const Population& it : life_.populations) {
      check_sections_in<OrganismRow>("an organism", it.organisms);
      check_sections<MetricsFields>("a species", it.totals.metrics);
    }
    check_sections_in<ResourceRow>("a resource", life_.food.store);
    check_sections<LifeTotals>("the world", totals_);
    check_sections<MetricsFields>("the world", totals_.metrics);
    check_sections<EnergyLedger>("the energy ledger", totals_.ledger);
  }

  void check_counters() {
    constexpr std::string_view invariant = "the counters agree with the stores";
    const Metrics& metrics = totals_.metrics;
    const std::uint64_t deaths = deaths_in(metrics);
    const std::uint64_t gone =
        metrics.resources_consumed + metrics.resources_lost + metrics.resources_removed;
    require(metrics.organisms_born - deaths == organisms_ && organisms_ == life_.population(), invariant,
            "{} organisms were born and {} died, but {} live", metrics.organisms_born, deaths, organisms_);
    require(metrics.resources_spawned - gone == resources_ && resources_ == life_.food.store.size(),
            invariant, "{} resources appeared and {} went, but {} are left", metrics.resources_spawned, gone,
            resources_);
    require(metrics.organisms_born + metrics.resources_spawned == totals_.next_id, invariant,
            "{} ids were given out, but the next is {}", metrics.organisms_born + metrics.resources_spawned,
            totals_.next_id);
  }

  void check_species() {
    constexpr std::string_view invariant = "the species add up to the world";
    Metrics sum;
    for (const Population& it : life_.populations) {
      const Metrics& metrics = it.totals.metrics;
      add(sum, metrics);
      require(metrics.organisms_born - deaths_in(metrics) == it.organisms.size() &&
                  it.totals.founders <= metrics.organisms_born,
              invariant, "of {}, {} were founders, {} were born with those and {} died, but {} live",
              it.species.name, it.totals.founders, metrics.organisms_born, deaths_in(metrics),
              it.organisms.size());
      require(std::isfinite(metrics.energy_consumed + metrics.energy_wasted), "every number is finite",
              "{} has eaten {} and wasted {}", it.species.name, metrics.energy_consumed,
              metrics.energy_wasted);
    }
    sum.resources_spawned += totals_.metrics.resources_spawned;
    sum.resources_lost += totals_.metrics.resources_lost;
    sum.resources_removed += totals_.metrics.resources_removed;
    const auto check_sum = [&]<class Value>(FieldId field, Value of_species, Value of_world) {
      require(std::is_floating_point_v<Value> || of_species == of_world, invariant,
              "{} is {}, and they have {}", field.name, of_world, of_species);
    };
    MetricsFields::for_each_field(check_sum, sum, totals_.metrics);
    // kill() leaves its victim uneaten.
    require(has_rules(settings_) ? sum.prey_consumed <= sum.deaths_by_predation
                                 : sum.prey_consumed == sum.deaths_by_predation,
            "each victim has one eater", "{} were caught and {} eaten", sum.deaths_by_predation,
            sum.prey_consumed);
  }

  void check_state() {
    if (!has_rules(settings_)) return;
    life_.for_each_row([&](const Population& it, RowRef ref) {
      for (std::size_t i = 0; i < it.code.saved; ++i) {
        const double value = it.state(ref, i);
        const bool is_own = i < it.species.state.size();
        require(is_own ? std::isfinite(value) : value >= 0 && value <= 1, "state is in range",
                "organism {} has {} = {}", it.organisms.blocks()[ref.block].id[ref.lane],
                is_own ? it.species.state[i].name : "catch_chance", value);
      }
    });
  }

  void check_lattice() {
    Occupancy lattice(settings_.width, settings_.height);
    life_.for_each_organism([&](const OrganismRow& it) {
      const Point place{it.x, it.y};
      if (!life_.populations[it.species].species.exclusive || !life_.contains(place)) return;
      const Point center = Occupancy::center_at(place, life_.rules.space());
      require(place == center && !lattice.is_taken(center),
              "an exclusive organism has a cell's center to itself", "organism {} is at ({}, {})", it.id,
              it.x, it.y);
      lattice.take(center);
    });
  }

  void check_ledger() {
    constexpr std::string_view invariant = "energy balances";
    const EnergyLedger& ledger = totals_.ledger;
    const auto excess = [](std::uint64_t held, std::uint64_t due) {
      return static_cast<double>(static_cast<std::int64_t>(held - due));
    };
    const double per_unit = life_.rules.quanta.per_unit();
    const double unexplained = excess(quanta_held_, ledger.balance());
    require(unexplained == 0, invariant,
            "the organisms hold {:+g} beyond what was founded, eaten, spent and lost",
            unexplained / per_unit);
    // A birth may round by a quantum on each side.
    const double gift = excess(ledger.inherited, ledger.passed_on);
    require(std::abs(gift) <= 2 * static_cast<double>(totals_.metrics.organisms_born), invariant,
            "children got {:+g} beyond what their parents passed on", gift / per_unit);
  }

  const Settings& settings_;
  const Life& life_;
  const LifeTotals& totals_;
  std::vector<Violation> broken_;
  EntityId lowest_id_ = 0;
  std::uint64_t organisms_ = 0;
  std::uint64_t resources_ = 0;
  std::uint64_t quanta_held_ = 0;
};

}  // namespace

std::vector<Violation> Life::validate(const Settings& settings) const {
  return Validator(*this, settings).inspect();
}

}  // namespace loam
