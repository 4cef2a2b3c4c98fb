#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>
#include <string_view>

#include "tests/support/source_tree.hpp"

namespace loam::project {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Each folder uses only those before it.
constexpr auto layers = std::to_array<std::string_view>({
    "bench/plain",  // First, so that the baselines can use nothing of the engine.
    "core",
    "jobs",
    "sim/include/loam",
    "sim/language",
    "sim/settings",
    "sim/particles/grid",
    "sim/particles/generation",
    "sim/particles/hydrostatics",
    "sim/particles/reference",
    "sim/particles/pressure",
    "sim/particles/motion",
    "sim/particles/chemistry",
    "sim/particles",
    "sim/fields",
    "sim/organisms/stores",
    "sim/organisms/coupling",
    "sim/organisms/senses",
    "sim/organisms/systems",
    "sim/organisms",
    "sim/organisms/stages",
    "sim/evo",
    "sim/state",
    "sim",
    "outputs",
    "outputs/pictures",
    "bench",
    "studies/report",
    "studies",
    "studies/bench",
    "studies/soak",
    "studies/scale",
    "studies/sweep",
    "viewer/edits",
    "viewer",
    "cli",
    "cli/mpi",
    "cli/no_mpi",
    "python",
    "tests/support",
});
constexpr std::string_view public_headers = "sim/include/loam/";

// -1 for a folder that is not listed, such as one of the system's.
std::ptrdiff_t layer_of(std::string_view path) {
  if (path.starts_with("loam/")) path = public_headers;
  const auto* layer = std::ranges::find(layers, path.substr(0, path.rfind('/')));
  return layer == layers.end() ? -1 : layer - layers.begin();
}

// A system is a .cpp file in a `systems` folder, with the headers that are named after it.
std::string system_of(const std::filesystem::path& path) {
  if (path.parent_path().filename() != "systems") return "";
  const std::string name = path.stem();
  return name.substr(0, name.find_first_of("_-"));
}

bool is_standard(std::string_view header) { return header.find_first_of("./") == std::string_view::npos; }

bool is_about_threads(std::string_view header) {
  constexpr std::array headers = {"thread", "mutex", "atomic", "future", "condition_variable", "pthread.h"};
  return std::ranges::find(headers, header) != headers.end();
}

std::string_view rule_broken_by(std::string_view path, std::string_view header) {
  if (header.find("..") != std::string_view::npos) return "include from the project's root";
  if (layer_of(header) > layer_of(path)) return "a folder uses only those before it";
  if (header.find("tbb/") != std::string_view::npos && !path.starts_with("jobs/")) {
    return "only jobs/ knows oneTBB; use jobs::Executor";
  }
  if (path.starts_with("core/") && is_about_threads(header)) return "core/ knows no threads";
  if (path.starts_with(public_headers) && !header.starts_with("loam/") && !is_standard(header)) {
    return "a public header includes only public and standard headers";
  }
  if (path.starts_with("python/") && layer_of(header) >= 0 && !header.starts_with("loam/") &&
      !header.starts_with("python/"))
    return "the Python module uses only the public headers";
  if (path.starts_with("outputs/pictures/") && header.starts_with("sim/") &&
      !header.starts_with("sim/settings/")) {
    return "pictures draw from a Frame";
  }
  if (!system_of(path).empty() && !system_of(header).empty() && system_of(path) != system_of(header)) {
    return "a system never calls another; pass data through the stores";
  }
  return "";
}

std::vector<std::string> layering_faults(const SourceFile& file) {
  std::vector<std::string> faults;
  if (layer_of(file.path) < 0) return {file.path + " is in a folder without a place among the layers"};
  std::istringstream lines(file.text);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t open = line.find_first_of("\"<");
    if (!line.starts_with("#include") || open == std::string::npos) continue;
    const std::string header = line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1);
    const std::string_view rule = rule_broken_by(file.path, header);
    if (!rule.empty()) faults.push_back(fmt::format("{} includes {}: {}", file.path, header, rule));
  }
  return faults;
}

