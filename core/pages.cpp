#include "core/pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <new>
#include <vector>

namespace loam {

namespace {

// A process may have only so many mappings, which thousands of small worlds would use up.
constexpr std::size_t most_on_the_heap = 128 << 10;
constexpr std::align_val_t alignment{128};

std::byte* map(std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::byte*>(memory);
}

}  // namespace

Pages::~Pages() {
  if (bytes_ > most_on_the_heap) {
    munmap(memory_, bytes_);
  } else {
    operator delete(memory_, alignment);
  }
}

void Pages::grow(std::size_t bytes, PageSize size) {
  // The system aligns a whole number of huge pages.
  const bool is_huge = size == PageSize::huge && bytes >= huge_page_bytes;
  const std::size_t page = is_huge ? huge_page_bytes : sysconf(_SC_PAGESIZE);
  bytes = (bytes + page - 1) / page * page;
  const bool is_mapped = bytes > most_on_the_heap;
  Pages larger;
  larger.memory_ = is_mapped ? map(bytes) : static_cast<std::byte*>(operator new(bytes, alignment));
  larger.bytes_ = bytes;
  if (!is_mapped) std::fill_n(larger.memory_, bytes, std::byte{});
  if (bytes_ <= most_on_the_heap) {
    std::copy_n(memory_, bytes_, larger.memory_);
  } else {
    // Sanitizers do not see mremap, so the new addresses have come from mmap.
    if (mremap(memory_, bytes_, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, larger.memory_) == MAP_FAILED)
      throw std::bad_alloc();
    memory_ = nullptr;
    bytes_ = 0;
  }
  *this = std::move(larger);
  if (is_mapped) madvise(memory_, bytes_, is_huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void Pages::release() {
  constexpr std::size_t little = 16'000'000;
  if (bytes_ > little) madvise(memory_, bytes_, MADV_DONTNEED);
}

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
