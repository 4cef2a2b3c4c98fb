#include "sim/fields/page_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "loam/error.hpp"
#include "sim/settings/memory.hpp"

namespace loam {
namespace {

// The system ends a process well before it has all the memory.
constexpr double usable_share = 0.8;

}  // namespace

Page* PagePool::take() {
  const std::scoped_lock lock(mutex_);
  if (!free_.empty()) {
    Page* const page = free_[free_.size() - 1];
    free_.resize(free_.size() - 1);
    return page;
  }
  if (slabs_.empty() || slabs_.back().size() == slabs_.back().capacity()) {
    const std::size_t more = std::clamp<std::size_t>(made_, 4, 1000);
    if (static_cast<double>((made_ + more) * sizeof(Page)) > usable_share * memory_available()) {
      throw SimulationError(
          fmt::format("the fields have spread over {} of memory, of the {} that this process may use; "
                      "everywhere, they need {}",
                      with_prefix(static_cast<double>(made_ * sizeof(Page)), "B"),
                      with_prefix(memory_available(), "B"), with_prefix(when_full_, "B")));
    }
    HugeVector<Page> slab;
    slab.reserve(more);
    free_.reserve(made_ + slab.capacity());
    slabs_.push_back(std::move(slab));
  }
  ++made_;
  slabs_.back().resize(slabs_.back().size() + 1);
  return slabs_.back().end() - 1;
}

void PagePool::give_back(Page*& page) {
  if (page == nullptr) return;
  const std::scoped_lock lock(mutex_);
  free_.push_back(std::exchange(page, nullptr));
}

void PagePool::require_room_for(double pages) {
  require_memory(pages * sizeof(Page) / usable_share, "this world");
}

std::uint64_t PagePool::held_bytes() const {
  std::uint64_t bytes = resident_bytes_of(free_);
  for (const HugeVector<Page>& slab : slabs_) bytes += resident_bytes_of(slab);
  return bytes;
}

}  // namespace loam
