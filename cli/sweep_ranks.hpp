#pragma once

#include "cli/cluster.hpp"
#include "studies/sweep/sweep.hpp"

// Who does a sweep's runs. Only the leader has the folder: the others ask it for runs, and send it their
// results and their tables.
namespace loam::cli {

// Both return when no run is left, or a signal has come. A lone process leads without a cluster.
void lead_sweep(const studies::SweepPlan& plan, const Options& options, studies::RunQueue& queue,
                const studies::TableParts& parts, Cluster* cluster);
void follow_sweep(const studies::SweepPlan& plan, const Options& options, Cluster& cluster);

}  // namespace loam::cli
