#include "core/isa.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>

namespace loam {

std::vector<Isa> Isa::available() {
  std::vector<Isa> sets;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) sets.push_back(Isa(target));
  return sets;
}

Isa Isa::named(std::string_view name) {
  std::vector<std::string> choices;
  for (const Isa isa : available()) {
    if (name.empty() || isa.name() == name) return isa;
    choices.push_back(isa.name());
  }
  throw std::invalid_argument(
      fmt::format("this machine has no instruction set '{}'; it has {}", name, fmt::join(choices, ", ")));
}

std::string Isa::name() const {
  if (target_ == HWY_AVX3) return "avx512";
  if (target_ == HWY_EMU128) return "scalar";
  std::string name = hwy::TargetName(target_);
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return name;
}

std::size_t Isa::table_index() const {
  hwy::ChosenTarget chosen;
  chosen.Update(target_);
  return chosen.GetIndex();
}

}  // namespace loam
