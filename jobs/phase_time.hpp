#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace loam::jobs {

// What one phase has cost since timing started.
struct PhaseTime {
  std::string name;
  bool parallel = false;
  std::uint64_t jobs = 0;
  double seconds = 0;
};

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace loam::jobs
