#include "core/resident_bytes.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <vector>

namespace loam {

std::uint64_t resident_bytes_at(const void* memory, std::size_t bytes) {
  static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* first_page = const_cast<void*>(memory);
  std::size_t rest = bytes;
  if (!std::align(page, page, first_page, rest)) return bytes;
  std::vector<unsigned char> pages(rest / page);
  if (mincore(first_page, pages.size() * page, pages.data()) != 0) return bytes;
  return bytes - page * std::ranges::count_if(pages, [](unsigned char state) { return (state & 1) == 0; });
}

}  // namespace loam
