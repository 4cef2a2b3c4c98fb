// The model of docs/organisms.md, written the usual way: arrays of structs, a grid of buckets and one thread.

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "bench/plain/arguments.hpp"
#include "bench/plain/random_stream.hpp"
#include "bench/plain/trigonometry.hpp"

namespace plain {
namespace {

constexpr const char* usage =
    "Usage: plain_organisms TICKS [KEY=NUMBER...]\n"
    "The keys are those of a scenario without terrain, species or reproduction.\n"
    "Prints the kernel hash, then nanoseconds for an organism and tick.";

struct Settings {
  double seed = 1;
  double dt = 0.1;
  double width = 500;
  double height = 500;
  double founders = 20;
  double initial_energy = 50;
  double max_energy = 100;
  double radius = 5;
  double max_speed = 20;
  double max_turn_rate = 3;
  double sight = 60;
  double wander_jitter = 1.5;
  double basal_cost = 0.5;
  double movement_cost = 0.005;
  double max_age = 600;
  double initial_food = 100;
  double max_food = 200;
  double spawn_rate = 2;
  double food_energy = 30;
  double food_radius = 3;
  bool has_verbose_events = false;
};

// False for an unknown key or a bad number.
bool assign(Settings& settings, std::string_view assignment) {
  static const std::map<std::string_view, double Settings::*> keys = {
      {"seed", &Settings::seed},
      {"timestep", &Settings::dt},
      {"world.width", &Settings::width},
      {"world.height", &Settings::height},
      {"organisms.initial_count", &Settings::founders},
      {"organisms.initial_energy", &Settings::initial_energy},
      {"organisms.max_energy", &Settings::max_energy},
      {"organisms.radius", &Settings::radius},
      {"organisms.max_speed", &Settings::max_speed},
      {"organisms.max_turn_rate", &Settings::max_turn_rate},
      {"organisms.sensor_radius", &Settings::sight},
      {"organisms.wander_jitter", &Settings::wander_jitter},
      {"organisms.basal_cost", &Settings::basal_cost},
      {"organisms.movement_cost", &Settings::movement_cost},
      {"organisms.max_age", &Settings::max_age},
      {"resources.initial_count", &Settings::initial_food},
      {"resources.max_count", &Settings::max_food},
      {"resources.spawn_rate", &Settings::spawn_rate},
      {"resources.energy_value", &Settings::food_energy},
      {"resources.radius", &Settings::food_radius},
  };
  if (assignment == "events.detail=verbose") {
    settings.has_verbose_events = true;
    return true;
  }
  const std::size_t equals = assignment.find('=');
  const auto key = keys.find(assignment.substr(0, equals));
  const std::optional<double> value = number_in(assignment.substr(equals + 1), 0.0, 1e15);
  if (key == keys.end() || !value) return false;
  settings.*key->second = *value;
  return true;
}

struct Organism {
  std::uint32_t id;
  double x, y, vx, vy, heading, age, energy;
};

struct Food {
  std::uint32_t id;
  double x, y, energy;
};

struct FoodGrid {
  double cell;
  int columns;
  int rows;
  std::vector<std::vector<Food>> buckets;

  explicit FoodGrid(const Settings& settings)
      : cell(std::max(settings.sight, std::max(settings.width, settings.height) / 4096)),
        columns(static_cast<int>(settings.width / cell + 1)),
        rows(static_cast<int>(settings.height / cell + 1)),
        buckets(static_cast<std::size_t>(columns) * rows) {}

  std::vector<Food>& bucket_of(const Food& food) {
    return buckets[static_cast<int>(food.y / cell) * columns + static_cast<int>(food.x / cell)];
  }

  void add(const Food& food) { bucket_of(food).push_back(food); }

  void remove(Food& food) {
    std::vector<Food>& bucket = bucket_of(food);
    food = bucket.back();
    bucket.pop_back();
  }

