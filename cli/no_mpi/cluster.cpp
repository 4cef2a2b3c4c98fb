#include "cli/cluster.hpp"

#include "loam/error.hpp"

namespace loam::cli {

std::unique_ptr<Cluster> join_cluster() {
  if (!is_one_of_several_tasks()) return nullptr;
  throw InputError(
      "this loam was built without MPI, so each rank would run the whole sweep; install Open MPI "
      "(libopenmpi-dev) and build again, or run it without mpirun");
}

}  // namespace loam::cli
