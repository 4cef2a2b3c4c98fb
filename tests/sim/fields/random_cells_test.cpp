// One seed picks a world with fields, and random rules for its cells. Every way to run it must agree, in its
// failures too. With --gtest_repeat, each round takes new seeds.

#include "core/dice.hpp"
#include "sim/settings/reader.hpp"
#include "tests/sim/fields/field_worlds.hpp"

namespace loam::test {
namespace {

class CellWriter {
 public:
  explicit CellWriter(std::uint64_t seed)
      : dice_(Dice(seed)), has_terrain_(below(3) == 0), is_calm_(below(2) == 0) {}

  std::string scenario(int longest_side) {
    const int width = below(4) == 0 ? 63 + below(4) : 1 + below(longest_side);
    const int height = 1 + below(longest_side);
    std::string text =
        fmt::format("timestep = 1\nparams.p = 0.1\nworld = {{ width = {}, height = {}, wrap = {} }}\n", width,
                    height, !has_terrain_ && below(2) == 0);
    text +=
        "measures.m = 'max(o.a for o in cells)'\nmeasures.n = 'mean(o.a * o.b + p for o in cells if o.b < "
        "1)'\n";
    for (const char name : {'a', 'b'}) {
      text += fmt::format("fields.{} = {{ diffusion = {}, decay = {} }}\n", name,
                          one_of({"0", "0", "0.1", "0.5"}), one_of({"0", "0.1", "9"}));
    }
    if (has_terrain_)
      text += "terrain = {}\nmaterials = { sand.conducts.a = 0.3, stone.conducts = { a = 0, b = 0.5 } }\n";
    text += fmt::format(
        "cells.start = '''\nif hypot(x - {}, y - {}) < 9:\n  a, b = random(), randint(-2, 2)\n{}'''\n",
        below(width), below(height), has_terrain_ ? "  material = sand if b < 0 else stone\n" : "");
    text += "cells.rules = [";
    for (int stages = 1 + below(2); stages > 0; --stages) {
      has_groups_ = below(3) != 0;
      text += fmt::format("'''\nk = p\n{}{}{}''',", has_groups_ ? "g = beside()\n" : "",
                          is_calm_ ? "if a or b:\n" : "", block(is_calm_ ? " " : "", 2));
    }
    text += "]\n";
    if (below(3) != 0 || (has_terrain_ && width * height < 400))
      return text;  // Stone might leave them no room.
    return text +
           "[species.ant]\nbehavior = 'rules'\ninitial_count = 3\nmax_speed = 7\n"
           "rules = 'heading += a - b(x + 2, y); emit(a, random())'\n";
  }

 private:
  int below(int count) { return static_cast<int>(dice_.draw() * count); }
  std::string one_of(std::initializer_list<std::string_view> all) {
    return std::string(all.begin()[below(static_cast<int>(all.size()))]);
  }

  // Each $ becomes a number, and each @ a group.
  std::string filled(const std::string& form, int depth, bool has_member) {
    std::string text;
    for (const char it : form) {
      switch (it) {
        case '$': text += number(depth - 1, has_member); break;
        case '@': text += group(depth - 1); break;
        default: text += it;
      }
    }
    return text;
  }

  std::string number(int depth, bool has_member) {
    if (depth <= 0 || below(5) == 0) {
      if (has_member && below(2) == 0)
        return one_of({"o.a", "o.b", "o.a", "o.dx", "o.dy", "o.distance", "o.x", "o.y"});
      if (below(8) == 0)
        return one_of({"x", "y", "tick", "m", "random()", "gauss(0, 1)", "1e-50", "a(y, 3)"});
      if (has_terrain_ && below(6) == 0)
        return one_of({"(material == sand)", "(material_at(x, y + 1) != air)"});
      return one_of(
          {"a", "b", "a", "b", "k", "p", "0", "1", "0.3", "2", has_groups_ ? "b(x - 2, y + 1)" : "b"});
    }
    if (has_groups_ && !has_member && below(3) == 0) {
      if (below(4) == 0)
        return filled(
            one_of({"len(@)", "choice(around(1)).a", "nearest(g).dx if g else 0", "choice(g) is None"})
                    .insert(0, "(") +
                ")",
            depth, false);
      const std::string opening =
          one_of({"sum", "sum", "mean", "min", "max", "any", "all"}) + "(" + number(depth - 1, true);
      return opening + " for o in " +
             (opening[0] == 'm' ? one_of({"beside()", "around(2)"}) : group(depth - 1)) + ")";
    }
    return filled(one_of({"($ + $)",
                          "($ - $)",
                          "($ * $)",
                          "(p + 0.2 + $ - p)",
                          "($ / (1 + abs($)))",
                          "(-$)",
                          "($ % 3)",
                          "($ // 0.5)",
                          "(-round(9 * $) // 4)",
                          "(ceil(9 * $) % 4)",
                          "($ < $ <= $)",
                          "($ == $)",
                          "($ and $)",
                          "($ or $)",
                          "(not $)",
                          "($ if $ else $)",
                          "min($, $)",
                          "max(p, 0.2, $)",
                          "clamp($, -1, 1)",
                          "floor($)",
                          "round($)",
                          "sqrt(abs($))",
                          "tanh($)",
                          "sin($)",
                          "atan2($, $)",
                          "exp(-abs($))",
                          "(abs($) ** 0.5)",
                          "chance($)",
                          "(random() < $)",
                          "uniform($, $)"}),
                  depth, has_member);
  }

