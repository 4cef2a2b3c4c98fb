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

  // Makes the edit and notes it. If it has no room, it does neither, and returns why.
  std::string add(const Edit& edit, World& world);
  std::size_t size() const { return entries_.size(); }
  std::string file_text(const Milestone& end) const;

  // As an Editor. A checkpoint holds the edits up to its tick, unless they began with it.
  void replay(World& world, bool has_stepped) const;
  // How many of them that leaves out, for a world that has just started.
  std::size_t passed_over_in(const World& world) const;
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
    std::string settings;  // A digest of all but the seed and the ticks.
    std::uint32_t seed;
    Milestone start;
  };
  struct Entry {
    std::uint64_t tick;
    Edit edit;
  };

  void read(const JsonFields& file, const Origin& origin);
  void require_to_lead_through(const Origin& origin) const;
  bool begins_with(const World& world) const;

  std::string release_{version};
  std::optional<Beginning> beginning_;
  bool begins_with_checkpoint_ = false;
  std::optional<Milestone> end_;
  std::vector<Entry> entries_;
};

}  // namespace loam::viewer
