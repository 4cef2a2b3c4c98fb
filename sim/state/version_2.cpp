// Sections and fields go by name, so the format takes new ones without changing.

#include <fmt/format.h>

#include "core/text.hpp"
#include "loam/error.hpp"
#include "loam/scenario.hpp"
#include "sim/state/formats.hpp"

namespace loam::checkpoint {
namespace {

constexpr std::size_t longest_name = 100;
constexpr std::size_t most_fields = 10'000;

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

// It comes before the scenario, whose keys a newer release may have added to as well.
void read_directory(FieldReader& in, StoredWorld& stored) {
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
    if (!stored.section_versions.emplace(name, version).second)
      throw FieldError(fmt::format("it lists the section {} twice", in_quotes(name)));
  }
}

Fork read_fork(FieldReader& in) {
  Fork fork{in.u64(), in.text(longest_name)};
  if (fork.parent_hash.find_first_not_of("0123456789abcdef") != std::string::npos)
    throw FieldError("its parent has no hash");
  return fork;
}

void read_rules(FieldReader& in, WorldState& state) {
  state.rules = in.u32();
  if (state.rules > terrain_rules) {
    throw InputError(
        fmt::format("it is from a newer Loam: its terrain has rules {}, and this one has rules {}",
                    state.rules, terrain_rules));
  }
  if (const std::uint64_t until = in.u64(); until != no_number) state.earlier_rules_until = until;
}

template <std::size_t Type = 0>
FieldValues values_of_type(std::size_t type) {
  if constexpr (Type < std::variant_size_v<FieldValues>) {
    return type == Type ? FieldValues(std::in_place_index<Type>) : values_of_type<Type + 1>(type);
  }
  throw FieldError("a field has a type that does not exist");
}

SavedField read_field(FieldReader& in, const StoredWorld& stored) {
  SavedField field{.table = table_named(in.text(longest_name))};
  field.name = in.text(longest_name);
  field.values = values_of_type(in.u8());
  std::visit(
      [&]<class Value>(std::vector<Value>& values) {
        const std::uint64_t count = read_row_count(in, field.table, sizeof(Value), stored);
        if constexpr (sizeof(Value) == 1) {
          in.bytes(values, count);
        } else {
          while (values.size() < count) read_stored(in, values.emplace_back());
        }
      },
      field.values);
  return field;
}

}  // namespace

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
  out.u8(state.fork ? 1 : 0);
  if (state.fork) {
    out.u64(state.fork->tick);
    out.text(state.fork->parent_hash);
  }
  if (origin.settings.terrain) {
    out.u32(state.rules);
    out.u64(state.earlier_rules_until.value_or(no_number));
  }
  for (const Section* section : listed) {
    out.u32(field_count(state, section));
    for (const SavedField& field : state.fields) {
      if (field.section == section) write_field(field, out);
    }
  }
}

StoredWorld read_version_2(FieldReader& in) {
  StoredWorld stored;
  read_directory(in, stored);
  read_opening(in, stored);
  if (in.flag()) stored.state.fork = read_fork(in);
  if (stored.settings.terrain) read_rules(in, stored.state);
  for (std::size_t section = 0; section < stored.section_versions.size(); ++section) {
    const std::uint32_t count = in.u32();
    if (stored.state.fields.size() + count > most_fields) throw FieldError("it has too many fields");
    for (std::uint32_t i = 0; i < count; ++i) stored.state.fields.push_back(read_field(in, stored));
  }
  return stored;
}

}  // namespace loam::checkpoint