  std::string group(int depth) {
    if (depth <= 0 || below(2) == 0) return one_of({"g", "beside()", "around(1)", "around(1)", "around(3)"});
    if (below(3) == 0) return filled("(@ if $ else @)", depth, false);
    const std::string source = group(depth - 1);
    return "[o for o in " + source + " if " + number(depth, true) + "]";
  }

  std::string block(const std::string& indent, int depth) {
    std::string text;
    for (int left = 1 + below(3); left > 0; --left) {
      text += indent;
      if (depth > 0 && below(3) == 0) {
        text += filled("if $:\n", 3, false);
        text += block(indent + ' ', depth - 1);
        if (below(2) != 0) continue;
        text += indent + filled(one_of({"else:\n", "elif $:\n"}), 3, false);
        text += block(indent + ' ', depth - 1);
      } else {
        text += filled(one_of({"a = tanh($)", "b = clamp($, -2, 2)", "k = $", "a, b = b, a", "a = $",
                               has_groups_ ? "g = @" : "pass",
                               has_terrain_ ? "material = water if $ else material" : "b = b * 0.5"}),
                       4, false) +
                '\n';
      }
    }
    return text;
  }

  DiceStream dice_;
  bool has_terrain_;
  bool is_calm_;  // Its rules leave blank cells alone, so that most of it sleeps.
  bool has_groups_ = false;
};

// The hash and the measures after each tick, up to a failure.
std::vector<std::string> history_of(const Settings& settings, const Setup& setup, int ticks,
                                    bool resumes = false) {
  std::vector<std::string> lines;
  World world = Simulation::start({settings}, setup);
  try {
    for (int tick = 0; tick < ticks; ++tick) {
      if (tick == ticks / 2)
        world.paint_field({.field = "b", .x = static_cast<int>(settings.width) - 1, .value = 1});
      world.step();
      if (resumes) world = Simulation::start({settings, Simulation::of(world).saved().state}, setup);
      lines.push_back(fmt::format("{} {}", world.state_hash(), world.measures()[1].value_or(-1)));
    }
  } catch (const SimulationError& error) {
    lines.emplace_back(error.what());
  }
  return lines;
}

TEST(RandomCells, TheTwinsAgree) {
  static std::uint64_t seed = 0;
  for (int round = 0; round < 40; ++round) {
    const std::string text = CellWriter(++seed).scenario(round % 8 == 0 ? 70 : 16);
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, text));
    const Settings settings = stored_settings(text, {}, "");
    const auto plain =
        history_of(settings, {{.threads = 1, .kernel = Kernel::reference, .validate_every = 1}}, 4);
    for (const Isa isa : Isa::available())
      ASSERT_EQ(history_of(settings, {{.threads = 1, .isa = isa.name()}}, 4), plain) << isa.name();
  }
}

TEST(RandomCells, NeitherSleepNorTheScheduleNorResumingChangesABit) {
  static std::uint64_t seed = 1'000'000;
  for (int round = 0; round < 12; ++round) {
    const std::string text = CellWriter(++seed).scenario(300);
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, text));
    const Settings settings = stored_settings(text, {}, "");
    const auto awake = history_of(settings, {{.threads = 1, .sleep = false}}, 12);
    ASSERT_EQ(history_of(settings, {.options = {.threads = 3}, .schedule = jobs::Schedule::eager}, 12),
              awake);
    ASSERT_EQ(history_of(settings, {.options = {.threads = 1}, .schedule = jobs::Schedule::shuffled}, 12,
                         round % 2 == 0),
              awake);
  }
}

}  // namespace
}  // namespace loam::test
