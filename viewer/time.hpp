#pragma once

#include <chrono>

namespace loam::viewer {

using Time = std::chrono::steady_clock::time_point;
using Seconds = std::chrono::duration<double>;

inline Time now() { return std::chrono::steady_clock::now(); }
inline double seconds_since(Time start) { return Seconds(now() - start).count(); }
inline Time after(double seconds, Time start = now()) {
  return start + std::chrono::duration_cast<Time::duration>(Seconds(seconds));
}

}  // namespace loam::viewer
