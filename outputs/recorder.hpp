#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/function_ref.hpp"
#include "loam/result.hpp"
#include "outputs/earlier_lines.hpp"
#include "sim/state/world_state.hpp"

namespace loam {

// Makes the edits that are due in a world that has just stepped, or else just started.
using Editor = std::function<void(World& world, bool has_stepped)>;
inline void no_edits(World& /*world*/, bool /*has_stepped*/) {}

// A run that is about to go on from a checkpoint.
struct Resumption {
  const Origin& origin;
  Options options;  // Without a listener.
  Tell tell;
  Editor edit = no_edits;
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
  // Comes before start() in a resumed run. Throws InputError for a file that it would continue and that is
  // not the run's own. Returns what it found in one that is.
  virtual std::optional<EarlierLines> take_over(const Resumption& /*run*/) { return std::nullopt; }
  virtual void start(const World& /*world*/) {}
  virtual void record(const World& /*world*/) {}
  // Puts on disk whatever a later run would go on from. Call it before saving a checkpoint.
  virtual void sync(const World& /*world*/) {}
  virtual void finish(const World& /*world*/, const Stretch& /*stretch*/) {}

 private:
  std::uint64_t every_;
};

using Recorders = std::vector<std::unique_ptr<Recorder>>;

// Tells each that needs events. Empty if none does.
EventListener listener_of(const Recorders& recorders);

// Steps until the clock reads `until` or `keep_going` says no, which it is asked before each tick.
// Recorders are called in order, after a tick's edits.
Stretch run_recorded(World& world, std::uint64_t until, const Recorders& recorders,
                     FunctionRef<bool()> keep_going, const Editor& edit = no_edits);

}  // namespace loam
