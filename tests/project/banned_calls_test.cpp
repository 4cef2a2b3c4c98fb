// Whatever could give other bits on another machine, library or run is kept out of the simulation.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <regex.h>

#include <memory>
#include <sstream>
#include <stdexcept>

#include "tests/support/source_tree.hpp"

namespace loam::project {
namespace {

// An extended expression of glibc's. Unoptimised, std::regex is too slow for every line of the simulation.
class Pattern {
 public:
  explicit Pattern(const std::string& text) {
    auto compiled = std::make_unique<regex_t>();
    if (regcomp(compiled.get(), text.c_str(), REG_EXTENDED | REG_NOSUB) != 0)
      throw std::invalid_argument(text);
    compiled_.reset(compiled.release(), [](regex_t* it) {
      regfree(it);
      delete it;
    });
  }
  bool is_in(const std::string& line) const {
    return regexec(compiled_.get(), line.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  std::shared_ptr<regex_t> compiled_;
};

struct Ban {
  Pattern pattern;
  const char* replacement;
  const char* excuse = nullptr;  // A comment with these words, on the line or the one before, lifts the ban.
};

// A call of one of these functions from the standard library, as opposed to a member or Loam's own.
std::string library_call(const std::string& names) {
  return R"((std::|__builtin_|[^[:alnum:]_:.>]::|(return|[^[:alnum:]_[:space:]:.>&*]|\s[*>])\s*)()" + names +
         R"()[fl]?\()";
}

const std::vector<Ban>& bans() {
  static const std::vector<Ban> all = {
      {Pattern(library_call("a?(sin|cos|tan)h?|atan2|sincos|exp|exp2|expm1|log|log2|log10|log1p|pow|cbrt|"
                            "hypot|erfc?|[lt]gamma") +
               "|hwy/contrib/math"),
       "core's exact math, or + - * / and sqrt"},
      {Pattern(library_call("fma|lerp") + R"(|\b(Neg)?Mul(Add|Sub)\(|\bApproximateReciprocal)"),
       "a separate multiply and add, or a true division", "Exact either way"},
      {Pattern(library_call("s?rand|drand48") + R"(|<random>|\w_distribution\b|random_device|::shuffle\()"),
       "Dice or a named random stream"},
      {Pattern(R"(std::time\(|<ctime>|\bchrono\b|clock_gettime|gettimeofday|\bStopwatch\b)"),
       "the world's Clock"},
      {Pattern(R"(\bunordered_(multi)?(map|set)\b|std::hash\b)"), "a sorted vector, std::map or hash_text"},
      {Pattern(R"((std|ranges)::(sort|partial_sort|nth_element|partition|\w+_heap)\(|priority_queue)"),
       "stable_sort, or a comment 'No ties' that says why there are none", "No ties"},
      {Pattern(R"(std::(transform_)?reduce\()"), "a loop, which adds in a fixed order"},
      {Pattern(R"(\blong double\b)"), "double"},
  };
  return all;
}

bool is_simulation(const std::string& path) {
  if (path == "core/atomic_file.cpp") return false;  // Its drafts get random names.
  return path.starts_with("core/") || path.starts_with("sim/") || path.starts_with("viewer/edits/");
}

std::vector<std::string> banned_calls(const SourceFile& file) {
  std::vector<std::string> faults;
  if (!is_simulation(file.path)) return faults;
  std::istringstream lines(file.text);
  std::string previous;
  int number = 0;
  for (std::string line; std::getline(lines, line); previous = line) {
    ++number;
    const std::string code = line.substr(0, line.find("//"));
    for (const Ban& ban : bans()) {
      if (!ban.pattern.is_in(code)) continue;
      if (ban.excuse != nullptr && (previous + line).find(ban.excuse) != std::string::npos) continue;
      faults.push_back(fmt::format("{}:{}: use {}", file.path, number, ban.replacement));
    }
  }
  return faults;
}

TEST(BannedCalls, AreAbsentFromTheSimulation) {
  ASSERT_GT(product_sources().size(), 20U);
  for (const SourceFile& file : product_sources()) EXPECT_THAT(banned_calls(file), testing::IsEmpty());
}

TEST(BannedCalls, EachNamesItsReplacement) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"x = std::sin(a);", "exact math"},
      {"return powf(a, b);", "exact math"},
      {"x = r * cos(a);", "exact math"},
      {"x = hn::MulAdd(a, b, c);", "separate multiply"},
      {"x = std::fma(a, b, c);", "separate multiply"},
      {"std::normal_distribution<double> noise;", "Dice"},
      {"x = rand();", "Dice"},
      {"auto now = std::chrono::steady_clock::now();", "Clock"},
      {"std::unordered_map<int, int> seen;", "std::map"},
      {"std::ranges::sort(hits);", "stable_sort"},
      {"sum = std::reduce(a, b);", "fixed order"},
      {"long double sum = 0;", "double"},
  };
  for (const auto& [code, replacement] : cases) {
    EXPECT_THAT(
        banned_calls({"sim/a.cpp", "\n" + code}),
        testing::ElementsAre(AllOf(testing::StartsWith("sim/a.cpp:2"), testing::HasSubstr(replacement))))
        << code;
  }
}

TEST(BannedCalls, LeaveInnocentCodeAlone) {
  for (const char* code :
       {"x = exact::sin(a) + std::sqrt(b);  // Unlike std::sin(a).", "double sin(double a);",
        "events.log(event);", "// No ties: ids are unique.\nstd::ranges::sort(ids);"}) {
    EXPECT_THAT(banned_calls({"sim/a.cpp", code}), testing::IsEmpty()) << code;
  }
  EXPECT_THAT(banned_calls({"bench/a.cpp", "x = std::log(a);"}), testing::IsEmpty());
}

}  // namespace
}  // namespace loam::project
