#include "studies/bench/saved_bench.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "loam/error.hpp"
#include "sim/settings/input_file.hpp"
#include "studies/machine.hpp"

namespace loam::studies {
namespace {

using Json = nlohmann::ordered_json;

// Each of these throws InputError with the fault alone.
const Json& member_of(const Json& object, const char* key, bool (Json::*has_its_type)() const noexcept) {
  if (!object.contains(key) || !(object[key].*has_its_type)())
    throw InputError(fmt::format("it is damaged: {} is missing, or of the wrong type", in_quotes(key)));
  return object[key];
}

std::uint64_t count_of(const Json& object, const char* key) {
  return member_of(object, key, &Json::is_number_unsigned);
}

// It is safe to print.
std::string text_in(const Json& object, const char* key) {
  return excerpt(member_of(object, key, &Json::is_string).get<std::string>());
}

void add_saved_row(SavedBench& saved, const Json& row) {
  const std::string world = text_in(row, "world");
  const std::string hash = text_in(row, "hash");
  const double value = member_of(row, "throughput", &Json::is_number);
  const double low = member_of(row, "throughput_low", &Json::is_number);
  if (low < 1e-30 || value < low || value > 1e30)
    throw InputError(fmt::format("it is damaged: {} has an impossible throughput", world));
  const auto [known, is_new] = saved.hashes.emplace(world, hash);
  if (is_new) saved.worlds.push_back(world);
  if (known->second != hash) throw InputError(fmt::format("it is damaged: {} has two hashes", world));
  if (!saved.throughputs[count_of(row, "threads")].emplace(world, Noisy{value, value / low}).second)
    throw InputError(fmt::format("it is damaged: a row of {} is there twice", world));
}

// Whatever facts it has, since another release may know more. Today's give the labels.
void add_saved_facts(SavedBench& saved, const Json& root, const Facts& today) {
  for (const auto& [key, value] : member_of(root, today.key.c_str(), &Json::is_object).items()) {
    if (value.is_null() || value.is_structured()) continue;
    const auto known = std::ranges::find(today.facts, key, &Fact::key);
    std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    if (value.is_number_float()) text = readable(value.get<double>());
    if (value.is_boolean()) text = readable(value.get<bool>());
    saved.facts.push_back({today.key + '.' + key, known == today.facts.end() ? excerpt(key) : known->label,
                           excerpt(text, 1000)});
  }
}

SavedBench parse_bench(const std::string& text) {
  // Copying a value recurses, so a deep one could overflow the stack.
  const auto is_shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) { return depth < 8; };
  const Json root = Json::parse(text, is_shallow, false);
  if (root.is_discarded()) throw InputError("it is cut short, or is not JSON");
  if (!root.contains("study") || root["study"] != "bench")
    throw InputError("it is not the report.json of a run of loam bench");
  if (!member_of(root, "hashes_are_right", &Json::is_boolean).get<bool>())
    throw InputError("it has no score, since a hash was wrong");
  SavedBench saved{.suite = count_of(root, "suite"),
                   .usable_cores = count_of(member_of(root, "options", &Json::is_object), "usable_cores")};
  for (const Json& row : member_of(root, "rows", &Json::is_array)) add_saved_row(saved, row);
  const auto lacks_a_world = [&](const auto& it) { return it.second.size() < saved.worlds.size(); };
  if (saved.worlds.empty() || std::ranges::any_of(saved.throughputs, lacks_a_world))
    throw InputError("it is damaged: rows are missing");
  add_saved_facts(saved, root, bench_options({}));
  add_saved_facts(saved, root, machine_facts());
  return saved;
}

}  // namespace

SavedBench read_bench(const std::filesystem::path& path) {
  std::error_code unreadable;
  const std::filesystem::path file = is_directory(path, unreadable) ? path / "report.json" : path;
  const std::string text = read_file(file, 64'000'000);
  try {
    SavedBench saved = parse_bench(text);
    saved.name = path.string();
    return saved;
  } catch (const InputError& fault) {
    throw InputError(fmt::format("{}: {}", file.string(), fault.what()));
  }
}

}  // namespace loam::studies
