#pragma once

#include <cstdint>
#include <initializer_list>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "core/function_ref.hpp"
#include "loam/events.hpp"

namespace loam::viewer {

using Json = nlohmann::json;

// Throws InputError with the place of the fault.
Json parse_json(std::string_view text);
// On one line. Bytes that are not UTF-8 become U+FFFD.
std::string text_of(const Json& json);

// Reads an object that somebody else wrote, which must outlive this. All of it throws InputError, with the
// key, for what is missing, of another type or out of range.
class JsonFields {
 public:
  // The name is for messages, such as "edits[3]".
  explicit JsonFields(const Json& object, std::string name = "");

  void allow_only(std::initializer_list<std::string_view> keys) const;
  bool has(const char* key) const;

  bool flag(const char* key) const;
  double number(const char* key) const;
  double number(const char* key, double low, double high) const;
  std::uint64_t count(const char* key, std::uint64_t low = 0, std::uint64_t high = largest_whole) const;
  std::string text(const char* key) const;
  // As [x, y]. It may lie far outside any world.
  Point point(const char* key) const;
  JsonFields object(const char* key) const;
  void for_each_object(const char* key, FunctionRef<void(const JsonFields&)> visit) const;

  [[noreturn]] void refuse(std::string_view key, std::string_view fault) const;

  static constexpr double farthest = 1e14;
  static constexpr std::uint64_t largest_whole = std::uint64_t{1} << 53;  // That JavaScript holds.

 private:
  const Json& at(const char* key) const;
  std::string name_of(std::string_view key) const;

  const Json& object_;
  std::string name_;
};

}  // namespace loam::viewer
