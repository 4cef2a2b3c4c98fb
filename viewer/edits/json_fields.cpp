#include "viewer/edits/json_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/text.hpp"
#include "loam/error.hpp"

namespace loam::viewer {
namespace {

bool is_within(const Json& value, double low, double high) {
  return value.is_number() && value.get<double>() >= low && value.get<double>() <= high;
}

}  // namespace

Json parse_json(std::string_view text) {
  try {
    return Json::parse(text);
  } catch (const Json::exception& fault) {
    const std::string_view message = fault.what();
    throw InputError("this is not JSON in UTF-8: " + excerpt(message.substr(message.find(' ') + 1), 200));
  }
}

std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

JsonFields::JsonFields(const Json& object, std::string name) : object_(object), name_(std::move(name)) {
  if (!object.is_object()) throw InputError((name_.empty() ? "the JSON" : name_) + " must be an object");
}

std::string JsonFields::name_of(std::string_view key) const {
  return fmt::format("{}{}{}", name_, name_.empty() ? "" : ".", key);
}

void JsonFields::refuse(std::string_view key, std::string_view fault) const {
  throw InputError(fmt::format("{} {}", name_of(key), fault));
}

void JsonFields::allow_only(std::initializer_list<std::string_view> keys) const {
  for (const auto& item : object_.items()) {
    if (std::ranges::find(keys, item.key()) == keys.end())
      refuse(excerpt(item.key()), "is not one of " + one_of(keys));
  }
}

bool JsonFields::has(const char* key) const { return object_.contains(key) && !object_[key].is_null(); }

const Json& JsonFields::at(const char* key) const {
  if (!has(key)) refuse(key, "is missing");
  return object_[key];
}

bool JsonFields::flag(const char* key) const {
  if (!at(key).is_boolean()) refuse(key, "must be true or false");
  return at(key);
}

double JsonFields::number(const char* key) const {
  if (!at(key).is_number()) refuse(key, "must be a number");
  return at(key);
}

double JsonFields::number(const char* key, double low, double high) const {
  if (!is_within(at(key), low, high))
    refuse(key, fmt::format("must be a number from {:g} to {:g}", low, high));
  return at(key);
}

std::uint64_t JsonFields::count(const char* key, std::uint64_t low, std::uint64_t high) const {
  const Json& value = at(key);
  if (!is_within(value, static_cast<double>(low), static_cast<double>(high)) ||
      value.get<double>() != std::floor(value.get<double>()))
    refuse(key, fmt::format("must be a whole number from {} to {}", with_commas(low), with_commas(high)));
  return value;
}

std::string JsonFields::text(const char* key) const {
  if (!at(key).is_string()) refuse(key, "must be text");
  return at(key);
}

Point JsonFields::point(const char* key) const {
  const Json& pair = at(key);
  const auto is_place = [](const Json& it) { return is_within(it, -farthest, farthest); };
  if (!pair.is_array() || pair.size() != 2 || !is_place(pair[0]) || !is_place(pair[1]))
    refuse(key, fmt::format("must be [x, y], each within {:g} of 0", farthest));
  return {pair[0], pair[1]};
}

JsonFields JsonFields::object(const char* key) const { return JsonFields(at(key), name_of(key)); }

void JsonFields::for_each_object(const char* key, FunctionRef<void(const JsonFields&)> visit) const {
  if (!at(key).is_array()) refuse(key, "must be a list");
  for (std::size_t index = 0; const Json& item : at(key))
    visit(JsonFields(item, fmt::format("{}[{}]", name_of(key), index++)));
}

}  // namespace loam::viewer
