#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/list.hpp"
#include "core/pages.hpp"

namespace loam::jobs {

// One list of requests per job. Jobs fill their own lists in any order; a serial phase reads them by job
// number, so scheduling never picks an order. The lists keep their memory from tick to tick.
template <class Request>
class JobBuffers {
 public:
  // Makes room for this many jobs. Call it before they start.
  void prepare(std::size_t jobs) {
    make_room_for(lists_, jobs);
    jobs_ = std::max(jobs_, jobs);
  }

  std::vector<Request>& operator[](std::size_t job) { return lists_[job].requests; }

  // Applies every request, by job and then in the order of writing, and leaves the lists empty.
  template <class Apply>
  void drain(Apply&& apply) {
    for (std::size_t job = 0; job < jobs_; ++job) {
      std::vector<Request>& requests = lists_[job].requests;
      if (requests.empty()) continue;  // Not writing keeps the line in its job's cache.
      for (const Request& request : requests) apply(request);
      requests.clear();
    }
    jobs_ = 0;
  }

  std::uint64_t held_bytes() const {
    std::uint64_t bytes = resident_bytes_of(lists_);
    for (const Buffer& list : lists_) bytes += resident_bytes_of(list.requests);
    return bytes;
  }

 private:
  struct alignas(64) Buffer {
    List<Request> requests;
  };

  std::vector<Buffer> lists_;
  std::size_t jobs_ = 0;
};

}  // namespace loam::jobs
