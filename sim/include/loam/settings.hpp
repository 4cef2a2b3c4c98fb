#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "loam/matter.hpp"

/// The members are named after the scenario keys, which docs/scenarios.md describes.
namespace loam {

inline constexpr std::size_t max_species = 64;
inline constexpr std::size_t max_fields = 32;
inline constexpr double max_field_value = 0x1p122;  ///< In magnitude, so that diffusion cannot overflow.
inline constexpr std::uint32_t max_genes = 1024;
inline constexpr std::uint32_t max_hidden_units = 32;

/// A rectangle in world units, from its bottom left corner.
struct Region {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  friend bool operator==(const Region&, const Region&) = default;
};

struct OrganismSettings {
  std::uint64_t initial_count = 20;
  std::optional<std::uint64_t> max_count;  ///< If unset, the larger of 1000 and 4 x initial_count.
  double initial_energy = 50;
  double max_energy = 100;
  double radius = 5;
  double max_speed = 20;
  double max_turn_rate = 3;
  double sensor_radius = 60;
  double wander_jitter = 1.5;
  double basal_cost = 0.5;
  double movement_cost = 0.005;
  double max_age = 600;
  double dig_reserve = 0.25;  ///< With terrain: the share of max_energy that is not spent on tunnels.

  friend bool operator==(const OrganismSettings&, const OrganismSettings&) = default;
};

/// A place where food appears, beside that which appears anywhere.
struct Patch {
  Region region;
  double spawn_rate = 0;

  friend bool operator==(const Patch&, const Patch&) = default;
};

struct ResourceSettings {
  std::uint64_t initial_count = 100;
  std::uint64_t max_count = 200;
  double spawn_rate = 2;
  double energy_value = 30;
  double radius = 3;
  std::vector<Patch> patches;

  friend bool operator==(const ResourceSettings&, const ResourceSettings&) = default;
};

struct ReproductionSettings {
  bool enabled = false;
  double threshold = 0.8;    ///< The share of max_energy at which an organism divides.
  double child_share = 0.5;  ///< The share of its parent's energy that a child gets.
  double min_age = 10;
  double mutation = 0.1;  ///< A child's trait is its parent's times, or divided by, up to 1 plus this.
  // Energy per unit of time, for each unit of the trait.
  double speed_cost = 0.002;
  double sight_cost = 0.005;
  double turn_rate_cost = 0.02;
  double wander_cost = 0.01;
  bool neutral = false;  ///< A control: traits are inherited, but everybody acts and pays as a founder.

  friend bool operator==(const ReproductionSettings&, const ReproductionSettings&) = default;
};

enum class Behavior : std::uint8_t { forage, flock, brain, rules };

/// The three weights are per unit of time.
struct FlockSettings {
  double cohere = 0.03;
  double separate = 0.015;
  double separation = 1;  ///< Kin that are nearer than this are a crowd.
  double match = 0.05;

  friend bool operator==(const FlockSettings&, const FlockSettings&) = default;
};

struct BrainSettings {
  std::uint32_t hidden = 8;
  /// Of "meal", "threat", "kin", "whiskers" and "energy". If empty: meal and energy, threat if it flees
  /// anything, and whiskers in terrain.
  std::vector<std::string> senses;

  friend bool operator==(const BrainSettings&, const BrainSettings&) = default;
};

/// A value that each organism of a species has for itself. docs/rules.md describes the language that uses it.
struct StateVariable {
  std::string name;
  double initial = 0;
  bool is_boolean = false;  ///< Outputs then show whether it differs from 0.

  friend bool operator==(const StateVariable&, const StateVariable&) = default;
};

/// It stands by itself. Only in a scenario do [organisms] and [reproduction] give its defaults.
struct Species {
  std::string name;  ///< Lower case.
  OrganismSettings organisms;
  ReproductionSettings reproduction;
  std::optional<Region> region;           ///< Where its founders start. If unset, anywhere.
  std::uint32_t color = 0xe8e2d0;         ///< 0xRRGGBB.
  std::vector<std::string> eats{"food"};  ///< "food" is the resources. The others are materials or species.
  std::vector<std::string> flees;         ///< Materials or species.
  double catch_chance = 1;                ///< For each 0.1 of time within reach of a victim.
  double efficiency = 1;                  ///< The share of a victim's energy that is a meal.
  Behavior behavior = Behavior::forage;
  FlockSettings flock;
  BrainSettings brain;
  std::uint32_t genes = 0;    ///< For a controller.
  bool fixed_traits = false;  ///< Only its genes mutate.
  // NOLINTBEGIN(readability-redundant-member-init): so that leaving them out draws no warning.
  std::vector<StateVariable> state{};
  std::string start{};               ///< Statements that each founder runs once.
  std::vector<std::string> rules{};  ///< A text for each stage.
  // NOLINTEND(readability-redundant-member-init)
  bool exclusive = false;  ///< It stands at a cell's center, which it shares with no other exclusive one.

  friend bool operator==(const Species&, const Species&) = default;
};

enum class EventDetail : std::uint8_t { essential, verbose };

struct EventSettings {
  std::uint64_t capacity = 10000;
  EventDetail detail = EventDetail::essential;

  friend bool operator==(const EventSettings&, const EventSettings&) = default;
};

/// The organism layer.
struct LifeSettings {
  OrganismSettings organisms;
  ResourceSettings resources;
  EventSettings events;
  ReproductionSettings reproduction;
  /// If there are any, they are all who live, and `organisms` and `reproduction` have no effect.
  std::vector<Species> species;

