#include "viewer/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "loam/scenario.hpp"
#include "outputs/pictures/camera.hpp"
#include "sim/settings/built_ins.hpp"

namespace loam::viewer {
namespace {

struct Featured {
  std::string_view name;
  std::uint64_t tick;  // Of its preview, as is the next.
  const char* field = "";
};

constexpr auto featured = std::to_array<Featured>({{"biosphere", 500},
                                                   {"terrarium", 100},
                                                   {"wildfire", 600},
                                                   {"waterworks", 400},
                                                   {"cascade", 700},
                                                   {"volcano", 60, "heat"},
                                                   {"ants", 800, "trail"},
                                                   {"gray-scott", 600},
                                                   {"grid-wolves", 40},
                                                   {"wolf-sheep", 200},
                                                   {"vicsek", 200},
                                                   {"epidemic", 60},
                                                   {"schelling", 20},
                                                   {"termites", 3000},
                                                   {"swarm", 100}});

const Featured* find_featured(std::string_view name) {
  const auto* found = std::ranges::find(featured, name, &Featured::name);
  return found == featured.end() ? nullptr : found;
}

// What follows a summary's first sentence is mostly advice for the command line.
Json entry_of(const BuiltInScenario& it) {
  const std::size_t end = it.summary().find(". ");
  return {{"builtIn", it.name},
          {"name", it.name},
          {"summary", it.summary().substr(0, end == std::string_view::npos ? end : end + 1)},
          {"hasPreview", find_featured(it.name) != nullptr}};
}

}  // namespace

Source built_in_source(const std::string& name) {
  const std::optional<BuiltInScenario> found = find_built_in(name);
  if (!found) throw InputError(fmt::format("there is no built-in world {}", in_quotes(excerpt(name))));
  const std::string known(found->name);
  return {known, known, {parse_scenario(found->text, {}, known)}};
}

Json catalogue_of(const Source& own) {
  Json list;
  if (!find_built_in(own.words))
    list.push_back(
        {{"builtIn", ""}, {"name", own.name}, {"summary", "The world that the viewer was started with."}});
  for (const Featured& it : featured) list.push_back(entry_of(find_built_in(it.name).value()));
  for (const BuiltInScenario& it : built_in_scenarios()) {
    if (find_featured(it.name) == nullptr) list.push_back(entry_of(it));
  }
  return list;
}

std::string preview_of(const std::string& name) {
  constexpr int side = 512;
  const Featured* entry = find_featured(name);
  if (entry == nullptr) throw InputError(fmt::format("{} has no preview", in_quotes(excerpt(name))));
  World world(built_in_source(name).origin.settings, {.threads = 1});
  world.run(entry->tick);
  // A card crops it, and would cut through a legend.
  Camera camera(world.settings(), Viewport(world.settings(), {}, PixelSize{side, side}),
                {.field = {.name = entry->field}, .has_legends = false});
  return png_of(published(camera.draw(camera.frame_of(world))));
}

}  // namespace loam::viewer
