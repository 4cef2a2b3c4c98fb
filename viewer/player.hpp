#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "jobs/cores.hpp"
#include "viewer/history.hpp"
#include "viewer/organism_tracker.hpp"

namespace loam::viewer {

// A world to start, and to start again.
struct Source {
  std::string name;   // As a page shows it.
  std::string words;  // What chooses it on a command line, but for its seed.
  Origin origin;
};

// One world from its start, with all that is kept about it.
struct Run {
  Run(const Source& source, std::uint32_t seed, unsigned threads);

  std::size_t unsaved_edits() const { return edits.size() - downloaded_edits; }
  // Throws InputError if it has failed.
  void require_whole() const;
  std::uint64_t last_whole_tick() const { return world.tick() - (failure ? 1 : 0); }

  std::string name;
  std::string words;
  World world;
  EditLog edits;
  std::size_t downloaded_edits = 0;  // How many of them a page has saved.
  bool has_given_out_edits = false;  // Whether or not they arrived.
  PopulationHistory populations;
  MeasureHistory measures;
  TickTimer timer;
  HashCache hash;
  OrganismTracker tracker;
  std::optional<std::string> failure;  // Of a rule. The tick is then half done, and has no hash.
};

// Plays one run at a time, at a pace. Only one thread uses it. All that is refused throws InputError, and
// leaves the run as it was. A rule that fails in a tick pauses the run for good, and throws nothing.
class Player {
 public:
  static constexpr double flat_out = 0;

  // It pauses once, when the clock of this first run reads `pause_at`.
  Player(Source own, unsigned threads, std::optional<std::uint64_t> pause_at = {});

  // A built-in by its name, or with none the player's own source. Without a seed, that has its own.
  void open(const std::string& built_in, std::optional<std::uint32_t> seed);
  void set_playing(bool is_playing);
  // In ticks a second.
  void set_pace(double pace);
  // The world goes on from a checkpoint of itself.
  void set_threads(unsigned threads);
  // As EditLog::add. If a newcomer's `start` fails, that is why nothing was dropped.
  std::string edit(const Edit& edit);
  // Pauses, and takes one tick.
  void step();
  // Takes the hash and the measures anew, if they are due.
  void refresh();
  // Empty if the run has failed.
  std::optional<Milestone> pause_with_hash();

  // Empty while it is paused.
  std::optional<Time> next_tick_at() const;
  // Takes the ticks that are due, for some milliseconds at most.
  void advance(FunctionRef<bool()> is_wanted_elsewhere);
  // Whether the world wants more time than it has.
  bool is_behind() const { return is_playing_ && (pace_ == flat_out || is_late_); }

  Run& run() { return *run_; }
  const Run& run() const { return *run_; }
  const Source& own() const { return own_; }
  // The built-in that was opened, if any.
  const std::string& built_in() const { return built_in_; }
  std::uint64_t run_number() const { return run_number_; }
  // Rises whenever a page would show something else.
  std::uint64_t revision() const { return revision_; }
  bool is_playing() const { return is_playing_; }
  double pace() const { return pace_; }
  unsigned threads() const { return threads_; }
  unsigned most_threads() const { return most_threads_; }

 private:
  // Takes at least one, and returns how many.
  std::uint64_t take_ticks(std::uint64_t most, FunctionRef<bool()> is_wanted_elsewhere);
  void sample();
  void restart_the_clock();

  Source own_;
  unsigned threads_;
  unsigned most_threads_;
  jobs::ThreadAllowance allowance_{most_threads_};
  std::optional<std::uint64_t> pause_at_;
  std::unique_ptr<Run> run_;
  std::string built_in_;
  std::uint64_t run_number_ = 1;
  std::uint64_t revision_ = 1;
  bool is_playing_ = false;
  bool is_late_ = false;
  double pace_ = 60;
  Time next_tick_at_;
  std::uint64_t batch_ = 1;  // Ticks between two looks at the clock, which costs as much as a tiny one.
};

}  // namespace loam::viewer
