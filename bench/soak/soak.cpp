#include "bench/soak/soak.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/machine.hpp"
#include "bench/study_folder.hpp"
#include "core/hash.hpp"
#include "jobs/stopwatch.hpp"
#include "loam/scenario.hpp"
#include "sim/checkpoint/checkpoint.hpp"
#include "sim/io/settings/memory.hpp"
#include "sim/io/text.hpp"
#include "sim/simulation.hpp"

namespace loam::bench {
namespace {

// However long the soak is.
constexpr std::uint64_t sample_count = 500;
constexpr std::uint64_t usual_checkpoints = 20;
constexpr std::size_t kept_checkpoints = 2;

std::string identity_of(const Origin& origin) {
  std::string text = scenario_text(origin.settings);
  if (!origin.state) return text;
  return fmt::format("from tick {}, state {}\n{}", origin.tick(),
                     hash_fields([&](FieldWriter& out) { checkpoint::write_body(origin, out); }), text);
}

// In steps of one organism. A visit to a chunk and a move cost about this much beside it.
double units_of(const Work& work) {
  return static_cast<double>(work.organism_ticks) + 20 * static_cast<double>(work.awake_chunk_ticks) +
         static_cast<double>(work.cell_moves) / 4;
}

class Soak {
 public:
  explicit Soak(const SoakPlan& plan)
      : plan_(plan),
        end_(plan.origin.settings.ticks),
        sample_every_((end_ - plan.origin.tick() + sample_count - 1) / sample_count),
        checkpoint_every_(plan.checkpoint_every > 0 ? plan.checkpoint_every
                                                    : sample_every_ * (sample_count / usual_checkpoints)),
        fresh_(Simulation::start(plan.origin, {plan.options})),
        folder_(plan.folder, "soak", identity_of(plan.origin)),
        log_(SoakLog::read(folder_ / "log.json")),
        world_(resumed()) {}

  SoakResult run(FunctionRef<bool(World&)> after_tick) {
    if (log_.checkpoints.empty()) save();
    ++log_.stretches;
    log_.samples.reserve(2 * sample_count);
    // A kill must not leave an older verdict standing.
    if (is_unfinished()) write_report(soak_report(plan_, result()), folder_.path());
    for (bool wanted = true; wanted && is_unfinished();) {
      const jobs::Stopwatch watch;
      world_.step();
      wanted = after_tick(world_);
      note_tick(watch.seconds());
      const bool samples = world_.tick() % sample_every_ == 0 || world_.tick() == end_;
      const bool saves = world_.tick() % checkpoint_every_ == 0 || !wanted;
      if ((!samples && !saves) || !is_valid()) continue;
      if (samples) take_sample();
      if (saves || !is_unfinished()) save();
    }
    SoakResult last = result();
    write_report(soak_report(plan_, last), folder_.path());
    return last;
  }

 private:
  std::filesystem::path checkpoint_at(std::uint64_t tick) const {
    return folder_ / fmt::format("checkpoint-{}.loam", tick);
  }
  bool is_unfinished() const { return log_.breakage.empty() && !is_idle_ && world_.tick() < end_; }

  // If the newer checkpoint is damaged, the older one will do.
  World resumed() {
    if (log_.checkpoints.empty()) return *std::exchange(fresh_, std::nullopt);
    fresh_.reset();
    try {
      World world = World::load(checkpoint_at(log_.checkpoints.back()), plan_.options);
      std::erase_if(log_.samples, [&](const Sample& sample) { return sample.tick > world.tick(); });
      return world;
    } catch (const InputError&) {
      if (log_.checkpoints.size() == 1) throw;
      log_.checkpoints.pop_back();
      return resumed();
    }
  }

  void note_tick(double seconds) {
    log_.tick_times.add(seconds);
    recent_times_.add(seconds);
    recent_seconds_ += seconds;
    ++recent_ticks_;
  }

  bool is_valid() {
    const std::vector<Violation> broken = world_.validate();
    if (broken.empty()) return true;
    log_.breakage = describe(broken);
    log_.broken_tick = world_.tick();
    log_.write(folder_ / "log.json");
    world_.save(folder_ / "failed.loam");
    return false;
  }

