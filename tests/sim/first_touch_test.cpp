// The system puts a page near the thread that first writes it. These tests record that thread: they lock each
// large array as it is mapped, and unlock it page by page as faults come in.

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "jobs/cores.hpp"
#include "sim/organisms/life.hpp"
#include "sim/particles/terrain.hpp"
#include "tests/support/worlds.hpp"

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // They handle faults themselves.

namespace loam::test {
namespace {

constexpr unsigned touching_threads = 4;

class TouchLog {
 public:
  TouchLog() {
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int /*signal*/, siginfo_t* info, void* /*context*/) {
      current->note(info->si_addr);
    };
    sigaction(SIGSEGV, &action, &before_);
    current = this;
  }
  ~TouchLog() {
    current = nullptr;
    sigaction(SIGSEGV, &before_, nullptr);
  }

  unsigned first_toucher(const void* address) const {
    return std::ranges::find(touches_, page_of(address), &Touch::page)->thread;
  }

  static inline TouchLog* current = nullptr;

 private:
  struct Touch {
    const char* page;
    unsigned thread;
  };

  static const char* page_of(const void* address) {
    return static_cast<const char*>(address) - reinterpret_cast<std::uintptr_t>(address) % getpagesize();
  }

  void note(const void* address) {
    touches_[count_++] = {page_of(address), jobs::Executor::this_thread()};
    if (mprotect(const_cast<char*>(page_of(address)), 1, PROT_READ | PROT_WRITE) != 0) std::abort();
  }

  std::vector<Touch> touches_ = std::vector<Touch>(100'000);
  std::atomic<std::size_t> count_ = 0;
  struct sigaction before_{};
};

// The share of some items that the thread touched first whose home they are in. A thread that the system
// keeps waiting has a stand-in, so the best of a few worlds counts.
double share_at_home(const Settings& settings, auto items_of) {
  const jobs::ThreadAllowance allowance(touching_threads);
  double best = 0;
  for (int attempt = 0; attempt < 5 && best < 0.9; ++attempt) {
    const TouchLog log;
    World world(settings, {.threads = touching_threads});
    const std::vector<const void*> items = items_of(Simulation::of(world));
    double at_home = 0;
    for (std::size_t i = 0; i < items.size(); ++i)
      at_home += log.first_toucher(items[i]) == i * touching_threads / items.size() ? 1 : 0;
    best = std::max(best, at_home / static_cast<double>(items.size()));
  }
  return best;
}

TEST(FirstTouch, EachThreadTakesItsColumnsOfCells) {
  const auto chunks = [](Simulation& it) {
    std::vector<const void*> all(512);
    for (int i = 0; const void*& chunk : all) {
      chunk = it.terrain->grid.cells.chunk({i / 8, i % 8}).data();
      ++i;
    }
    return all;
  };
  EXPECT_GT(share_at_home(box(4096, 512), chunks), 0.9);
}

Settings large_meadow() {
  return load_scenario("meadow", {"resources.initial_count=300000", "organisms.initial_count=70000"});
}

TEST(FirstTouch, EachThreadTakesItsBlocksOfOrganisms) {
  const auto columns = [](Simulation& it) {
    std::vector<const void*> all;
    for (const OrganismBlock& block : it.life->populations[0].organisms.blocks())
      all.insert(all.end(), {&block.id, &block.energy, &block.targets.clearance});
    return all;
  };
  EXPECT_GT(share_at_home(large_meadow(), columns), 0.9);
}

TEST(FirstTouch, EachThreadTakesItsStripesOfBuckets) {
  const auto buckets = [](Simulation& it) {
    std::vector<const void*> all;
    for (std::uint32_t cell = 0; cell < it.life->food.grid.cell_count(); cell += 100)
      all.push_back(&it.life->food.grid.bucket(cell));
    return all;
  };
  EXPECT_GT(share_at_home(large_meadow(), buckets), 0.9);
}

}  // namespace
}  // namespace loam::test

// Pages::grow gives this advice about what it has just mapped.
extern "C" int madvise(void* addr, std::size_t len, int advice) noexcept {
  if (loam::test::TouchLog::current != nullptr && len >= 2'000'000 &&
      (advice == MADV_HUGEPAGE || advice == MADV_NOHUGEPAGE))
    return mprotect(addr, len, PROT_NONE);
  return static_cast<int>(syscall(SYS_madvise, addr, len, advice));
}

#endif
