#include <set>

#include "tests/sim/rules/rule_worlds.hpp"

namespace loam::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string message_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "no error";
}

Settings with_rules(const std::string& rules, int count = 1) {
  Settings settings =
      ants(count, "[params]\nrate = 2\n[measures]\nnobody = 'mean(o.a for o in ant if o.id < 0)'",
           {"species.ant.rules=a = rate"});
  settings.life->species[0].rules = {rules};
  return settings;
}

TEST(RulesAsTyped, GiveTheSameBits) {
  const std::string clean =
      after(3, with_rules("if chance(0.5):\n    a = min(random(), b + 1)\nelse:\n    b += 1", 20))
          .state_hash();
  for (const char* typed :
       {"\n    if chance(0.5):\n        a = min(random(), b + 1)\n    else:\n        b += 1\n    ",
        "\tif chance(0.5):\n\t\ta = min(random(), b + 1)\n\telse:\n\t\tb += 1",
        "if chance(0.5):\r\n  a = min(random(), b + 1)\r\n\r\nelse:\r\n  b += 1\r\n",
        "# It's \"odd\".\nif chance(.5): # é\n   # In.\n  a = min(random(), # On.\nb + 1,)\nelse: b += 1;",
        "if (chance(5e-1)): a = min(random(), b \\\n + 1); pass\nelse:\n b = b + 1_0 / 10"})
    EXPECT_EQ(after(3, with_rules(typed, 20)).state_hash(), clean) << typed;
}

