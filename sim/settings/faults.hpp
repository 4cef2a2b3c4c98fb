#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace loam {

// Gathers what is wrong with some settings, to report it all at once and in the order of the file.
class Faults {
 public:
  // The name of the file, if the settings came from one.
  explicit Faults(std::string_view source = "") : source_(source) {}

  // Notes where a key or table was written. Line 0 is outside the file.
  void locate(const std::string& key, std::uint32_t line) { lines_[key] = line; }
  bool was_written(const std::string& key) const { return lines_.contains(key); }
  // For a list that has been replaced.
  void forget_items(const std::string& list) {
    lines_.erase(lines_.lower_bound(list + '['), lines_.lower_bound(list + ']'));
  }

  // Keeps only the first fault of each key.
  void add(const std::string& key, const std::string& message);
  // For a message that says its own place.
  void add_report(const std::string& key, std::uint32_t line, const std::string& report);
  // For keys that do not agree. It is dropped if one of them has a fault already, since it would be an echo.
  void add_conflict(std::initializer_list<std::string> keys, const std::string& message);
  bool has_fault(const std::string& key) const { return faulty_.contains(key); }

  // Throws InputError if there are any.
  void raise() const;

 private:
  struct Fault {
    std::uint32_t line = 0;
    std::string text;
  };

  std::string source_;
  std::map<std::string, std::uint32_t> lines_;
  std::set<std::string> faulty_;
  std::vector<Fault> faults_;
};

}  // namespace loam