  // The lower id wins a tie.
  Food* nearest(const Organism& to, double radius) {
    const auto index = [&](double place, int count) {
      return static_cast<int>(std::clamp(place / cell, 0.0, count - 1.0));
    };
    Food* best = nullptr;
    double least = radius * radius;
    for (int row = index(to.y - radius, rows), top = index(to.y + radius, rows); row <= top; ++row) {
      for (int column = index(to.x - radius, columns), last = index(to.x + radius, columns); column <= last;
           ++column) {
        for (Food& food : buckets[row * columns + column]) {
          const double dx = food.x - to.x;
          const double dy = food.y - to.y;
          const double squared = dx * dx + dy * dy;
          if (squared < least || (squared == least && (!best || food.id < best->id))) {
            best = &food;
            least = squared;
          }
        }
      }
    }
    return best;
  }

  std::vector<Food> by_id() const {
    std::vector<Food> all;
    for (const std::vector<Food>& bucket : buckets) all.insert(all.end(), bucket.begin(), bucket.end());
    std::ranges::sort(all, {}, &Food::id);
    return all;
  }
};

struct World {
  const Settings settings;
  const std::uint32_t seed = static_cast<std::uint32_t>(settings.seed);
  const double max_turn = settings.max_turn_rate * settings.dt;
  const double jitter = settings.wander_jitter * settings.dt;
  const double reach = settings.radius + settings.food_radius;

  RandomStream world_stream{seed, "world"};
  RandomStream environment_stream{seed, "environment"};
  std::vector<Organism> organisms;
  FoodGrid food{settings};
  std::uint32_t next_id = 0;
  double tick = 0;
  double spawn_carry = 0;

  std::uint32_t born = 0;
  std::uint32_t starved = 0;
  std::uint32_t died_old = 0;
  std::uint32_t spawned = 0;
  std::uint32_t eaten = 0;
  double energy_consumed = 0;
  double energy_wasted = 0;
  double organism_ticks = 0;
  std::optional<double> extinction_tick;

  explicit World(const Settings& given) : settings(given) {
    spawn(settings.initial_food);
    for (; born < settings.founders; ++born) {
      organisms.push_back({.id = next_id++,
                           .x = world_stream.draw() * settings.width,
                           .y = world_stream.draw() * settings.height,
                           .heading = wrap_angle(world_stream.draw() * (2 * pi)),
                           .energy = settings.initial_energy});
    }
    if (organisms.empty()) extinction_tick = 0;
  }

  void step() {
    ++tick;
    organism_ticks += static_cast<double>(organisms.size());
    grow_food();
    for (Organism& it : organisms) move(it);
    for (Organism& it : organisms) {
      eat(it);
      metabolise(it);
    }
    std::erase_if(organisms, [&](const Organism& it) { return dies(it); });
    if (organisms.empty() && !extinction_tick) extinction_tick = tick;
  }

  void spawn(double count) {
    for (; count > 0; --count, ++spawned) {
      food.add({next_id++, environment_stream.draw() * settings.width,
                environment_stream.draw() * settings.height, settings.food_energy});
    }
  }

  void grow_food() {
    spawn_carry += settings.spawn_rate * settings.dt;
    const double count = std::min(std::floor(spawn_carry), settings.max_food - (spawned - eaten));
    spawn_carry -= count;
    spawn(count);
  }

  void move(Organism& it) {
    const Food* target = food.nearest(it, settings.sight);
    const double turn = target ? wrap_angle(angle_of(target->y - it.y, target->x - it.x) - it.heading)
                               : (world_stream.draw() * 2 - 1) * jitter;
    const double speed = (target ? 1 : 0.5) * settings.max_speed;
    it.heading = wrap_angle(it.heading + std::clamp(turn, -max_turn, max_turn));
    const auto [sine, cosine] = direction_of(it.heading);
    it.vx = cosine * speed;
    it.vy = sine * speed;
    it.x = std::clamp(it.x + it.vx * settings.dt, 0.0, settings.width);
    it.y = std::clamp(it.y + it.vy * settings.dt, 0.0, settings.height);
  }

