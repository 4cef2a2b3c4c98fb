#include "viewer/edits/edit_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "loam/scenario.hpp"
#include "sim/settings/input_file.hpp"
#include "sim/settings/limits.hpp"
#include "sim/simulation.hpp"
#include "sim/state/fork.hpp"

namespace loam::viewer {
namespace {

constexpr std::uint64_t edits_version = 2;
constexpr std::size_t largest_edits_file = 100'000'000;

std::string digest_of(Settings settings) {
  settings.seed = 0;
  settings.ticks = 0;
  return hash_fields([&](FieldWriter& out) { out.text(scenario_text(settings)); });
}

std::uint64_t tick_in(const JsonFields& fields, std::uint64_t earliest) {
  const std::uint64_t tick = fields.count("tick", 0, static_cast<std::uint64_t>(limits::ticks));
  if (tick < earliest)
    fields.refuse("tick", fmt::format("is {}, and must not go back from {}", tick, earliest));
  return tick;
}

}  // namespace

Origin with_seed(Origin origin, std::uint32_t seed) {
  Settings settings = origin.settings;
  if (std::exchange(settings.seed, seed) == seed) return origin;
  if (!origin.state) return {settings};
  const std::string hash = hash_of(origin);
  return forked(std::move(origin), settings, hash);
}

EditLog::EditLog(const World& world, std::string words)
    : beginning_(
          {std::move(words), digest_of(world.settings()), world.settings().seed, Milestone::of(world)}) {}

EditLog::EditLog(const std::filesystem::path& path, const Origin& origin) {
  const std::string text = read_file(path, largest_edits_file);
  try {
    read(JsonFields(parse_json(text)), origin);
  } catch (const InputError& fault) {
    throw InputError(fmt::format("{}: {}", path.string(), fault.what()));
  }
}

void EditLog::read(const JsonFields& file, const Origin& origin) {
  if (!file.has("loam_edits")) file.refuse("loam_edits", "is missing, so this is no file of edits");
  if (file.count("loam_edits", 1) > edits_version) throw InputError("a newer Loam wrote these edits");
  file.allow_only({"loam_edits", "world", "end", "edits"});
  std::uint64_t tick = 0;
  if (file.has("world")) {
    const JsonFields world = file.object("world");
    tick = tick_in(world, 0);
    const std::uint64_t seed = world.count("seed", 0, std::numeric_limits<std::uint32_t>::max());
    beginning_ = {world.text("words"),
                  world.text("settings"),
                  static_cast<std::uint32_t>(seed),
                  {tick, world.text("hash")}};
    release_ = world.has("release") ? world.text("release") : first_release;
    require_to_lead_through(origin);
    // Another release's hash cannot be made again. Edits that began with a checkpoint need that very file.
    begins_with_checkpoint_ = is_of_another_release() && origin.state &&
                              origin.state->rules < terrain_rules &&
                              (tick > 0 || beginning_->words.find(".loam") != std::string::npos);
  }
  file.for_each_object("edits", [&](const JsonFields& it) {
    if (size() == most_edits) file.refuse("edits", "has more than the limit of " + with_commas(most_edits));
    tick = tick_in(it, tick);
    entries_.push_back({tick, read_edit(it, origin.settings)});
    entries_.back().edit.spares_food = file.count("loam_edits") == 1;
  });
  if (file.has("end")) end_ = {tick_in(file.object("end"), 0), file.object("end").text("hash")};
}

void EditLog::require_to_lead_through(const Origin& origin) const {
  const auto& [words, settings, seed, start] = *beginning_;
  const bool is_past_start = origin.tick() > start.tick;
  if ((is_of_another_release() || settings == digest_of(origin.settings)) &&
      (!is_past_start || origin.settings.seed == seed) && origin.tick() >= start.tick)
    return;
  throw InputError(
      fmt::format("these edits were made in another world; run them with: loam run {} --edits ...",
                  excerpt(words, 2000)));
}

std::string EditLog::add(const Edit& edit, World& world) {
  if (size() == most_edits)
    return fmt::format("a run holds at most {} edits; go on from a checkpoint", with_commas(most_edits));
  std::string why_not = make_edit(edit, world);
  if (why_not.empty()) entries_.push_back({world.tick(), edit});
  return why_not;
}

std::string EditLog::file_text(const Milestone& end) const {
  const auto& [words, settings, seed, start] = *beginning_;
  std::string text = fmt::format(R"({{
  "loam_edits": {},
  "world": {{"release": "{}", "words": {}, "settings": "{}", "seed": {}, "tick": {}, "hash": "{}"}},
  "end": {{"tick": {}, "hash": "{}"}},
  "edits": [)",
                                 edits_version, version, text_of(words), settings, seed, start.tick,
                                 start.hash, end.tick, end.hash);
  for (const char* comma = ""; const auto& [tick, edit] : entries_)
    text +=
        fmt::format("{}\n    {{\"tick\": {}, {}}}", std::exchange(comma, ","), tick, json_members_of(edit));
  return text + "\n  ]\n}\n";
}

bool EditLog::begins_with(const World& world) const {
  if (!Simulation::of(world).was_restored) return true;
  return beginning_ && beginning_->start.tick == world.tick() &&
         (begins_with_checkpoint_ || beginning_->start.hash == world.state_hash());
}

std::size_t EditLog::passed_over_in(const World& world) const {
  const auto first = begins_with(world) ? std::ranges::lower_bound(entries_, world.tick(), {}, &Entry::tick)
                                        : std::ranges::upper_bound(entries_, world.tick(), {}, &Entry::tick);
  return first - entries_.begin();
}

void EditLog::replay(World& world, bool has_stepped) const {
  if (!has_stepped && !begins_with(world)) return;
  for (const Entry& it : std::ranges::equal_range(entries_, world.tick(), {}, &Entry::tick))
    make_edit(it.edit, world);
}

}  // namespace loam::viewer
