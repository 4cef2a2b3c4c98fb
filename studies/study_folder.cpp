#include "studies/study_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <map>
#include <system_error>

#include "core/files.hpp"
#include "core/text.hpp"
#include "loam/error.hpp"
#include "loam/scenario.hpp"
#include "sim/settings/input_file.hpp"
#include "sim/settings/key_table.hpp"
#include "sim/settings/reader.hpp"
#include "sim/state/upgrade.hpp"

namespace loam::studies {
namespace {

// The built-ins whose values have changed since a release had them.
constexpr std::array retuned_built_ins{"wolf-sheep"};

// What a study.txt says in terms that hold in every release: without its digests, and with parsed settings.
struct Label {
  explicit Label(std::string_view text) {
    const std::size_t start = std::min(text.find("\nseed = "), text.size());
    for (const std::string& line : split(trimmed(text.substr(0, start)), '\n')) {
      const bool has_digest = line.starts_with("from tick ") || line.starts_with("forks at tick ");
      if (line.starts_with(release_key)) {
        release = line.substr(release_key.size());
      } else {
        plan += line.substr(0, has_digest ? line.rfind(' ') : line.size()) + '\n';
      }
    }
    if (start == text.size()) return;
    try {
      settings = stored_settings(text.substr(start, text.rfind("\nall variants ") - start));
    } catch (const InputError&) {
      plan += text.substr(start);  // Which no study of this release equals.
    }
  }

  bool is_early() const { return settings && release.empty(); }

  std::string text() const {
    if (!settings) return plan;
    return plan + scenario_text(is_early() ? checkpoint::with_model_of_early_releases(*settings) : *settings);
  }

