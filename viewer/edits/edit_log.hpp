#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/state/world_state.hpp"
#include "viewer/edits/edit.hpp"

namespace loam::viewer {

// The same start with another seed. A checkpoint forks, unless that is its own.
Origin with_seed(Origin origin, std::uint32_t seed);

struct Milestone {
  std::uint64_t tick = 0;
  std::string hash;

  static Milestone of(const World& world) { return {world.tick(), world.state_hash()}; }
};

// The edits of one run, in order. docs/viewer.md describes their file.
class EditLog {
 public:
  static constexpr std::size_t most_edits = 250'000;

  // An empty one, for a world that has just started. The words choose it on a command line.
  EditLog(const World& world, std::string words);
  // Throws InputError for a file that is faulty, or was made in another world.
  EditLog(const std::filesystem::path& path, const Origin& origin);

  // Makes the edit and notes it, unless it misses the world. If it has no room, it does neither, and returns
  // why. No tick sees a parameter's value that the next edit replaces, so the log drops it.
  std::string add(const Edit& edit, World& world);
  // A file is about to hold the edits so far, so none of them may be dropped.
  void seal() { digest_before_unsealed_.reset(); }
  std::size_t size() const { return entries_.size(); }
  // A world that has failed has no end to name.
  std::string file_text(const std::optional<Milestone>& end) const;
  // As they were before the edits.
  const std::vector<Parameter>& first_params() const { return beginning_->params; }

  // Passes over those that the world holds or has left behind. Returns what to warn of in a run up to that
  // tick.
  std::vector<std::string> prepare_replay(const Origin& origin, bool is_fork, std::uint64_t last_tick);
  // As an Editor.
  void replay(World& world);
  // What to warn of after the replay, or nothing.
  std::string fruitless_edits() const;
  // Whether a checkpoint was saved in the course of these edits.
  bool has_led_to(const Origin& origin) const;
  // Whether they replay from no other file than this checkpoint.
  bool begins_with(const Origin& origin) const;
  // A file that a person wrote may lack these.
  std::optional<std::uint32_t> seed() const {
    return beginning_ ? std::optional(beginning_->seed) : std::nullopt;
  }
  const std::optional<Milestone>& end() const { return end_; }
  // Then their digest of the settings and their hashes prove nothing.
  bool is_of_another_release() const { return release_ != version; }
  bool predates_models() const { return release_ == first_release; }

 private:
  static constexpr const char* first_release = "0.2.0";  // Its files do not name it.

  struct Beginning {
    std::string words;
    std::string settings;  // A digest of all but the seed, the ticks and the parameters' values.
    std::uint32_t seed;
    std::vector<Parameter> params;
    Milestone start;
  };
  struct Entry {
    std::uint64_t tick;
    Edit edit;
  };

  void read(const JsonFields& file, const Origin& origin);
  bool leads_through(const Origin& origin) const;
  bool explains_params_of(const Origin& origin) const;
  [[noreturn]] void refuse_the_world() const;
  bool replaces_the_last(const Edit& edit, std::uint64_t tick) const;
  std::uint64_t digest_of_first(std::size_t count) const;
  void pass(std::size_t count);
  void note_progress(World& world) const;

  std::string release_{version};
  std::optional<Beginning> beginning_;
  std::optional<Milestone> end_;
  std::vector<Entry> entries_;

  std::size_t next_ = 0;
  std::uint64_t digest_ = 0;                             // Of those before it.
  std::optional<std::uint64_t> digest_before_unsealed_;  // Of all but the last, while that may be dropped.
  std::size_t fruitless_ = 0;
  std::string first_fruitless_;
};

}  // namespace loam::viewer
