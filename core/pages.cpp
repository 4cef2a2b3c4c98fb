#include "core/pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <new>

namespace loam {

Pages::~Pages() {
  if (memory_ != nullptr) munmap(memory_, bytes_);
}

void Pages::grow(std::size_t bytes, PageSize size) {
  // The system aligns a whole number of huge pages.
  const bool is_huge = size == PageSize::huge && bytes >= huge_page_bytes;
  const std::size_t page = is_huge ? huge_page_bytes : sysconf(_SC_PAGESIZE);
  bytes = (bytes + page - 1) / page * page;
  // Sanitizers do not see mremap, so the new addresses come from mmap.
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  if (memory_ != nullptr &&
      mremap(memory_, bytes_, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, memory) == MAP_FAILED) {
    munmap(memory, bytes);
    throw std::bad_alloc();
  }
  memory_ = memory;
  bytes_ = bytes;
  madvise(memory_, bytes_, is_huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void Pages::release() {
  constexpr std::size_t little = 16'000'000;
  if (bytes_ > little) madvise(memory_, bytes_, MADV_DONTNEED);
}

}  // namespace loam