TEST(Layering, HoldsInTheProduct) {
  ASSERT_GT(product_sources().size(), 20U);
  for (const SourceFile& file : product_sources()) EXPECT_THAT(layering_faults(file), IsEmpty());
}

TEST(Layering, AFolderMayNotUseALaterOne) {
  EXPECT_THAT(layering_faults({"jobs/a.cpp", "#include \"core/b.hpp\"\n#include \"sim/c.hpp\"\n"}),
              ElementsAre("jobs/a.cpp includes sim/c.hpp: a folder uses only those before it"));
  EXPECT_THAT(layering_faults({"core/a.cpp", "#include <loam/world.hpp>"}), ElementsAre(HasSubstr("before")));
  EXPECT_THAT(layering_faults({"core/a.cpp", "#include \"../sim/c.hpp\""}), ElementsAre(HasSubstr("root")));
}

TEST(Layering, HoldsBetweenTheSubfoldersOfSim) {
  const auto faults = [](const std::string& path, const std::string& header) {
    return layering_faults({path, "#include \"" + header + '"'});
  };
  EXPECT_THAT(faults("sim/state/a.cpp", "sim/organisms/life.hpp"), IsEmpty());
  EXPECT_THAT(faults("sim/state/a.cpp", "sim/simulation.hpp"), ElementsAre(HasSubstr("before")));
  EXPECT_THAT(faults("sim/settings/a.cpp", "sim/particles/grid/step.hpp"), ElementsAre(HasSubstr("before")));
  EXPECT_THAT(faults("sim/organisms/systems/a.cpp", "sim/organisms/life.hpp"),
              ElementsAre(HasSubstr("before")));
  EXPECT_THAT(faults("sim/io/a.cpp", "core/dice.hpp"), ElementsAre(HasSubstr("without a place")));
  EXPECT_THAT(faults("outputs/pictures/a.cpp", "sim/particles/terrain.hpp"), ElementsAre(HasSubstr("Frame")));
}

TEST(Layering, ThreadsStayInJobs) {
  EXPECT_THAT(layering_faults({"jobs/a.cpp", "#include <oneapi/tbb/info.h>"}), IsEmpty());
  EXPECT_THAT(layering_faults({"sim/a.cpp", "#include <oneapi/tbb/info.h>"}),
              ElementsAre(HasSubstr("oneTBB")));
  EXPECT_THAT(layering_faults({"core/a.cpp", "#include <atomic>"}), ElementsAre(HasSubstr("no threads")));
}

TEST(Layering, PublicHeadersIncludeNothingPrivateOrThirdParty) {
  const SourceFile header{"sim/include/loam/a.hpp",
                          "#include <vector>\n#include \"loam/b.hpp\"\n"
                          "#include <fmt/core.h>\n#include <zstd.h>\n#include \"core/dice.hpp\"\n"};
  EXPECT_THAT(layering_faults(header), ElementsAre(HasSubstr("fmt"), HasSubstr("zstd"), HasSubstr("dice")));
}

TEST(Layering, PythonSeesOnlyThePublicFace) {
  const SourceFile module{"python/a.cpp", "#include \"loam/world.hpp\"\n#include \"sim/simulation.hpp\"\n"};
  EXPECT_THAT(layering_faults(module), ElementsAre(HasSubstr("simulation.hpp: the Python module")));
}

TEST(Layering, ASystemMayNotIncludeAnother) {
  const SourceFile system{"sim/organisms/systems/death.cpp",
                          "#include \"sim/organisms/systems/death.hpp\"\n"
                          "#include \"sim/organisms/systems/movement.hpp\"\n"};
  EXPECT_THAT(layering_faults(system), ElementsAre(HasSubstr("movement.hpp: a system never calls another")));
}

}  // namespace
}  // namespace loam::project
