#include "cli/world_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "cli/messages.hpp"
#include "core/text.hpp"
#include "loam/scenario.hpp"
#include "sim/settings/built_ins.hpp"
#include "sim/settings/check.hpp"
#include "sim/settings/limits.hpp"
#include "sim/settings/memory.hpp"
#include "sim/simulation.hpp"
#include "sim/state/checkpoint.hpp"
#include "sim/state/container.hpp"
#include "sim/state/fork.hpp"
#include "sim/state/upgrade.hpp"

namespace loam::cli {

Flags WorldFlags::flags() {
  return {
      required(text_flag("WORLD", "", name, "A built-in scenario's name, a scenario file or a checkpoint")),
      count_flag("--ticks", ticks, "Run until the clock reads N: 100000, 100_000, 100k or 1e5"),
      count_flag("--seed", seed, "Use this seed", 0, std::numeric_limits<std::uint32_t>::max()),
      repeatable({"--set", "KEY=VALUE", "Change a setting, such as organisms.max_speed=30; repeatable",
                  [this](const std::string& change) { sets.push_back(change); }}),
      count_flag("--size", size, "Repeat the scene over N times the area", 1),
      switch_flag("--fork", forks,
                  "Go on from a checkpoint as a new run, which may have another --seed or --set"),
  };
}

std::vector<std::string> WorldFlags::changes(const std::vector<std::string>& more) const {
  std::vector<std::string> all = sets;
  if (ticks) all.push_back(fmt::format("ticks={}", *ticks));
  if (seed) all.push_back(fmt::format("seed={}", *seed));
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

bool WorldFlags::is_checkpoint() const {
  return !find_built_in(name) && (lower_case(name).ends_with(".loam") || checkpoint::has_signature(name));
}

bool WorldFlags::sets_ticks() const {
  return std::ranges::any_of(changes(),
                             [](const std::string& change) { return split(change, '=').front() == "ticks"; });
}

WrittenSettings WorldFlags::read(const std::vector<std::string>& more) const {
  WrittenSettings written = load_scenario(name, changes(more), *images);
  warnings->add(written);
  return written;
}

Settings WorldFlags::settings(const std::vector<std::string>& more) const {
  Settings today = checked(tiled(read(more).settings, size));
  return earlier_study ? earlier_study->settings_for(std::move(today)) : today;
}

void WorldFlags::belong_to_study(const std::filesystem::path& folder, const std::vector<std::string>& first) {
  images->study = folder;
  if (is_checkpoint() || forks || !exists(folder / "study.txt")) return;
  earlier_study = studies::EarlierStudy::in(folder, name, changes(first), settings(first));
}

void WorldFlags::tell_of_retuning() const {
  if (earlier_study && earlier_study->is_retuned())
    tell(fmt::format("{} has other values now; this study keeps those in its study.txt", name));
}

Settings WorldFlags::settings_of_fork(const Origin& parent, const std::vector<std::string>& more) const {
  if (size != 1) throw InputError("--size: a fork keeps the world's size");
  WrittenSettings written = loam::settings_of_fork(parent, changes(more));
  warnings->add(written);
  return std::move(written.settings);
}

Origin WorldFlags::checkpoint() const {
  if (is_checkpoint()) return checkpoint::read(name);
  settings();  // A name that is nothing at all gets the better message.
  throw InputError(fmt::format("--fork needs a checkpoint, and {} is a scenario", name));
}

void WorldFlags::check_outputs(std::span<const Destination> outputs,
                               const std::filesystem::path& input) const {
  std::vector<std::filesystem::path> inputs = images->files();
  inputs.insert(inputs.end(), {name, input});
  check_destinations(outputs, inputs, forks ? "" : name);
}

void WorldFlags::warn_of_overridden_keys(const std::vector<std::string>& more) const {
  std::map<std::string, std::string> last_of_key;
  for (const std::string& change : changes(more)) {
    const std::string key = split(change, '=').front();
    const std::string earlier = std::exchange(last_of_key[key], change);
    if (!earlier.empty() && earlier != change && !key.ends_with("[+]"))
      warn(fmt::format("{} has no effect, since {} overrides it", excerpt(earlier), excerpt(change)));
  }
}

void WorldFlags::refuse_idle_changes(const std::vector<std::string>& varied) const {
  // A study that an earlier release took on goes on by the same command.
  if (images->study.empty() || !studies::holds_early_study(images->study))
    warnings->refuse_idle(keys_in(changes(varied)), keys_in(varied));
}

void WorldFlags::review_scenario() const {
  refuse_idle_changes();
  std::ranges::for_each(images->warnings(), warn);
  std::ranges::for_each(warnings->lines(), warn);
}

std::string WorldFlags::text() const {
  if (is_checkpoint() || forks) {
    const Settings saved = origin().settings;
    return scenario_text(WrittenSettings{saved, inherited_by_value(saved)});
  }
  warn_of_overridden_keys();
  const WrittenSettings written = tiled(read(), size);
  fitting_in_memory(checked(written.settings));
  review_scenario();
  return scenario_text(written);
}

Origin WorldFlags::origin() const {
  warn_of_overridden_keys();
  if (!is_checkpoint() && !forks) {
    Origin origin{fitting_in_memory(settings())};
    review_scenario();
    return origin;
  }
  Origin origin = checkpoint();
  if (forks) {
    const Settings changed = settings_of_fork(origin);
    refuse_idle_changes();
    std::ranges::for_each(warnings_of_forks(origin, {&changed, 1}), warn);
    const std::string hash = hash_of(origin);
    origin = forked(std::move(origin), changed, hash);
  } else {
    const Settings changed = changes().empty()
                                 ? origin.settings
                                 : stored_settings(scenario_text(origin.settings), changes(), name);
    origin.settings.ticks = changed.ticks;
    if (changed != origin.settings || size != 1) {
      throw InputError(
          fmt::format("{}: a checkpoint keeps its seed, size and settings; only --ticks may change, unless "
                      "you --fork it into a new run with new outputs",
                      name));
    }
  }
  if (sets_ticks() && origin.settings.ticks < origin.tick()) {
    throw InputError(
        fmt::format("{}: its clock already reads {}, and --ticks {} is where a run ends, not how long it is",
                    name, origin.tick(), origin.settings.ticks));
  }
  return origin;
}

Origin WorldFlags::origin_to_run() const {
  Origin found = origin();
  if (found.has_earlier_rules()) tell_of_new_rules(name + " was saved", found.state->rules);
  return found;
}

void warn_of_edits_left(const Origin& origin) {
  if (!origin.state || !origin.state->edits || origin.state->edits->left == 0) return;
  warn(fmt::format(
      "this checkpoint is of a replay with {} left, which only loam run makes, given the same --edits",
      counted(origin.state->edits->left, "edit")));
}

void tell_of_new_rules(const std::string& what_happened, unsigned earlier_rules) {
  tell(what_happened + ' ' + checkpoint::notice_of_new_rules(earlier_rules));
}

std::string WorldFlags::words(const std::vector<std::string>& more) const {
  std::string text = shell_word(name) + (forks ? " --fork" : "");
  for (const std::string& change : changes(more)) text += " --set " + shell_word(change);
  return size == 1 ? text : fmt::format("{} --size {}", text, size);
}

Flag threads_flag(unsigned& threads) {
  return count_flag("--threads", threads, "Use N threads; the default, 0, is one for each usable core", 0,
                    limits::threads);
}

Flag thread_list_flag(std::vector<unsigned>& threads, std::string help) {
  return {"--threads", "LIST", std::move(help), [&threads](const std::string& text) {
            const auto counts = parse_count_list(text, 1, limits::threads, limits::threads);
            threads.assign(counts.begin(), counts.end());
          }};
}

Flag validate_flag(std::uint64_t& every) {
  return count_flag("--validate-every", every, "Check the invariants every N ticks");
}

Flag out_flag(std::filesystem::path& folder) {
  return required(path_flag("--out", "DIR", folder, "Keep the study and its report in this folder"));
}

Flag json_flag(bool& json) { return switch_flag("--json", json, "Print the result as JSON"); }

}  // namespace loam::cli