TEST(RulesAsTyped, MayBeLongAndFlatOrNestedToTheLimit) {
  std::string sum = "a = b";
  std::string chain = "if id == -1: b = -1\n";
  for (int i = 0; i < 2000; ++i) {
    sum += " + 1";
    chain += fmt::format("elif id == {}: b = {}\n", 2000 - i - 1, i);
  }
  EXPECT_THAT(state_in(after(1, with_rules(sum)), "a"), ElementsAre(2000));
  EXPECT_THAT(state_in(after(1, with_rules(chain)), "b"), ElementsAre(1999));
  const auto nested = [](int depth) {
    return with_rules("a = " + std::string(depth, '(') + "7" + std::string(depth, ')'));
  };
  EXPECT_THAT(state_in(after(1, nested(100)), "a"), ElementsAre(7));
  EXPECT_THAT([&] { const World world(nested(101)); }, throws_with("deeper than the limit of 100"));
  EXPECT_THAT([&] { const World world(with_rules("a = " + std::string(60'000, '-') + "1")); },
              throws_with("deeper than the limit"));
  EXPECT_THAT([&] { const World world(with_rules(std::string(70'000, ' '))); },
              throws_with("limit of 64 kB"));
}

TEST(MistakesInRules, AreNamedWithWhatToWrite) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a = b ^ 2", "write ** for a power"},
      {"a = b && 1", "write `and`"},
      {"a = !b", "write `not`"},
      {"a = true", "write True"},
      {"a = math.sin(b)", "write sin(...)"},
      {"a = math.pi", "need no prefix"},
      {"self.a = 1", "plain names"},
      {"a = 2b", "write * between"},
      {"a++", "write `a += 1`"},
      {"a = 'x'", "no strings"},
      {"a = 1 − b", "write - for a minus"},
      {"a = headng", "did you mean heading?"},
      {"a = sqr(2)", "did you mean sqrt?"},
      {"a = sum(o.enrgy for o in near(ant, 1))", "did you mean energy?"},
      {"a = len(near(ants, 1))", "did you mean ant?"},
      {"a = len(ant)", "write near(SPECIES, RADIUS)"},
      {"if a = 1: pass", "write =="},
      {"if a\n  b = 1", "expected `:`"},
      {"if a:\nb = 1", "expected an indented block"},
      {"if a: pass\nelse if b: pass", "write `elif`"},
      {"a = 1\n  b = 2", "opens no block"},
      {"if a:\n\tb = 1\n    b = 2", "mixes tabs and spaces"},
      {"if a:\n    b = 1\n  b = 2", "matches that of no earlier line"},
      {"a = (1 + 2", "never closed"},
      {"for o in near(ant, 1): pass", "no loops"},
      {"while a: pass", "no loops"},
      {"a = choice([-1, 1])", "write randint"},
      {"import math", "import nothing"},
      {"a == 1", "to assign, write one ="},
      {"if a: c = 1\nb = c", "may not have been assigned"},
      {"if a: c = 1\nelse: c = None\nb = c", "different kinds"},
      {"rate = 1", "rate is a parameter"},
      {"x = 1", "move_to"},
      {"id += 1", "cannot be assigned"},
      {"sum = 1", "is a function"},
      {"a = near(ant, 1)", "holds a number, but this is a group"},
      {"a = sum(len(near(ant, 1)) for o in near(ant, 1))", "do not nest"},
      {"nearest(near(ant, 1)).a = 1", "only its own values"},
      {"a = die()", "stands by itself"},
      {"a = atan2(1)", "takes 2 arguments, not 1"},
      {"a, b = 1, 2, 3", "as many names as values"},
      {"put(stone)", "[terrain]"},
      {"move_to_vacancy()", "exclusive = true"},
      {"spawn(a=1, a=2)", "given twice"},
      {"a = food_distance", "`eats` is empty"},
      {"a = min((o.a for o in near(ant, 1)), default=0)", "if GROUP else VALUE"}};
  for (const auto& it : cases)
    EXPECT_THAT([&] { const World world(with_rules(it.first)); }, throws_with(it.second)) << it.first;
}

TEST(MistakesInRules, ShowTheFilesOwnLineAndColumn) {
  EXPECT_EQ(message_of([] { ants(1, "rules = \"\"\"\r\n\tb = 1\r\n\ta = b + headng # é\r\n\"\"\""); }),
            "ants.toml:9:10: species.ant.rules: unknown name `headng`; did you mean heading?\n"
            "    9 | \ta = b + headng # é\n"
            "      | \t        ^~~~~~");
  EXPECT_THAT(message_of([] { ants(1, R"(rules = ['é = 1', "\u00e9 = 1\nb = é ^ 2"])"); }),
              testing::StartsWith("ants.toml:7:38: species.ant.rules[1]: `^`"));
  EXPECT_THAT(message_of([] { ants(1, "start = \"\"\"a = 1 + \\\n     zzz\"\"\""); }),
              testing::StartsWith("ants.toml:8:6: "));
  EXPECT_THAT(message_of([] { ants(1, "rules = 'a = 1'", {"species.ant.rules=a = zzz"}); }),
              testing::StartsWith("species.ant.rules, line 1, column 5: "));
}

TEST(MistakesInRules, IncludeTwoThingsWithOneName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[params]\na = 1", "that of a parameter"},
      {"[params]\nant = 1", "that of a species"},
      {"[params]\nenergy = 1", "needs another name"},
      {"[params]\nsin = 1", "a function"},
      {"[params]\nlambda = 1", "could not name it"},
      {"[params]\n'two words' = 1", "could not name it"},
      {"[measures]\na = '1'", "that of state"},
      {"[measures]\npopulation = '1'", "a column"},
      {"[terrain]\n[params]\nwater = 1", "a material"},
      {"[species.bee]\nstate.distance = 0", "each member"},
      {"[species.bee]\nstate.a = true", "share a column"},
      {"[measures]\none = 'two'\ntwo = 'one'", "read each other"}};
  for (const auto& it : cases)
    EXPECT_THAT([&] { ants(1, it.first, {"resources.radius=1", "organisms.radius=1"}); },
                throws_with(it.second))
        << it.first;
  EXPECT_THAT([] { ants(1, "rules = 'a = rate'\n[params]\nrate = 1", {"params.rates=2"}); },
              throws_with("did you mean rate?"));
}

TEST(MistakesInRules, ThatPythonAllowsGetAWarning) {
  const auto warnings = [](const std::string& rules) {
    return parse_with_warnings(ants_text(1, rules)).warnings;
  };
  EXPECT_THAT(warnings("rules = 'sped = 2'"),
              ElementsAre("species.ant.rules: the local `sped` is never read; did you mean speed?"));
  EXPECT_THAT(warnings("rules = 'claim(); a = won'"), ElementsAre(HasSubstr("`won` is always false")));
  EXPECT_THAT(warnings("[params]\nrate = 1"), ElementsAre(HasSubstr("params.rate has no effect")));
  EXPECT_THAT(warnings("rules = ['claim()', 'c = won; a = c']"), testing::IsEmpty());
}

TEST(FailingRules, NameTheLowestIdInEveryWayAndSpareABranchThatIsNotTaken) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a = 1 / b", "division by zero"},
      {"a = 1 % b", "division by zero"},
      {"a = sqrt(b - 1)", "sqrt(-1) has no finite value"},
      {"a = log(b)", "log(0)"},
      {"a = exp(1000) > 1", "exp(1000)"},
      {"a = (b - 8) ** 0.5", "(-8) ** 0.5"},
      {"a = randint(3, 1)", "the lower first"},
      {"a = 1e308 * 10", "infinite"},
      {"a = floor(1e308 * 10) > 0", "floor(inf)"},
      {"a = mean(o.a for o in near(ant, 0))", "the group is empty"},
      {"a = max(o.a for o in near(ant, 0))", "the group is empty"},
      {"a = nearest(near(ant, 0)).a", "None"},
      {"kill(choice(near(ant, 0)))", "None"},
      {"a = sum(1 / o.b for o in near(ant, 3))", "division by zero"},
      {"c = [o for o in near(ant, 3) if log(o.b)]", "log(0)"},
      {"move_to(1e308 * 10, 1)", "infinite"},
      {"a = nobody", "has no value"}};
  for (const auto& [line, words] : cases) {
    const Settings settings = with_rules("if tick == 2 and id % 100 == 37:\n  " + line, 600);
    std::set<std::string> messages;
    for (const loam::Setup& setup :
         {loam::Setup{.options = {.threads = 1, .kernel = Kernel::reference}},
          loam::Setup{.options = {.threads = 1}},
          loam::Setup{.options = {.threads = 3}, .schedule = jobs::Schedule::shuffled, .block_size = 50}}) {
      World world = Simulation::start({settings}, setup);
      world.step();
      messages.insert(message_of([&] { world.step(); }));
    }
    EXPECT_THAT(messages, ElementsAre(AllOf(HasSubstr("line 2"), HasSubstr("at tick 2, in organism 37: "),
                                            HasSubstr(words))))
        << line;
  }
}

}  // namespace
}  // namespace loam::test
