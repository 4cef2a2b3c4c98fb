// Predicts how long a phase would take on more cores, by replaying its recorded jobs on simulated ones.
//
// They follow the executor: a core takes the first job of its home that is ready, or else the last of the
// next home that has one. Jobs take as long as they did, so memory that more cores would wait for is left
// out.

#pragma once

#include "bench/overheads.hpp"
#include "jobs/timing.hpp"

namespace loam::bench {

// The phase must have been timed on one thread, with its jobs. On several cores, each job costs a hand-over,
// and each result that comes from another core one more. The phase costs a barrier for each doubling.
double replay(const jobs::PhaseTime& phase, unsigned cores, Overheads overheads);

// The part of that which no other core can share.
inline double serial_seconds(const jobs::PhaseTime& phase) {
  return phase.parallel ? phase.planning : phase.whole.seconds();
}

}  // namespace loam::bench
