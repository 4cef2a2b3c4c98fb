#pragma once

#include <cstdlib>
#include <memory>
#include <optional>
#include <string>

#include "core/function_ref.hpp"

namespace loam::cli {

// The ranks that mpirun started. Rank 0 leads: the others ask, and it answers.
class Cluster {
 public:
  virtual ~Cluster() = default;

  virtual bool leads() const = 0;
  virtual unsigned ranks() const = 0;
  virtual unsigned ranks_on_this_host() const = 0;

  // For the leader, on any one thread. Returns once every other rank has left.
  virtual void serve(FunctionRef<std::string(const std::string&)> answer) = 0;
  // For the others, from any thread. A leader that has given up answers with nothing.
  virtual std::string ask(const std::string& question) = 0;
};

// Null outside mpirun. A build without MPI throws InputError inside it. The build picks mpi/ or no_mpi/.
std::unique_ptr<Cluster> join_cluster();

inline bool is_under_mpirun() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets a variable.
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  return is_set("OMPI_COMM_WORLD_SIZE") || is_set("PMIX_RANK") || is_set("PMI_RANK");
}

}  // namespace loam::cli