  void eat(Organism& it) {
    Food* meal = food.nearest(it, reach);
    if (!meal) return;
    const double gained = std::min(meal->energy, std::max(0.0, settings.max_energy - it.energy));
    it.energy += gained;
    energy_consumed += gained;
    energy_wasted += meal->energy - gained;
    ++eaten;
    food.remove(*meal);
  }

  void metabolise(Organism& it) const {
    it.energy -=
        (settings.basal_cost + settings.movement_cost * (it.vx * it.vx + it.vy * it.vy)) * settings.dt;
    it.age += settings.dt;
  }

  // Counts the cause too.
  bool dies(const Organism& it) {
    if (it.energy > 0 && it.age < settings.max_age) return false;
    ++(it.energy > 0 ? died_old : starved);
    return true;
  }

  double events() const {
    const double essential = born + starved + died_old + spawned + eaten;
    return settings.has_verbose_events ? essential + 2 * organism_ticks + eaten : essential;
  }
};

// Big-endian.
struct Bytes {
  std::string text;

  void put(std::uint64_t value, int size) {
    while (size-- > 0) text += static_cast<char>(value >> 8 * size);
  }
  void flag(bool value) { put(value ? 1 : 0, 1); }
  void words(auto... values) { (put(values, 4), ...); }
  // Adding 0 turns -0 into 0.
  void reals(auto... values) { (put(std::bit_cast<std::uint64_t>(values + 0.0), 8), ...); }
};

XXH128_hash_t kernel_hash(const World& world) {
  Bytes out{"EVOH"};
  out.words(1, world.seed);
  out.reals(world.tick, world.tick * world.settings.dt, world.settings.dt);
  out.words(world.next_id);
  const auto unused = [&](const char* name) { return RandomStream(world.seed, name); };
  for (const RandomStream& stream : {world.world_stream, unused("genetics"), unused("reproduction"),
                                     world.environment_stream, unused("learning"), unused("events")}) {
    for (const std::uint32_t word : stream.words) out.words(word);
    out.flag(false);
    out.reals(0);
  }
  out.words(world.organisms.size());
  for (const Organism& it : world.organisms) {
    out.words(it.id);
    out.reals(it.x, it.y, it.vx, it.vy, it.heading, it.age, it.energy);
  }
  const std::vector<Food> food = world.food.by_id();
  out.words(food.size());
  for (const Food& it : food) {
    out.words(it.id);
    out.reals(it.x, it.y, it.energy);
  }
  out.words(world.born, world.starved, world.died_old, world.spawned, world.eaten);
  out.reals(world.energy_consumed, world.energy_wasted);
  out.flag(world.extinction_tick.has_value());
  out.reals(world.extinction_tick.value_or(0), world.events());
  return XXH3_128bits(out.text.data(), out.text.size());
}

}  // namespace
}  // namespace plain

int main(int argc, char** argv) {
  using namespace plain;
  const int ticks = argc < 2 ? 0 : ticks_in(argv[1]).value_or(0);
  if (ticks == 0) return refuse(usage);
  Settings settings;
  for (const char* assignment : std::span(argv + 2, argv + argc)) {
    if (!assign(settings, assignment)) return refuse(usage);
  }
  if (settings.width == 0 || settings.height == 0) return refuse(usage);

  World world(settings);
  const auto start = std::chrono::steady_clock::now();
  for (int tick = 0; tick < ticks; ++tick) world.step();
  const std::chrono::duration<double, std::nano> spent = std::chrono::steady_clock::now() - start;
  const XXH128_hash_t hash = kernel_hash(world);
  std::printf("%016" PRIx64 "%016" PRIx64 "\n%.2f\n", hash.high64, hash.low64,
              spent.count() / std::max(world.organism_ticks, 1.0));
}