  friend bool operator==(const LifeSettings&, const LifeSettings&) = default;
};

/// Paints a rectangle of cells. Repeated, it is a spring, or with air a drain.
struct Fill {
  std::string material;
  int x = 0;
  int y = 0;
  int width = 1;
  int height = 1;
  double fraction = 1;      ///< The seeded share of cells that it touches.
  std::string only;         ///< If not empty, it touches only cells of this material.
  std::uint64_t at = 0;     ///< It applies at the start of this tick; 0 is creation.
  std::uint64_t every = 0;  ///< If not 0, it applies again after every so many ticks,
  // NOLINTNEXTLINE(readability-redundant-member-init): so that leaving it out draws no warning.
  std::optional<std::uint64_t> until{};  ///< but on none later than this.

  friend bool operator==(const Fill&, const Fill&) = default;
};

/// Depths count cells down from the surface.
struct CavernSettings {
  double surface = 0.95;  ///< A share of the world's height.
  double roll = 10;
  int dirt_depth = 12;
  int gold_from = 23;
  double gold_chance = 0.02;  ///< That a cell starts a vein.
  int vein_min_tries = 3;
  int vein_max_tries = 6;
  double vein_chance = 0.7;
  int ruby_from = 80;
  int ruby_until = 150;
  double ruby_chance = 0.003;
  bool caves = true;
  double cave_size = 64;  ///< About a chamber's width.
  double tunnels = 0.09;  ///< How wide they are. With 0 there are none.
  double chambers = 0.8;  ///< The share of sites that have one.
  // The shares of chambers that hold each.
  double lakes = 0.4;
  double sand_beds = 0.2;
  double oil_pockets = 0.12;
  double acid_pockets = 0.1;
  double lava = 0.75;        ///< Of those below lava_height,
  double lava_height = 0.2;  ///< which is a share of the world's height.

  friend bool operator==(const CavernSettings&, const CavernSettings&) = default;
};

enum class Generator : std::uint8_t { empty, caverns };

/// Cells to start with, in the world's bottom left corner. A scenario's `terrain.image` becomes one.
struct Map {
  std::vector<std::string> legend;  ///< Materials. Rows call them a to z, then Aa to Az, Ba and so on.
  std::vector<std::string> rows;    ///< Top first. A count repeats the letter after it, as in "12ab30a".

  friend bool operator==(const Map&, const Map&) = default;
};

/// The particle layer.
struct TerrainSettings {
  Generator generator = Generator::empty;
  CavernSettings caverns;
  Matter matter = built_in_matter();
  std::vector<Fill> fills;
  Map map{};  // NOLINT(readability-redundant-member-init): so that leaving it out draws no warning.

  friend bool operator==(const TerrainSettings&, const TerrainSettings&) = default;
};

/// A binary32 number in each cell. docs/fields.md describes it, and the rules of cells.
struct Field {
  std::string name;
  double start = 0;
  double diffusion = 0;  ///< Cells squared per unit of time.
  double decay = 0;      ///< Per unit of time.

  friend bool operator==(const Field&, const Field&) = default;
};

struct CellSettings {
  std::string start;               ///< Statements that each cell runs once.
  std::vector<std::string> rules;  ///< A text for each stage.
  /// If set, `start` takes each tile of this size for the whole world.
  std::optional<std::uint64_t> tile_width, tile_height;

  friend bool operator==(const CellSettings&, const CellSettings&) = default;
};

/// The rules that organisms follow. `evo` is the model of CodeByBryant/Evo, to the bit.
enum class Model : std::uint8_t { fair, evo };

/// A number that rules and measures read.
struct Parameter {
  std::string name;
  double value = 0;

  friend bool operator==(const Parameter&, const Parameter&) = default;
};

struct Measure {
  std::string name;
  std::string expression;

  friend bool operator==(const Measure&, const Measure&) = default;
};

/// Where texts of rules stand in their file, so that a message can name its line. No comparison counts it.
struct SourceMap {
  struct Text {
    std::string key;         ///< Such as "species.bird.rules[0]".
    std::uint32_t line = 0;  ///< Of its opening quote,
    std::size_t start = 0;   ///< which is at this byte of `lines`.
    std::string lines;       ///< Those of the file that it lies on.
  };

  std::string file;
  std::vector<Text> texts;

  friend bool operator==(const SourceMap& /*one*/, const SourceMap& /*other*/) { return true; }
};

/// Everything that decides what a world does. Equal settings give equal bits.
struct Settings {
  std::uint32_t seed = 1;
  std::uint64_t ticks = 1000;  ///< How long the command line runs it. World does not read this.
  double timestep = 0.1;
  double width = 500;  ///< A whole number of cells if there is terrain or a field.
  double height = 500;
  std::optional<LifeSettings> life;
  std::optional<TerrainSettings> terrain;
  bool wrap = false;  ///< The world is a torus. It cannot have terrain.
  Model model = Model::fair;
  // NOLINTBEGIN(readability-redundant-member-init): so that leaving them out draws no warning.
  std::vector<Parameter> params{};
  std::vector<Measure> measures{};
  SourceMap sources{};
  std::vector<Field> fields{};
  CellSettings cells{};
  // NOLINTEND(readability-redundant-member-init)

  friend bool operator==(const Settings&, const Settings&) = default;
};

}  // namespace loam
