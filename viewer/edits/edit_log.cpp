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
  for (Parameter& it : settings.params) it.value = 0;
  return hash_fields([&](FieldWriter& out) { out.text(scenario_text(settings)); });
}

// Checkpoints store it, so it is fixed like a format.
std::uint64_t chained(std::uint64_t digest, std::uint64_t tick, const Edit& edit) {
  return hash_text(fmt::format("{} {} {}", digest, tick, json_members_of(edit)));
}

std::uint64_t tick_in(const JsonFields& fields, std::uint64_t earliest) {
  const std::uint64_t tick = fields.count("tick", 0, static_cast<std::uint64_t>(limits::ticks));
  if (tick < earliest)
    fields.refuse("tick", fmt::format("is {}, and must not go back from {}", tick, earliest));
  return tick;
}

// Those of the settings that the file gives a value.
std::vector<Parameter> params_in(const JsonFields& world, const Settings& settings) {
  std::vector<Parameter> params;
  for (const Parameter& it : settings.params) {
    if (world.has("params") && world.object("params").has(it.name.c_str()))
      params.push_back({it.name, world.object("params").number(it.name.c_str())});
  }
  return params;
}

std::string params_member(const std::vector<Parameter>& params) {
  Json values;
  for (const Parameter& it : params) values[it.name] = it.value;
  return params.empty() ? "" : R"(, "params": )" + text_of(values);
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
    : beginning_({std::move(words), digest_of(world.settings()), world.settings().seed,
                  world.settings().params, Milestone::of(world)}),
      digest_(digest_of_first(0)) {}

EditLog::EditLog(const std::filesystem::path& path, const Origin& origin) {
  const std::string text = read_file(path, largest_edits_file);
  try {
    read(JsonFields(parse_json(text)), origin);
  } catch (const InputError& fault) {
    throw InputError(fmt::format("{}: {}", path.string(), fault.what()));
  }
  digest_ = digest_of_first(0);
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
                  params_in(world, origin.settings),
                  {tick, world.text("hash")}};
    release_ = world.has("release") ? world.text("release") : first_release;
    if (!leads_through(origin)) refuse_the_world();
  }
  file.for_each_object("edits", [&](const JsonFields& it) {
    if (size() == most_edits) file.refuse("edits", "has more than the limit of " + with_commas(most_edits));
    tick = tick_in(it, tick);
    entries_.push_back({tick, read_edit(it, origin.settings)});
    entries_.back().edit.spares_food = file.count("loam_edits") == 1;
  });
  if (file.has("end")) end_ = {tick_in(file.object("end"), 0), file.object("end").text("hash")};
  if (beginning_ && !explains_params_of(origin)) refuse_the_world();
}

bool EditLog::leads_through(const Origin& origin) const {
  const std::uint64_t start = beginning_->start.tick;
  return (is_of_another_release() || beginning_->settings == digest_of(origin.settings)) &&
         (origin.tick() == start || (origin.tick() > start && origin.settings.seed == beginning_->seed));
}

// A checkpoint has the values that the edits in it have set.
bool EditLog::explains_params_of(const Origin& origin) const {
  const auto held = std::span(entries_).first(has_led_to(origin) ? origin.state->edits->done : 0);
  return std::ranges::all_of(first_params(), [&](Parameter expected) {
    for (const auto& [tick, edit] : held) {
      if (edit.tool == Tool::parameter && edit.name == expected.name) expected.value = edit.value;
    }
    return std::ranges::find(origin.settings.params, expected) != origin.settings.params.end();
  });
}

void EditLog::refuse_the_world() const {
  throw InputError(
      fmt::format("these edits were made in another world; run them with: loam run {} --edits ...",
                  excerpt(beginning_->words, 2000)));
}

bool EditLog::replaces_the_last(const Edit& edit, std::uint64_t tick) const {
  if (edit.tool != Tool::parameter || !digest_before_unsealed_) return false;
  const Entry& last = entries_.back();
  return last.tick == tick && last.edit.tool == edit.tool && last.edit.name == edit.name;
}

std::string EditLog::add(const Edit& edit, World& world) {
  if (size() == most_edits)
    return fmt::format("a run holds at most {} edits; go on from a checkpoint", with_commas(most_edits));
  std::string why_not = make_edit(edit, world);
  if (!why_not.empty() || !touches(edit, world.settings())) return why_not;
  if (replaces_the_last(edit, world.tick())) {
    entries_.pop_back();
    --next_;
    digest_ = *digest_before_unsealed_;
  }
  digest_before_unsealed_ = digest_;
  entries_.push_back({world.tick(), edit});
  pass(1);
  note_progress(world);
  return "";
}

