// A resumed run continues a file only once it has shown that the file is its own. Files carry no name of
// their run, and need none: a run is deterministic, so its lines can be made again and compared.
//
//   header | kept: lines up to the checkpoint's tick | past: later ones | undated ones | a kill's half line
//                                                    ^ the seam

#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "core/function_ref.hpp"
#include "loam/world.hpp"

namespace loam {

// A world that is run again, to make the lines of one kind of file.
class Rerun {
 public:
  virtual ~Rerun() = default;

  virtual const World& world() const = 0;
  virtual void step() = 0;
  // Whether that is the file's next line, at the present tick.
  virtual bool gives(const std::string& line) = 0;
};

// Says something to the user at once.
using Tell = FunctionRef<void(const std::string&)>;

// What an earlier run left in a file whose lines each have a tick. Only its last may have none.
class EarlierLines {
 public:
  struct Part {
    std::uint64_t offset = 0;
    std::uint64_t count = 0;
    std::uint64_t first_tick = 0;
    std::uint64_t last_tick = 0;
  };

  // Whether there is a plain file to continue.
  static bool exist_at(const std::filesystem::path& path);
  // The header has no line end, and is empty if there is none. The tick is in that field of a row, which may
  // be empty unless it is the first. Refuses a file of any other form.
  EarlierLines(std::filesystem::path path, std::string_view header, std::uint64_t checkpoint_tick,
               std::size_t tick_field = 0);

  const Part& kept() const { return kept_; }
  const Part& past() const { return past_; }
  const Part& undated() const { return undated_; }
  // The kept lines of the last tick that has any.
  const Part& last_kept_tick() const { return last_kept_tick_; }
  // At its first line.
  std::ifstream open(const Part& part) const;
  std::uint64_t seam() const { return past_.offset; }
  // Up to a thousand, in order.
  const std::deque<std::string>& last_kept() const { return last_kept_; }
  const std::string& first_line() const { return first_line_; }
  std::uint64_t end_of_first_past() const { return end_of_first_past_; }

  // Each of these refuses the file, with InputError, unless it agrees.
  void require(bool agrees) const;
  // From tick 0: the first kept lines, for a few hundredths of a second's work; or all of them.
  void check_start(Rerun& rerun) const;
  void check_kept(Rerun& rerun, Tell tell) const;
  // At the checkpoint: the lines of its tick.
  void check_last_kept_tick(Rerun& rerun) const;
  // From the checkpoint: the first line past it, and as many more as two seconds give.
  void check_past(Rerun& rerun, Tell tell);

  // Says that nothing could be compared.
  void take_on_trust(Tell tell) const;
  // Says what a cut at the seam loses. Unless all of that was checked, it is first copied to a new file.
  void announce_cut(Tell tell) const;

 private:
  void add(std::string line, std::uint64_t checkpoint_tick);
  // `goes_on` hears how many lines have agreed, before each step. Returns whether it came to the end.
  bool compare(const Part& part, Rerun& rerun, FunctionRef<bool(std::uint64_t)> goes_on) const;
  std::filesystem::path copy_past() const;

  std::filesystem::path path_;
  std::size_t tick_field_;
  Part kept_;
  Part past_;
  Part undated_;
  Part last_kept_tick_;
  std::string first_line_;
  std::deque<std::string> last_kept_;
  std::uint64_t end_of_first_past_ = 0;
  bool past_is_checked_ = false;
};

}  // namespace loam
