#pragma once

#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/function_ref.hpp"

namespace loam::cli {

// The ranks that mpirun started. Rank 0 leads: the others ask, and it answers.
class Cluster {
 public:
  virtual ~Cluster() = default;

  virtual bool leads() const = 0;
  virtual unsigned ranks() const = 0;
  // The cores of this rank's CPU mask, less what it owes to ranks whose masks overlap it.
  virtual unsigned own_cores() const = 0;

  // For the leader, on any one thread. Returns once every other rank has left.
  virtual void serve(FunctionRef<std::string(const std::string&)> answer) = 0;
  // For the others, from any thread. A leader that has given up answers with nothing.
  virtual std::string ask(const std::string& question) = 0;
};

// Null for a lone process. A build without MPI throws InputError for any other. The build picks mpi/ or
// no_mpi/.
std::unique_ptr<Cluster> join_cluster();

// Whether a launcher started this process, and does not say that it started no other.
inline bool is_one_of_several_tasks() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets a variable.
  const auto variable = [](const char* name) { return std::getenv(name); };
  if (!variable("OMPI_COMM_WORLD_SIZE") && !variable("PMIX_RANK") && !variable("PMI_RANK")) return false;
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* tasks = variable(name)) return std::string_view(tasks) != "1";
  }
  return true;
}

}  // namespace loam::cli