std::string EditLog::file_text(const std::optional<Milestone>& end) const {
  const auto& [words, settings, seed, params, start] = *beginning_;
  std::string text = fmt::format(R"({{
  "loam_edits": {},
  "world": {{"release": "{}", "words": {}, "settings": "{}", "seed": {}{}, "tick": {}, "hash": "{}"}},)",
                                 edits_version, version, text_of(words), settings, seed,
                                 params_member(params), start.tick, start.hash);
  if (end) text += fmt::format("\n  \"end\": {{\"tick\": {}, \"hash\": \"{}\"}},", end->tick, end->hash);
  text += "\n  \"edits\": [";
  for (const char* comma = ""; const auto& [tick, edit] : entries_)
    text +=
        fmt::format("{}\n    {{\"tick\": {}, {}}}", std::exchange(comma, ","), tick, json_members_of(edit));
  return text + "\n  ]\n}\n";
}

std::uint64_t EditLog::digest_of_first(std::size_t count) const {
  std::uint64_t digest = hash_text(beginning_ ? beginning_->start.hash : "");
  for (const auto& [tick, edit] : std::span(entries_).first(count)) digest = chained(digest, tick, edit);
  return digest;
}

void EditLog::pass(std::size_t count) {
  for (const auto& [tick, edit] : std::span(entries_).subspan(next_, count))
    digest_ = chained(digest_, tick, edit);
  next_ += count;
}

void EditLog::note_progress(World& world) const {
  Simulation::of(world).edits = {next_, size() - next_, digest_};
}

bool EditLog::has_led_to(const Origin& origin) const {
  if (!origin.state || !origin.state->edits) return false;
  const EditProgress& held = *origin.state->edits;
  return held.done <= size() && held.digest == digest_of_first(held.done);
}

bool EditLog::begins_with(const Origin& origin) const {
  if (!origin.state || !beginning_ || beginning_->start.tick != origin.tick() || has_led_to(origin))
    return false;
  return origin.tick() > 0 || !is_of_another_release() ||
         beginning_->words.find(".loam") != std::string::npos;
}

std::vector<std::string> EditLog::prepare_replay(const Origin& origin, bool is_fork,
                                                 std::uint64_t last_tick) {
  const auto count_before = [&](std::uint64_t tick) -> std::size_t {
    return std::ranges::lower_bound(entries_, tick, {}, &Entry::tick) - entries_.begin();
  };
  std::vector<std::string> warnings;
  if (has_led_to(origin)) pass(origin.state->edits->done);
  // Before rules 3, a checkpoint did not record its edits.
  const bool is_unknown = origin.state && origin.state->rules < 3 && !begins_with(origin);
  const bool may_hold_them = is_unknown && (beginning_ || !is_fork);
  if (const std::size_t past = count_before(origin.tick() + (may_hold_them ? 1 : 0)); past > next_) {
    warnings.push_back(fmt::format("passing over {} up to tick {}, which the checkpoint {} hold",
                                   counted(past - next_, "edit"), with_commas(entries_[past - 1].tick),
                                   may_hold_them ? "is taken to" : "does not"));
    pass(past - next_);
  }
  if (const std::size_t now = count_before(origin.tick() + 1) - next_; is_unknown && now > 0) {
    warnings.push_back(fmt::format(
        "making {} of tick {}, although a checkpoint of an earlier release cannot tell whether it holds them",
        counted(now, "edit"), with_commas(origin.tick())));
  }
  const auto misses = [&](const Entry& it) { return !touches(it.edit, origin.settings); };
  if (const auto first = std::ranges::find_if(entries_, misses); first != entries_.end()) {
    warnings.push_back(
        fmt::format("{} outside the world of {:g} x {:g} can do nothing; the first is edits[{}]",
                    counted(std::ranges::count_if(entries_, misses), "edit"), origin.settings.width,
                    origin.settings.height, first - entries_.begin()));
  }
  if (const std::size_t late = size() - count_before(last_tick + 1); late > 0) {
    warnings.push_back(fmt::format("this run ends at tick {}, and so leaves out {} up to tick {}",
                                   with_commas(last_tick), counted(late, "edit"),
                                   with_commas(entries_.back().tick)));
  }
  return warnings;
}

void EditLog::replay(World& world) {
  for (; next_ < size() && entries_[next_].tick == world.tick(); pass(1)) {
    const Edit& edit = entries_[next_].edit;
    const std::string why_not = make_edit(edit, world);
    if (!why_not.empty() && touches(edit, world.settings()) && fruitless_++ == 0)
      first_fruitless_ = fmt::format("edits[{}], where {}", next_, why_not);
  }
  note_progress(world);
}

std::string EditLog::fruitless_edits() const {
  if (fruitless_ == 0) return "";
  return fmt::format("{} dropped nothing; the first is {}", counted(fruitless_, "edit"), first_fruitless_);
}

}  // namespace loam::viewer
