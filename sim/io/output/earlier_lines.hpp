// A resumed run continues a file only once it has shown that the file is its own. Files carry no name of
// their run, and need none: a run is deterministic, so its lines can be made again and compared.
//
//   header | kept: lines up to the checkpoint's tick | past: later ones | what a kill left of a line
//                                                    ^ the seam

#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>
#include <string_view>

#include "core/function_ref.hpp"

namespace loam {

// What an earlier run left in a file whose lines each open with a tick.
class EarlierLines {
 public:
  struct Part {
    std::uint64_t offset = 0;
    std::uint64_t count = 0;
    std::uint64_t first_tick = 0;
    std::uint64_t last_tick = 0;
  };

  // Whether the run gives this line. It is asked in the file's order.
  using Remake = FunctionRef<bool(std::uint64_t tick, const std::string& line)>;

  // Whether there is a plain file to continue.
  static bool exist_at(const std::filesystem::path& path);
  // The header has no line end, and is empty if there is none. Refuses a file of any other form.
  EarlierLines(std::filesystem::path path, std::string_view header, std::uint64_t checkpoint_tick);

  const Part& kept() const { return kept_; }
  const Part& past() const { return past_; }
  std::uint64_t seam() const { return past_.offset; }
  // Up to a thousand, in order.
  const std::deque<std::string>& last_kept() const { return last_kept_; }

  // Each of these refuses the file, with InputError, unless it agrees.
  void require(bool agrees) const;
  void require_all(const Part& part, Remake remake) const;
  // The first line, and as many more as two seconds can make.
  void require_opening(const Part& part, Remake remake) const;

  // For people: that the kept lines are made again from tick 0, and what a cut at the seam loses, if
  // anything.
  std::string replay_notice() const;
  std::string cut_notice() const;

 private:
  void add(std::string line, std::uint64_t checkpoint_tick);
  void compare(const Part& part, double seconds, Remake remake) const;

  std::filesystem::path path_;
  Part kept_;
  Part past_;
  std::deque<std::string> last_kept_;
};

}  // namespace loam
