// How the executable uses mimalloc. A build with a sanitizer has that one's allocator instead.

#include "cli/allocator.hpp"

#include <sys/prctl.h>

#ifdef LOAM_MIMALLOC

#include <mimalloc.h>

#include <new>

// mimalloc is built as C, so its own operator new can only abort when memory runs out. Not every build of it
// replaces free(), so whatever is allocated here is freed here.
namespace {

void* or_throw(void* memory) {
  if (!memory) throw std::bad_alloc();
  return memory;
}

void* aligned(std::size_t size, std::align_val_t alignment) {
  return mi_malloc_aligned(size, static_cast<std::size_t>(alignment));
}

}  // namespace

void* operator new(std::size_t size) { return or_throw(mi_malloc(size)); }
void* operator new[](std::size_t size) { return or_throw(mi_malloc(size)); }
void* operator new(std::size_t size, std::align_val_t to) { return or_throw(aligned(size, to)); }
void* operator new[](std::size_t size, std::align_val_t to) { return or_throw(aligned(size, to)); }

void operator delete(void* memory) noexcept { mi_free(memory); }
void operator delete[](void* memory) noexcept { mi_free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { mi_free(memory); }
void operator delete[](void* memory, std::size_t /*size*/) noexcept { mi_free(memory); }
void operator delete(void* memory, std::align_val_t /*to*/) noexcept { mi_free(memory); }
void operator delete[](void* memory, std::align_val_t /*to*/) noexcept { mi_free(memory); }
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*to*/) noexcept {
  mi_free(memory);
}
void operator delete[](void* memory, std::size_t /*size*/, std::align_val_t /*to*/) noexcept {
  mi_free(memory);
}

#endif

void loam::cli::hold_no_spare_memory() {
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
#if defined(LOAM_MIMALLOC) && MI_MALLOC_VERSION >= 212
  mi_option_set(mi_option_purge_delay, 0);
#elif defined(LOAM_MIMALLOC)
  mi_option_set(mi_option_decommit_delay, 0);
#endif
}
