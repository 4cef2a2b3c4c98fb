// Sections and fields go by name, so the format takes new ones without changing.

#include <fmt/format.h>

#include "core/text.hpp"
#include "loam/error.hpp"
#include "loam/scenario.hpp"
#include "sim/state/formats.hpp"

namespace loam::checkpoint {
namespace {

constexpr std::size_t longest_name = 100;

using SectionList = std::vector<const Section*>;

SectionList sections_of(const Settings& settings) {
  SectionList on;
  for (const Section& section : sections) {
    if (section.is_on(settings)) on.push_back(&section);
  }
  return on;
}

std::uint32_t field_count(const WorldState& state, const Section* section) {
  return static_cast<std::uint32_t>(std::ranges::count(state.fields, section, &SavedField::section));
}

void write_field(const SavedField& field, FieldWriter& out) {
  out.text(name_of(field.table));
  out.text(field.name);
  out.u8(static_cast<std::uint8_t>(field.values.index()));
  out.u64(field.size());
  std::visit(
      [&]<class Value>(const std::vector<Value>& values) {
        if constexpr (sizeof(Value) == 1) {
          out.bytes(values);
        } else {
          for (const Value& value : values) write_stored(out, value);
        }
      },
      field.values);
}

// It comes before the scenario, whose keys a newer release may have added to as well.
SectionList read_directory(FieldReader& in) {
  SectionList listed;
  for (std::uint32_t left = in.u32(); left > 0; --left) {
    const std::string name = in.text(longest_name);
    const std::uint32_t version = in.u32();
    const auto* known = std::ranges::find(sections, name, &Section::name);
    if (known == sections.end()) {
      throw InputError(fmt::format("it is from a newer Loam: this one does not know its section {}",
                                   in_quotes(excerpt(name))));
    }
    if (version > known->version) {
      throw InputError(
          fmt::format("it is from a newer Loam: its section {} has version {}, and this one reads up to {}",
                      in_quotes(name), version, known->version));
    }
    if (version != known->version)
      throw FieldError(fmt::format("its section {} has version {}", in_quotes(name), version));
    if (std::ranges::count(listed, known) > 0)
      throw FieldError(fmt::format("it lists the section {} twice", in_quotes(name)));
    listed.push_back(known);
  }
  return listed;
}

void read_values(FieldReader& in, SavedField& field, const Settings& settings) {
  if (in.u8() != field.values.index())
    throw FieldError(fmt::format("the field {}.{} has the wrong type", name_of(field.table), field.name));
  const std::uint64_t count = read_row_count(in, field.table, settings);
  std::visit(
      [&]<class Value>(std::vector<Value>& values) {
        if constexpr (sizeof(Value) == 1) {
          in.bytes(values, count);
        } else {
          while (values.size() < count) read_stored(in, values.emplace_back());
        }
      },
      field.values);
}

void read_section(FieldReader& in, const Section* section, Origin& origin) {
  std::vector<SavedField*> unread;
  for (SavedField& field : origin.state->fields) {
    if (field.section == section) unread.push_back(&field);
  }
  for (std::uint32_t left = in.u32(); left > 0; --left) {
    const std::string table = in.text(longest_name);
    const std::string name = in.text(longest_name);
    const auto field = std::ranges::find_if(
        unread, [&](const SavedField* it) { return name_of(it->table) == table && it->name == name; });
    if (field == unread.end()) {
      throw FieldError(fmt::format("its section {} has a stray field {}.{}", in_quotes(section->name),
                                   excerpt(table), excerpt(name)));
    }
    read_values(in, **field, origin.settings);
    unread.erase(field);
  }
  if (unread.empty()) return;
  throw FieldError(fmt::format("its section {} lacks the field {}.{}", in_quotes(section->name),
                               name_of(unread[0]->table), unread[0]->name));
}

}  // namespace

void write_version_2(const Origin& origin, FieldWriter& out) {
  const WorldState& state = *origin.state;
  const SectionList listed = sections_of(origin.settings);
  out.u32(static_cast<std::uint32_t>(listed.size()));
  for (const Section* section : listed) {
    out.text(section->name);
    out.u32(section->version);
  }
  out.text(scenario_text(origin.settings));
  write_clock_and_controller(state, out);
  for (const Section* section : listed) {
    out.u32(field_count(state, section));
    for (const SavedField& field : state.fields) {
      if (field.section == section) write_field(field, out);
    }
  }
}

Origin read_version_2(FieldReader& in) {
  const SectionList listed = read_directory(in);
  Origin origin = read_opening(in);
  for (const Section& section : sections) {
    const bool is_listed = std::ranges::count(listed, &section) > 0;
    if (is_listed == section.is_on(origin.settings)) continue;
    throw FieldError(fmt::format("it {} the section {}, against its scenario", is_listed ? "has" : "lacks",
                                 in_quotes(section.name)));
  }
  for (const Section* section : listed) read_section(in, section, origin);
  return origin;
}

}  // namespace loam::checkpoint
