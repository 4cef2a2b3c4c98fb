// The only file that knows MPI. Its default error handler ends the job, so no result is checked here.

#include "cli/cluster.hpp"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

#include "cli/messages.hpp"
#include "jobs/cores.hpp"

namespace loam::cli {
namespace {

constexpr int leader = 0;
constexpr int message_tag = 1;
constexpr int farewell_tag = 2;

struct Message {
  int source;
  int tag;
  std::string text;
};

void send(int rank, int tag, const std::string& text) {
  MPI_Send(text.data(), static_cast<int>(text.size()), MPI_CHAR, rank, tag, MPI_COMM_WORLD);
}

// It polls, since a blocking receive would spin on a core that a world could use.
Message receive(int source) {
  MPI_Status status;
  for (int arrived = 0; MPI_Iprobe(source, MPI_ANY_TAG, MPI_COMM_WORLD, &arrived, &status), arrived == 0;) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  int size = 0;
  MPI_Get_count(&status, MPI_CHAR, &size);
  Message message{status.MPI_SOURCE, status.MPI_TAG, std::string(size, '\0')};
  MPI_Recv(message.text.data(), size, MPI_CHAR, message.source, message.tag, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
  return message;
}

unsigned share_of_host() {
  const std::vector<int> mask = jobs::cpus_in_mask();
  std::vector<int> users(jobs::most_cpus);
  for (const int cpu : mask) users[cpu] = 1;
  MPI_Comm host{};
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Allreduce(MPI_IN_PLACE, users.data(), jobs::most_cpus, MPI_INT, MPI_SUM, host);
  MPI_Comm_free(&host);
  return std::min(jobs::fair_share(mask, users), jobs::usable_cores());
}

class MpiCluster : public Cluster {
 public:
  MpiCluster() {
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &thread_level_);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
    own_cores_ = share_of_host();
  }

  // However a rank ends, nobody is left waiting for it.
  ~MpiCluster() override {
    if (rank_ == leader) {
      answer_all([](const std::string& /*question*/) { return std::string(); });
    } else {
      send(leader, farewell_tag, "");
    }
    MPI_Finalize();
  }

  bool lets_threads_take_turns() const { return thread_level_ >= MPI_THREAD_SERIALIZED; }
  bool leads() const override { return rank_ == leader; }
  unsigned ranks() const override { return ranks_; }
  unsigned own_cores() const override { return own_cores_; }
  void serve(FunctionRef<std::string(const std::string&)> answer) override { answer_all(answer); }

  std::string ask(const std::string& question) override {
    const std::scoped_lock lock(mutex_);
    send(leader, message_tag, question);
    return receive(leader).text;
  }

 private:
  void answer_all(FunctionRef<std::string(const std::string&)> answer) {
    while (departed_ < ranks_ - 1) {
      const Message message = receive(MPI_ANY_SOURCE);
      if (message.tag == farewell_tag) {
        ++departed_;
        continue;
      }
      try {
        send(message.source, message_tag, answer(message.text));
      } catch (...) {
        send(message.source, message_tag, "");
        throw;
      }
    }
  }

  int thread_level_ = MPI_THREAD_SINGLE;
  int rank_ = 0;
  int ranks_ = 1;
  unsigned own_cores_ = 1;
  int departed_ = 0;
  std::mutex mutex_;
};

}  // namespace

std::unique_ptr<Cluster> join_cluster() {
  if (!is_one_of_several_tasks()) return nullptr;
  auto cluster = std::make_unique<MpiCluster>();
  if (!cluster->lets_threads_take_turns()) {
    throw std::runtime_error(
        "this MPI does not grant MPI_THREAD_SERIALIZED, which a sweep needs; use another, or --shard in its "
        "place");
  }
  if (cluster->ranks() == 1) {
    warn(
        "this rank started as an MPI singleton and sees no other, so it runs the whole sweep alone; start it "
        "with the mpirun of the MPI that loam was built with, or with srun --mpi=pmix");
  }
  return cluster;
}

}  // namespace loam::cli
