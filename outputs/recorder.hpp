#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/function_ref.hpp"
#include "loam/result.hpp"
#include "outputs/tables.hpp"
#include "sim/state/world_state.hpp"

namespace loam {

// Makes the edits that are due in a world that has just started or stepped.
using Editor = std::function<void(World& world)>;
inline void no_edits(World& /*world*/) {}

// What a run that goes on from a checkpoint knows of its files.
struct Resumption {
  std::vector<FilePrefix> files;
  bool is_fork = false;                          // Then those are its parent's, and its own start anew.
  bool has_earlier_hashes = false;               // An earlier release saved it.
  std::function<void(const std::string&)> tell;  // Says something to the user at once.
};

// Watches a run and writes about it. It changes no file before start().
class Recorder {
 public:
  // It records whenever the clock is a multiple of `every`, or never if that is 0.
  explicit Recorder(std::uint64_t every = 0) : every_(every) {}
  virtual ~Recorder() = default;

  std::uint64_t every() const { return every_; }
  bool is_due(std::uint64_t tick) const { return every_ != 0 && tick % every_ == 0; }

  // For Options::on_event, if it needs events. The recorder must outlive the world's last tick.
  virtual EventListener listener() { return nullptr; }
  // Comes before any edit or tick, and so before start().
  virtual void watch(const World& /*world*/) {}
  // Comes just before start() in a run from a checkpoint. Throws InputError for a file that it would continue
  // and that is not the run's own, or that a fork would replace and that holds its past.
  virtual void take_over(const World& /*world*/, const Resumption& /*run*/) {}
  virtual void start(const World& /*world*/) {}
  virtual void record(const World& /*world*/) {}
  // Puts on disk whatever a later run would go on from, and says what the checkpoint is to remember of it.
  virtual std::optional<FilePrefix> sync() { return std::nullopt; }
  virtual void finish(const World& /*world*/, const Stretch& /*stretch*/) {}

 private:
  std::uint64_t every_;
};

using Recorders = std::vector<std::unique_ptr<Recorder>>;

// A resumed run continues the files of these four. A table has the rows of each sampled tick, and of the
// last.
std::unique_ptr<Recorder> table_recorder(const SampledTable& table, std::filesystem::path path,
                                         std::uint64_t every);
std::unique_ptr<Recorder> event_recorder(std::filesystem::path path);
std::unique_ptr<Recorder> lineage_recorder(std::filesystem::path path);
std::unique_ptr<Recorder> phylogeny_recorder(std::filesystem::path path);

// Saves the world every so many ticks, unless that is 0, and at the end. It first syncs the others, so that
// no checkpoint is ever ahead of a file that a resumed run continues. Add it after those.
std::unique_ptr<Recorder> checkpoint_recorder(std::filesystem::path path, std::uint64_t every,
                                              const Recorders& others);
// At the end of a run, writes its result as JSON, with every organism, resource, cell and field added. Its
// watch() throws InputError if the disk has no room for the fields.
std::unique_ptr<Recorder> snapshot_recorder(std::filesystem::path path);
// Writes Chrome trace events: a track of ticks, and one of phases and jobs for each thread. The world's
// graph must be timing its jobs.
std::unique_ptr<Recorder> trace_recorder(std::filesystem::path path);

// Tells each that needs events. Empty if none does.
EventListener listener_of(const Recorders& recorders);

// Steps until the clock reads `until` or `keep_going` says no, which it is asked before each tick.
// Recorders are called in order, after a tick's edits.
Stretch run_recorded(World& world, std::uint64_t until, const Recorders& recorders,
                     FunctionRef<bool()> keep_going, const Editor& edit = no_edits,
                     const std::optional<Resumption>& resumption = {});

}  // namespace loam
