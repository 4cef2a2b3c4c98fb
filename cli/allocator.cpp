// How the executable uses mimalloc. A build with a sanitizer has that one's allocator instead.

#include "cli/allocator.hpp"

#ifdef LOAM_MIMALLOC

#include <mimalloc.h>

#include <new>

namespace {

void* or_throw(void* memory) {
  if (!memory) throw std::bad_alloc();
  return memory;
}

}  // namespace

// mimalloc is built as C, so its own operator new can only abort when memory runs out.
// NOLINTBEGIN(misc-new-delete-overloads): its operator delete frees these.
void* operator new(std::size_t size) { return or_throw(mi_malloc(size)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return or_throw(mi_malloc_aligned(size, static_cast<std::size_t>(alignment)));
}
// NOLINTEND(misc-new-delete-overloads)

void loam::cli::keep_no_free_memory() { mi_option_set(mi_option_decommit_delay, 0); }

#else

void loam::cli::keep_no_free_memory() {}

#endif
