#pragma once

#include <thread>

namespace loam::jobs {

// For a loop that waits for another thread. Most waits are shorter than a system call, so it spins at first.
// Then it gives up the core, which that thread may need.
class Backoff {
 public:
  void wait() {
    if (is_spinning()) {
      ++spins_;
      pause();
    } else {
      std::this_thread::yield();
    }
  }

  bool is_spinning() const { return spins_ < 1000; }

 private:
  static void pause() {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }

  int spins_ = 0;
};

}  // namespace loam::jobs
