#include "python/arrays.hpp"

#include <algorithm>
#include <list>
#include <memory>

namespace loam::python {
namespace {

struct Buffer {
  std::size_t size;
  std::unique_ptr<std::byte[]> memory;  // NOLINT(modernize-avoid-c-arrays): a vector would clear it.
};

std::list<Buffer> spares;  // The newest first.
std::size_t spare_bytes = 0;

void keep_as_spare(void* pointer) noexcept {
  constexpr std::size_t most_bytes = 64 << 20;
  constexpr std::size_t most_spares = 64;
  const std::unique_ptr<std::list<Buffer>> one(static_cast<std::list<Buffer>*>(pointer));
  spare_bytes += one->front().size;
  spares.splice(spares.begin(), *one);
  for (; spare_bytes > most_bytes || spares.size() > most_spares; spares.pop_back())
    spare_bytes -= spares.back().size;
}

}  // namespace

std::pair<void*, nanobind::capsule> take_memory(std::size_t bytes) {
  const std::size_t roomy = bytes + bytes / 8 + 64;  // Populations change.
  auto one = std::make_unique<std::list<Buffer>>();
  const auto spare = std::ranges::find_if(
      spares, [&](const Buffer& it) { return it.size >= bytes && it.size <= 2 * roomy; });
  if (spare == spares.end()) {
    one->push_back(
        {roomy, std::make_unique_for_overwrite<std::byte[]>(roomy)});  // NOLINT(modernize-avoid-c-arrays)
  } else {
    spare_bytes -= spare->size;
    one->splice(one->end(), spares, spare);
  }
  void* const memory = one->front().memory.get();
  return {memory, nanobind::capsule(one.release(), keep_as_spare)};
}

}  // namespace loam::python
