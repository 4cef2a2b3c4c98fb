#include "python/columns.hpp"

#include <algorithm>
#include <type_traits>
#include <vector>

#include "python/access.hpp"
#include "python/arrays.hpp"

namespace loam::python {
namespace {

namespace nb = nanobind;

template <class Value>
using NumberFor = std::conditional_t<std::is_same_v<Value, std::uint64_t>, std::int64_t, Value>;

// A dict of arrays of one length.
class Table {
 public:
  explicit Table(std::size_t rows) : rows_(rows) {}

  template <class Value>
  NumberFor<Value>* add(const std::string& name) {
    const NewArray<NumberFor<Value>> column(rows_);
    columns[name.c_str()] = column.array;
    return column.numbers;
  }

  template <class Item, class Value>
  void add(const std::string& name, const std::vector<Item>& items, Value Item::* member) {
    std::ranges::transform(items, add<Value>(name), member);
  }

  void add(const std::vector<StateColumn>& state) {
    for (const StateColumn& it : state) {
      if (it.is_boolean) {
        std::ranges::transform(it.values, add<bool>(it.name), [](double value) { return value != 0; });
      } else {
        std::ranges::copy(it.values, add<double>(it.name));
      }
    }
  }

  nb::dict columns;

 private:
  std::size_t rows_;
};

// Calls visit(name, column) for each that a block has. An empty block has the same ones.
void for_each_observed(const Perception& seen, const Senses& senses, auto visit) {
  visit("x", seen.x);
  visit("y", seen.y);
  visit("heading", seen.heading);
  visit("energy", seen.energy);
  if (senses.meal) {
    visit("food_distance", seen.food_distance);
    visit("food_bearing", seen.food_bearing);
  }
  if (senses.threat) {
    visit("threat_distance", seen.threat.length);
    visit("threat_bearing", seen.threat.bearing);
  }
  if (senses.kin) {
    visit("kin_count", seen.kin.count);
    visit("kin_center_length", seen.kin.center.length);
    visit("kin_center_bearing", seen.kin.center.bearing);
    visit("kin_crowding_length", seen.kin.crowding.length);
    visit("kin_crowding_bearing", seen.kin.crowding.bearing);
    visit("kin_heading_length", seen.kin.heading.length);
    visit("kin_heading_bearing", seen.kin.heading.bearing);
  }
  if (senses.whiskers) {
    visit("wall_ahead", seen.wall.ahead);
    visit("wall_left", seen.wall.left);
    visit("wall_right", seen.wall.right);
    visit("harm_ahead", seen.harm.ahead);
    visit("harm_left", seen.harm.left);
    visit("harm_right", seen.harm.right);
  }
}

std::size_t count_of(const std::vector<OrganismColumns>& blocks) {
  std::size_t count = 0;
  for (const OrganismColumns& block : blocks) count += block.size();
  return count;
}

bool has_rules(const Settings& settings) {
  return settings.life && std::ranges::any_of(settings.life->species, [](const Species& it) {
           return !it.state.empty() || !it.start.empty() || !it.rules.empty();
         });
}

}  // namespace

nb::dict organism_columns(const World& world) {
  const std::vector<OrganismColumns> blocks = world.organisms();
  Table table(count_of(blocks));
  const auto add = [&]<class Value>(const char* name, std::span<const Value> OrganismColumns::* column) {
    auto* next = table.add<Value>(name);
    for (const OrganismColumns& block : blocks) next = std::ranges::copy(block.*column, next).out;
  };
  add("id", &OrganismColumns::id);
  add("species", &OrganismColumns::species);
  add("x", &OrganismColumns::x);
  add("y", &OrganismColumns::y);
  add("vx", &OrganismColumns::vx);
  add("vy", &OrganismColumns::vy);
  add("heading", &OrganismColumns::heading);
  add("age", &OrganismColumns::age);
  add("energy", &OrganismColumns::energy);
  add("speed", &OrganismColumns::speed);
  add("sight", &OrganismColumns::sight);
  add("turn_rate", &OrganismColumns::turn_rate);
  add("wander", &OrganismColumns::wander);
  add("generation", &OrganismColumns::generation);
  const std::vector<Ancestry> ancestry = world.ancestry();
  table.add("parent", ancestry, &Ancestry::parent);
  table.add("founder", ancestry, &Ancestry::founder);
  table.add("born", ancestry, &Ancestry::born);
  if (has_rules(world.settings())) table.add("mate", ancestry, &Ancestry::mate);
  table.add(world.state());
  return table.columns;
}

nb::dict state_columns_of(const World& world, const std::string& species) {
  Table table(population_of(world, species));
  const std::vector<Species>& all = world.settings().life->species;
  if (!all.empty()) table.add(world.state_of(all[world.index_of(species)].name));
  return table.columns;
}

nb::dict food_columns(const World& world) {
  std::vector<Resource> food;
  world.for_each_resource([&](const Resource& it) { food.push_back(it); });
  Table table(food.size());
  table.add("id", food, &Resource::id);
  table.add("x", food, &Resource::x);
  table.add("y", food, &Resource::y);
  table.add("remaining", food, &Resource::remaining);
  return table.columns;
}

std::uint64_t population_of(const World& world, const std::string& species) {
  const std::size_t index = world.index_of(species);
  const auto all = world.species();
  return all.empty() ? world.life()->population : all[index].population;
}

nb::dict observed_columns(World& world, const std::string& species, const Senses& senses) {
  const std::size_t index = world.index_of(species);
  const std::vector<Species>& all = world.settings().life->species;
  Table table(population_of(world, species));
  std::int64_t* const ids = table.add<EntityId>("id");
  std::vector<double*> columns;
  for_each_observed({}, senses,
                    [&](const char* name, auto /*none*/) { columns.push_back(table.add<double>(name)); });
  for (std::uint32_t gene = 0; !all.empty() && gene < all[index].genes; ++gene)
    columns.push_back(table.add<double>("gene_" + std::to_string(gene)));

  const auto copy = [&](const Perception& seen, std::size_t first_row) {
    std::ranges::copy(seen.id, ids + first_row);
    auto column = columns.begin();
    for_each_observed(seen, senses, [&](const char* /*name*/, auto values) {
      std::copy_n(values.data(), values.size(), *column++ + first_row);
    });
    for (std::size_t gene = 0; gene < seen.genes.size(); ++gene, ++column) {
      for (std::size_t row = 0; row < seen.size(); ++row) (*column)[first_row + row] = seen.genes(row, gene);
    }
  };
  without_gil([&] { world.observe(species, senses, copy); });
  return table.columns;
}

nb::object byte_array(const std::vector<std::uint8_t>& bytes) {
  const NewArray<std::uint8_t> copy(bytes.size());
  std::ranges::copy(bytes, copy.numbers);
  return copy.array;
}

}  // namespace loam::python
