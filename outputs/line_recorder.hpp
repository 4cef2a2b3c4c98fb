// A file of lines that a resumed run continues.
//
//   header | lines up to the checkpoint | later lines | ending | half a line, after a kill
//                                       ^ the seam
//
// A checkpoint stores the length and digest of all before the seam, which proves that a file is its run's.
// Where it stores none, the file's last lines are held against the world. The ending is what only the end of
// a run writes: a last row that is not due, or a lineage's living. Nothing proves whose the lines after the
// seam are, so they are copied before they are cut.

#pragma once

#include <deque>
#include <optional>
#include <string>
#include <utility>

#include "core/hash.hpp"
#include "outputs/output_file.hpp"
#include "outputs/recorder.hpp"

namespace loam {

// The rest of a CSV row, or nothing if it has fewer fields.
std::string_view from_field(std::size_t field, std::string_view row);

// What an earlier run left in a file whose lines each have a tick. Only its last lines may have none.
struct EarlierLines {
  struct Part {
    std::uint64_t count = 0;
    std::uint64_t first_tick = 0;
    std::uint64_t last_tick = 0;
  };

  // Returns whether it may follow the lines so far.
  bool add(const std::string& line, std::size_t tick_field, std::uint64_t checkpoint_tick);

  Part kept;  // Up to the checkpoint's tick.
  Part later;
  std::uint64_t undated = 0;
  std::uint64_t start_of_now = 0;  // Where the lines of the checkpoint's tick start, or would.
  std::uint64_t end_of_kept = 0;
  std::deque<std::string> last_kept;
};

class LineRecorder : public Recorder {
 public:
  LineRecorder(std::string_view kind, std::filesystem::path path, std::uint64_t every,
               std::size_t tick_field = 0)
      : Recorder(every), kind_(kind), path_(std::move(path)), tick_field_(tick_field) {}

  void take_over(const World& world, const Resumption& run) final;
  void start(const World& world) final;
  std::optional<FilePrefix> sync() final;
  void finish(const World& world, const Stretch& stretch) final;

 protected:
  virtual std::string header(const World& /*world*/) const { return ""; }
  // For each line of an earlier run up to the checkpoint.
  virtual void note_kept(std::string_view /*line*/) {}
  // For a file without a proof. Refuses it if it disagrees with the world.
  virtual std::uint64_t checked_seam(const World& world, const Resumption& run) = 0;
  // Writes the lines of the first tick. The file may have some of that tick already.
  virtual void begin(const World& world, bool has_lines_of_now) = 0;
  virtual void ending(const World& /*world*/, AddRow /*add*/) const {}
  virtual bool lacks_ending(const World& /*world*/) const { return true; }

  void write(std::string_view line);
  void require(bool agrees) const;
  // Whether the file agrees with the world's ending between these offsets, as far as both go. Sets `length`
  // to that of the ending.
  bool agrees_with_ending(std::uint64_t from, std::uint64_t to, const World& world,
                          std::uint64_t& length) const;
  std::uint64_t size() const { return file_size(path_); }

  EarlierLines earlier;
  bool is_unchecked = false;

 private:
  void tell(std::string_view text) const;
  bool holds_the_past(const World& world, const Resumption& run) const;
  void scan(const World& world);
  void place_seam(std::uint64_t offset);
  bool has_ending_from(std::uint64_t offset, const World& world) const;
  void copy_from_seam();
  void drop_copy_once_rewritten();

  std::string_view kind_;
  std::filesystem::path path_;
  std::size_t tick_field_;
  std::optional<OutputFile> file_;
  std::uint64_t length_ = 0;  // These two leave out the ending.
  Digest digest_;

  decltype(Resumption::tell) tell_;
  std::uint64_t seam_ = 0;
  bool expects_same_lines_ = false;
  std::optional<std::pair<std::filesystem::path, std::uint64_t>> copy_;  // With its size.
};

}  // namespace loam