  static constexpr std::string_view release_key = "release ";
  std::string release;  // Empty before 0.3.0.
  std::string plan;
  std::optional<Settings> settings;
};

// As TOML, by full name.
std::map<std::string, std::string> values_of(Settings settings) {
  std::map<std::string, std::string> values;
  for_each_table(settings, [&](const std::string& table, const Keys& keys) {
    for (const Key& key : keys) {
      if (const auto value = key.get()) values[full_name(table, key.name)] = to_text(*value);
    }
  });
  return values;
}

// Whether other values in a built-in could be all that parts the two, given the keys that the command sets.
bool could_be_retuned(const Settings& stored, const Settings& first, std::set<std::string> fixed_keys) {
  const auto cast_of = [](const Settings& it) {
    std::vector<std::string> names{it.terrain ? "terrain" : "", it.life ? "life" : ""};
    for (const Species& species : it.life ? it.life->species : std::vector<Species>{})
      names.push_back(species.name);
    for (const Field& field : it.fields) names.push_back(field_table(field.name));
    return names;
  };
  fixed_keys.insert({"world.width", "world.height"});
  auto then = values_of(stored);
  auto now = values_of(first);
  return cast_of(stored) == cast_of(first) &&
         std::ranges::all_of(fixed_keys, [&](const std::string& key) { return then[key] == now[key]; });
}

}  // namespace

std::string label_of(const std::filesystem::path& folder) {
  std::error_code unreadable;
  const std::filesystem::path file = folder / "study.txt";
  return is_regular_file(file, unreadable) ? read_file(file, std::numeric_limits<std::int32_t>::max()) : "";
}

bool holds_early_study(const std::filesystem::path& folder) { return Label(label_of(folder)).is_early(); }

std::optional<EarlierStudy> EarlierStudy::in(const std::filesystem::path& folder, const std::string& world,
                                             const std::vector<std::string>& changes, const Settings& first) {
  const Label label(label_of(folder));
  if (!label.settings || label.release == version) return std::nullopt;
  const std::set<std::string> keys = keys_in(changes);
  EarlierStudy study;
  study.stored_ = *label.settings;
  study.takes_early_model_ = label.is_early() && !keys.contains("model");
  study.stored_.seed = first.seed;  // A sweep's is the first of its list. Claiming the folder compares it.
  if (std::ranges::count(retuned_built_ins, lower_case(world)) > 0 && study.stored_ != first &&
      could_be_retuned(study.stored_, first, keys))
    study.first_ = first;
  return study;
}

// A three-way merge: a run differs from the stored first run as it differs from today's.
Settings EarlierStudy::settings_for(Settings today) const {
  if (first_) {
    auto first = values_of(*first_);
    std::vector<std::string> changes;
    for (const auto& [key, value] : values_of(today)) {
      if (value != first[key]) changes.push_back(fmt::format("{}={}", key, value));
    }
    today = stored_settings(scenario_text(stored_), changes, "study.txt");
  }
  return takes_early_model_ ? checkpoint::with_model_of_early_releases(std::move(today)) : today;
}

StudyFolder::StudyFolder(std::filesystem::path path, const std::string& kind, const std::string& identity,
                         std::vector<std::string> files, bool is_shard)
    : path_(std::move(path)) {
  std::error_code error;
  create_directories(path_, error);
  if (!error && access(path_.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error)
    throw InputError(fmt::format("--out {}: cannot be written: {}", path_.string(), error.message()));

  const std::filesystem::path label = path_ / "study.txt";
  if (has("study.txt") && !is_regular_file(label)) refuse("its study.txt is no plain file");
  files.insert(files.end(), {"report.html", "report.json"});
  for (const std::string& name : files) {
    // In this order, since another shard may be claiming the folder and then writing just now.
    if (has(name) && (!has("study.txt") || is_empty(label)))
      refuse(fmt::format("it has a file {}, which this {} did not write and would replace", name, kind));
  }
  // NFS locks only a file that is open for writing, which that of another user may not allow.
  const bool is_read_only = has("study.txt") && access(label.c_str(), W_OK) != 0;
  label_ = open(label.c_str(), (is_read_only ? O_RDONLY : O_RDWR | O_CREAT) | O_CLOEXEC, 0666);
  if (label_ < 0) refuse("its study.txt cannot be opened: " + std::generic_category().message(errno));
  try {
    claim(kind, identity, is_shard);
  } catch (...) {
    close(label_);
    throw;
  }
}

StudyFolder::~StudyFolder() { close(label_); }

// The label is written in place, since replacing it would leave the lock on a file without a name.
void StudyFolder::claim(const std::string& kind, const std::string& identity, bool is_shard) const {
  if (!try_lock(label_, is_shard)) refuse("another process is using it");
  const std::filesystem::path label = path_ / "study.txt";
  const std::string wanted = fmt::format("loam {}\n{}{}\n{}", kind, Label::release_key, version, identity);
  const std::string found = label_of(path_);
  if (found == wanted) return;
  // Shards that start together all write the same bytes.
  if (!found.empty() && !(is_shard && wanted.starts_with(found))) {
    const Label stored(found);
    const bool is_of_this_release = stored.release == version;
    const auto [theirs, ours] = is_of_this_release ? first_unequal_lines(found, wanted)
                                                   : first_unequal_lines(stored.text(), Label(wanted).text());
    if (!is_of_this_release && stored.text() == Label(wanted).text()) return;
    refuse(fmt::format("it holds a different study, with {} where this {} has {}", in_quotes(excerpt(theirs)),
                       kind, in_quotes(excerpt(ours))));
  }
  // Closing a twin hears of a late failure, and keeps the lock.
  if (write_all_at(label_, 0, wanted) && fsync(label_) == 0 && close(dup(label_)) == 0) return;
  const int error = errno;
  resize_file(label, 0);
  throw std::system_error(error, std::generic_category(), "cannot write " + label.string());
}

void StudyFolder::refuse(const std::string& why) const {
  throw InputError(fmt::format("--out {}: {}; choose another folder", path_.string(), why));
}

}  // namespace loam::studies
