#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace loam {

// An instruction set that this build has kernels for and this processor runs.
class Isa {
 public:
  // Best first.
  static std::vector<Isa> available();
  // The best one for an empty name. Throws std::invalid_argument, listing the choices, for an unknown one.
  static Isa named(std::string_view name);

  std::string name() const;

  // Picks from a table made by HWY_EXPORT. Highway's own dispatch is process-wide; this one is per world.
  template <class Table>
  auto select(const Table& table) const {
    return table[std::size(table) == 1 ? 0 : table_index()];
  }

 private:
  explicit Isa(std::int64_t target) : target_(target) {}
  std::size_t table_index() const;

  std::int64_t target_;
};

}  // namespace loam
