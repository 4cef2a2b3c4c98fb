#pragma once

#include <atomic>
#include <cstdint>
#include <stop_token>
#include <string>
#include <thread>

namespace loam::cli {

// A bar on standard error, if that is a terminal. A thread of its own draws it, so that reporting costs
// the work one store. The bar is erased when this object goes.
class Progress {
 public:
  // The unit is plural, such as "ticks".
  Progress(std::string unit, std::uint64_t done, std::uint64_t total);

  void set(std::uint64_t done) { done_.store(done, std::memory_order_relaxed); }

 private:
  void draw_until(const std::stop_token& stop) const;
  std::string line(double seconds) const;

  std::string unit_;
  std::uint64_t start_;
  std::uint64_t total_;
  std::atomic<std::uint64_t> done_;
  std::jthread drawer_;
};

}  // namespace loam::cli
