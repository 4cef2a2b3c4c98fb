// The manual is run against the product.
//
//   ```toml   is parsed, and saved if its first line is a comment that names a file.
//   ```sh     is run as it stands, page by page in one folder.
//   ```bash   is too, but each world is cut short to a few ticks.
//   ```console and other blocks are not run.

#include <fmt/format.h>

#include <regex>

#include "core/text.hpp"
#include "loam/scenario.hpp"
#include "sim/settings/built_ins.hpp"
#include "sim/settings/input_file.hpp"
#include "sim/settings/key_table.hpp"
#include "tests/support/shell.hpp"

namespace loam::project {
namespace {

namespace fs = std::filesystem;

std::string page(const fs::path& path) { return read_file(LOAM_SOURCE_DIR / path, 1 << 20); }

std::vector<std::string> pages() {
  std::vector<std::string> paths{"README.md"};
  for (const auto& file : fs::directory_iterator(LOAM_SOURCE_DIR "/docs")) {
    if (file.path().extension() == ".md") paths.push_back("docs" / file.path().filename());
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> matches_in(const std::string& text, const char* pattern) {
  const std::regex regex(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), regex, 1), {}};
}

class Manual : public test::Shell {};
class ManualPage : public test::Shell, public testing::WithParamInterface<std::string> {
 protected:
  void follow(const std::string& language, const std::string& block) const {
    if (language == "sh") output(block);
    if (language == "bash") output("loam() { command loam \"$@\" --ticks 12; }\n" + block);
    if (language != "toml") return;
    EXPECT_NO_THROW(parse_scenario(block)) << block;
    for (const std::string& name : matches_in(block, R"(^# (\S+\.toml)\n)")) folder.write(name, block);
  }
};

TEST_P(ManualPage, HasExamplesThatWorkAndLinksThatLead) {
  const std::string text = page(GetParam());
  for (std::size_t fence = text.find("```"); fence != std::string::npos;) {
    const std::size_t start = text.find('\n', fence) + 1;
    const std::size_t end = text.find("```", start);
    follow(text.substr(fence + 3, start - fence - 4), text.substr(start, end - start));
    fence = text.find("```", end + 3);
  }
  for (const std::string& link : matches_in(text, R"([^&]\]\((?!https:)([^)#]+))")) {
    EXPECT_TRUE(exists(LOAM_SOURCE_DIR / fs::path(GetParam()).parent_path() / link)) << link;
  }
  EXPECT_TRUE(GetParam() == "README.md" ||
              page("README.md").find('(' + GetParam() + ')') != std::string::npos);
}

INSTANTIATE_TEST_SUITE_P(Each, ManualPage, testing::ValuesIn(pages()),
                         [](const auto& path) { return fs::path(path.param).stem().string(); });

TEST_F(Manual, NamesEveryKeyAndBuiltIn) {
  const std::string text = page("docs/scenarios.md");
  Settings settings = load_scenario("terrarium");
  settings.life->species.push_back({.region = Region{}});
  settings.life->resources.patches.emplace_back();
  settings.fields.emplace_back();
  for_each_table(settings, [&](const std::string& /*table*/, const Keys& keys) {
    for (const Key& key : keys)
      EXPECT_NE(text.find(fmt::format("{}`", key.name.substr(key.name.rfind('.') + 1))), std::string::npos)
          << key.name;
  });
  for (const BuiltInScenario& scenario : built_in_scenarios())
    EXPECT_NE(text.find(fmt::format("`{}`", scenario.name)), std::string::npos) << scenario.name;
}

TEST_F(Manual, NamesEveryFlagOfEveryCommand) {
  const std::string text = page("docs/commands.md");
  for (const char* command : {"run", "view", "show", "verify", "diff", "bench", "soak", "scale", "sweep"}) {
    const std::string help = output(fmt::format("loam {} --help", command));
    EXPECT_THAT(help, testing::HasSubstr(fmt::format("Examples:\n  loam {}", command)));
    const std::vector<std::string> flags = matches_in(help, R"(\n {2,10}(--[a-z-]+))");
    EXPECT_FALSE(flags.empty());
    for (const std::string& flag : flags) EXPECT_NE(text.find('`' + flag), std::string::npos) << flag;
  }
}

}  // namespace
}  // namespace loam::project
