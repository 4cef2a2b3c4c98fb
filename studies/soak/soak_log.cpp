#include "studies/soak/soak_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/atomic_file.hpp"
#include "loam/error.hpp"
#include "sim/settings/input_file.hpp"

namespace loam::studies {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Band, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bands, population, awake_chunks, species, awake_field_chunks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, tick, stretch, seconds, p50, p99, unit_cost, resident_bytes,
                                   held_bytes, population, awake_chunks, hash, rules, populations, bands,
                                   measures, awake_field_chunks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DurationHistogram, counts, worst)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Interval, last_tick, ticks, seconds, units, times, bands)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trend, parts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Process, machine, ticks, readings, memory)
// All but its samples.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SoakLog, processes, checkpoints, checkpoint_files, spare_files, interval,
                                   tick_times, breakage, broken_tick, broken_file)

namespace {

// 0.1.0 gave its files fixed names, had no species, and took the world to hold twice an estimate.
nlohmann::json from_first_release(nlohmann::json log) {
  for (auto& sample : log.at("samples")) sample.emplace("populations", nlohmann::json::array());
  if (log.contains("checkpoint_files")) return log;
  log["checkpoint_files"] = log["spare_files"] = nlohmann::json::array();
  log["broken_file"] = "failed.loam";
  for (const auto& tick : log.at("checkpoints"))
    log["checkpoint_files"].push_back(fmt::format("checkpoint-{}.loam", tick.get<std::uint64_t>()));
  for (auto& sample : log.at("samples")) {
    sample["held_bytes"] = 2 * sample.at("content_bytes").get<std::uint64_t>();
    sample["rules"] = 1;
  }
  return log;
}

// Until 0.3.0 it had only its samples, and did not say on which machines they were taken.
nlohmann::json from_second_release(nlohmann::json log) {
  if (log.contains("processes")) return log;
  const auto band_of = [](std::uint64_t count) { return Band{count, count}; };
  std::vector<Process> processes;
  std::vector<double> memory;
  Sample first;  // Of the process.
  for (auto& stored : log.at("samples")) {
    Bands bands{band_of(stored.at("population")), band_of(stored.at("awake_chunks"))};
    for (const auto& count : stored.at("populations")) bands.species.push_back(band_of(count));
    stored["bands"] = bands;
    const Sample sample = stored;
    if (processes.empty() || sample.stretch != first.stretch) {
      first = sample;
      processes.emplace_back();
      memory.clear();
    }
    stored["stretch"] = processes.size();
    memory.push_back(megabytes_beyond(sample.resident_bytes, sample.held_bytes));
    const std::uint64_t ticks =
        (sample.tick - first.tick) * memory.size() / std::max<std::size_t>(memory.size() - 1, 1);
    processes.back() = {fmt::format("unknown {}", processes.size()), ticks, memory.size(), Trend::of(memory)};
  }
  log["processes"] = processes;
  log["interval"] = Interval{};
  return log;
}

// Earlier releases had no measures, and JSON has no NaN.
nlohmann::json with_measures(nlohmann::json log) {
  for (auto& sample : log.at("samples")) {
    for (auto& value : *sample.emplace("measures", nlohmann::json::array()).first) {
      if (value.is_null()) value = std::numeric_limits<double>::quiet_NaN();
    }
  }
  return log;
}

// Nor had they fields.
nlohmann::json with_fields(nlohmann::json log) {
  const auto complete_bands = [](nlohmann::json& it) {
    if (it.contains("bands")) it["bands"].emplace("awake_field_chunks", Band{0, 0});
  };
  for (auto& sample : log.at("samples")) {
    sample.emplace("awake_field_chunks", 0);
    complete_bands(sample);
  }
  if (log.contains("interval")) complete_bands(log["interval"]);
  return log;
}

bool names_only_checkpoints(const SoakLog& log) {
  const auto is_checkpoint = [](const std::string& name) {
    return name.starts_with("checkpoint-") && name.find('/') == std::string::npos;
  };
  return log.checkpoints.size() == log.checkpoint_files.size() &&
         std::ranges::all_of(log.checkpoint_files, is_checkpoint) &&
         std::ranges::all_of(log.spare_files, is_checkpoint);
}

}  // namespace

SoakLog SoakLog::read(const std::filesystem::path& path) {
  if (!exists(path)) return {};
  try {
    const nlohmann::json stored = from_second_release(
        from_first_release(with_fields(with_measures(nlohmann::json::parse(read_file(path, 1 << 28))))));
    SoakLog log = stored;
    stored.at("samples").get_to(log.samples);
    const auto has_no_process = [&](const Sample& it) { return it.stretch - 1 >= log.processes.size(); };
    if (std::ranges::any_of(log.samples, has_no_process))
      throw InputError(fmt::format("{} is damaged: it does not list its processes", path.string()));
    if (names_only_checkpoints(log)) return log;
    throw InputError(fmt::format("{} is damaged: it does not list its checkpoints", path.string()));
  } catch (const nlohmann::json::exception& fault) {
    throw InputError(fmt::format("{} is damaged: {}", path.string(), fault.what()));
  }
}

// Sample by sample. As one tree they would take over a kilobyte each, and the soak would see its own log
// grow.
void SoakLog::write(const std::filesystem::path& path) const {
  AtomicFile file(path);
  std::string rest = nlohmann::json(*this).dump();
  rest.back() = ',';
  file.append(rest + R"("samples":[)");
  for (const Sample& sample : samples)
    file.append((&sample == samples.data() ? "" : ",") + nlohmann::json(sample).dump());
  file.append("]}");
  file.commit();
}

}  // namespace loam::studies
