#include "cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <utility>

#include "core/text.hpp"
#include "jobs/timing.hpp"

namespace loam::cli {
namespace {

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Progress::Progress(std::string unit, std::uint64_t done, std::uint64_t total)
    : unit_(std::move(unit)), start_(done), total_(total), done_(done) {
  if (isatty(STDERR_FILENO) == 0 || done >= total) return;
  drawer_ = std::jthread([this](const std::stop_token& stop) { draw_until(stop); });
}

void Progress::draw_until(const std::stop_token& stop) const {
  constexpr const char* erase_line = "\r\033[K";
  constexpr std::chrono::milliseconds interval(200);
  const jobs::Stopwatch watch;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any alarm;
  while (!alarm.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
    std::fputs((erase_line + line(watch.seconds())).c_str(), stderr);
  }
  std::fputs(erase_line, stderr);
}

std::string Progress::line(double seconds) const {
  constexpr std::size_t bar_width = 24;
  const std::uint64_t done = std::min(done_.load(std::memory_order_relaxed), total_);
  std::string text = fmt::format("[{:<{}}] {} of {} {}", std::string(bar_width * done / total_, '#'),
                                 bar_width, with_commas(done), with_commas(total_), unit_);
  if (done <= start_) return text;
  const double left = seconds * static_cast<double>(total_ - done) / static_cast<double>(done - start_);
  return fmt::format("{}, {} left", text, duration_text(left));
}

}  // namespace loam::cli
