#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <utility>

#include "outputs/output_file.hpp"
#include "outputs/recorder.hpp"
#include "sim/simulation.hpp"

namespace loam {
namespace {

class TraceRecorder : public Recorder {
 public:
  explicit TraceRecorder(std::filesystem::path path) : Recorder(1), path_(std::move(path)) {}

  void start(const World& world) override {
    file_.emplace(path_).write(R"({"traceEvents":[)"
                               "\n"
                               R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"loam"}})");
    name_track(tick_track, "ticks");
    for (unsigned thread = 0; thread < Simulation::of(world).executor.threads(); ++thread) {
      name_track(track_of(thread), fmt::format("thread {}", thread));
    }
  }

  void record(const World& world) override {
    const auto phases = Simulation::of(world).graph.times();
    if (phases.empty()) return;  // Fields alone may have nothing to do.
    const std::string tick = fmt::format(R"("tick":{})", world.tick());
    write_slice(tick_track, "tick", "tick", {0, phases.front().whole.start, phases.back().whole.end}, tick);
    for (const jobs::PhaseTime& phase : phases) {
      if (phase.parallel && phase.job_count == 0) continue;
      write_slice(track_of(phase.whole.thread), "phase", phase.name, phase.whole, tick);
      for (std::size_t job = 0; job < phase.jobs.size(); ++job) {
        write_slice(track_of(phase.jobs[job].thread), "job", phase.name + " job", phase.jobs[job],
                    fmt::format(R"("job":{})", job));
      }
      for (const auto& [stage, chunk, time] : phase.chunks)
        write_slice(track_of(time.thread), "chunk", stage, time,
                    fmt::format(R"("x":{},"y":{})", chunk.x, chunk.y));
    }
  }

  void finish(const World& /*world*/, const Stretch& /*stretch*/) override {
    file_->write("\n]}\n");
    file_->close();
  }

 private:
  static constexpr unsigned tick_track = 1;
  static unsigned track_of(unsigned thread) { return thread + 2; }

  void name_track(unsigned track, std::string_view name) {
    file_->write(
        fmt::format(",\n"
                    R"({{"ph":"M","pid":1,"tid":{},"name":"thread_name","args":{{"name":"{}"}}}})",
                    track, name));
  }

  // Both ends are rounded to nanoseconds first, so that slices still nest.
  void write_slice(unsigned track, std::string_view kind, std::string_view name, const jobs::Interval& time,
                   std::string_view args) {
    const auto start = static_cast<double>(std::llround(time.start * 1e9));
    const auto end = static_cast<double>(std::llround(time.end * 1e9));
    file_->write(fmt::format(
        ",\n"
        R"({{"ph":"X","pid":1,"tid":{},"cat":"{}","name":"{}","ts":{:.3f},"dur":{:.3f},"args":{{{}}}}})",
        track, kind, name, start / 1e3, (end - start) / 1e3, args));
  }

  std::filesystem::path path_;
  std::optional<OutputFile> file_;
};

}  // namespace

std::unique_ptr<Recorder> trace_recorder(std::filesystem::path path) {
  return std::make_unique<TraceRecorder>(std::move(path));
}

}  // namespace loam