  void take_sample() {
    constexpr double units_of_an_empty_tick = 10;
    const double units = units_of(world_.work());
    const double units_per_tick =
        (units - std::exchange(units_, units)) / static_cast<double>(recent_ticks_) + units_of_an_empty_tick;
    const LifeSummary life = world_.life().value_or(LifeSummary{});
    const auto [older, newer] = world_.events();
    log_.samples.push_back(
        {world_.tick(), log_.stretches, recent_seconds_, recent_times_.quantile(0.5),
         recent_times_.quantile(0.99), recent_times_.quantile(0.25) / units_per_tick, resident_bytes(),
         most_content_ = std::max(
             most_content_, content_bytes(life.population, life.resources, older.size() + newer.size())),
         life.population, world_.terrain().value_or(TerrainSummary{}).awake_chunks, world_.state_hash()});
    recent_times_ = {};
    recent_seconds_ = 0;
    recent_ticks_ = 0;
    is_idle_ = check_activity(world_, log_.samples, plan_.thresholds).finding == Finding::failed;
  }

  // The log names a checkpoint only once it is whole, and an old one goes only once it is not named.
  void save() {
    world_.save(checkpoint_at(world_.tick()));
    std::vector<std::uint64_t>& kept = log_.checkpoints;
    kept.push_back(world_.tick());
    if (kept.size() > kept_checkpoints) kept.erase(kept.begin());
    log_.write(folder_ / "log.json");
    for (const auto& file : std::filesystem::directory_iterator(folder_.path())) {
      const std::string name = file.path().filename();
      const bool is_ours =
          name.starts_with("checkpoint-") && (name.ends_with(".loam") || name.ends_with(".loam.partial"));
      if (is_ours && file != checkpoint_at(kept.front()) && file != checkpoint_at(kept.back())) remove(file);
    }
  }

  SoakResult result() const {
    SoakResult result{
        .tick = world_.tick(), .threads = Simulation::of(world_).executor.threads(), .log = log_};
    Check invariants{"invariants", Finding::passed,
                     fmt::format("they held at each of {}", counted(log_.samples.size(), "sample"))};
    if (log_.breakage.empty()) {
      result.hash = world_.state_hash();
    } else {
      invariants = {
          "invariants", Finding::failed,
          fmt::format("broken at tick {}: {}", with_commas(log_.broken_tick), in_one_line(log_.breakage))};
      result.tick = log_.broken_tick;
      result.bad_state = folder_ / "failed.loam";
      result.replay = fmt::format("loam run {} --ticks {} --validate-every 1",
                                  shell_word(checkpoint_at(log_.checkpoints.back())), log_.broken_tick);
    }
    result.checks = {invariants, check_activity(world_, log_.samples, plan_.thresholds),
                     check_memory(log_.samples, plan_.thresholds),
                     check_speed(log_.samples, plan_.thresholds)};
    const bool failed = std::ranges::any_of(
        result.checks, [](const Check& check) { return check.finding == Finding::failed; });
    if (!is_unfinished()) result.verdict = failed ? Verdict::fail : Verdict::pass;
    return result;
  }

  static std::string in_one_line(const std::string& lines) {
    std::string text;
    for (const std::string& line : split(trimmed(lines), '\n')) text += (text.empty() ? "" : "; ") + line;
    return text;
  }

  const SoakPlan& plan_;
  const std::uint64_t end_;
  const std::uint64_t sample_every_;
  const std::uint64_t checkpoint_every_;
  std::optional<World> fresh_;  // Made first, so that a world that cannot start claims no folder.
  StudyFolder folder_;
  SoakLog log_;
  World world_;
  bool is_idle_ = false;

  DurationHistogram recent_times_;
  double recent_seconds_ = 0;
  std::uint64_t recent_ticks_ = 0;
  double units_ = 0;
  std::uint64_t most_content_ = 0;  // A store that shrinks keeps its memory.
};

}  // namespace

SoakResult soak(const SoakPlan& plan, FunctionRef<bool(World&)> after_tick) {
  if (plan.origin.settings.ticks <= plan.origin.tick()) {
    throw InputError(fmt::format("there is nothing to soak: the clock reads {}, so --ticks must be more",
                                 with_commas(plan.origin.tick())));
  }
  return Soak(plan).run(after_tick);
}

}  // namespace loam::bench
