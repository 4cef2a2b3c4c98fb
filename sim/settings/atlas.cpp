#include "sim/settings/atlas.hpp"

#include <fmt/format.h>

#include "core/atomic_file.hpp"
#include "core/hash.hpp"
#include "loam/error.hpp"
#include "sim/settings/input_file.hpp"

namespace loam {

std::filesystem::path Atlas::copy_of(const std::string& name) const {
  return study / fmt::format("map-{:016x}.png", hash_text(name));
}

const Map& Atlas::map_of(const std::string& name, const std::vector<Swatch>& swatches) {
  if (const auto known = tracings_.find({name, swatches}); known != tracings_.end()) return known->second.map;
  std::error_code unreadable;
  const bool takes_copy =
      !study.empty() && !exists(folder / name, unreadable) && exists(copy_of(name), unreadable);
  const std::filesystem::path path = takes_copy ? copy_of(name) : folder / name;
  try {
    return (tracings_[{name, swatches}] = traced(read_png(path), swatches)).map;
  } catch (const InputError& cause) {
    throw InputError(fmt::format("{}: {}", path.string(), cause.what()));
  }
}

std::vector<std::string> Atlas::warnings() const {
  std::vector<std::string> all;
  for (const auto& [source, tracing] : tracings_) {
    if (!tracing.doubts.empty())
      all.push_back(fmt::format("{}: {}", (folder / source.first).string(), tracing.doubts));
  }
  return all;
}

std::vector<std::filesystem::path> Atlas::files() const {
  std::vector<std::filesystem::path> all;
  all.reserve(tracings_.size());
  for (const auto& [source, tracing] : tracings_) all.push_back(folder / source.first);
  return all;
}

void Atlas::keep_copies() const {
  for (const auto& [source, tracing] : tracings_) {
    const std::filesystem::path file = folder / source.first;
    if (is_regular_file(file) && !exists(copy_of(source.first)))
      write_atomically(copy_of(source.first), read_file(file, file_size(file)));
  }
}

}  // namespace loam
