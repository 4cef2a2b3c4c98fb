// Jobs that all write one counter. scripts/prove expects ThreadSanitizer to report it.

#include <cstdio>

#include "jobs/cores.hpp"
#include "jobs/task_graph.hpp"

int main() {
  using namespace loam::jobs;
  const ThreadAllowance allowance(8);
  Executor executor({.threads = 8, .schedule = Schedule::delayed});
  TaskGraph graph(executor);
  std::size_t shared = 0;
  graph.parallel("race", {}, [] { return 64; }, [&](std::size_t job) { shared += job; });
  for (int tick = 0; tick < 20; ++tick) graph.run(true);
  std::printf("%zu\n", shared);
}
