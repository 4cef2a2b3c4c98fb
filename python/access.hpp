// What keeps Python's threads, and its end, from harming a world.

#pragma once

#include <Python.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <stdexcept>

namespace loam::python {

class BusyError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Lets one call at a time use a world.
class Door {
 public:
  // Throws BusyError if another call is inside, or if this thread has too little stack for a tick.
  class Visit {
   public:
    explicit Visit(Door& door);
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() { door_.visitor_ = earlier_; }

    // Meanwhile this thread may come in again, as a callback or a signal handler does. No other may.
    void pause_for(const std::function<void()>& work);

   private:
    Door& door_;
    const void* earlier_ = nullptr;
  };

 private:
  std::atomic<const void*> visitor_ = nullptr;  // Stands for a thread that has paused, or else is the Visit.
};

// The work must not touch Python. If the interpreter has ended meanwhile, this never returns.
void without_gil(const std::function<void()>& work);

// Calls Python code with two numbers, and returns whether it raised nothing. If the interpreter ends
// meanwhile, this never returns either.
bool call_back(PyObject* function, std::uint64_t first, std::uint64_t second);

// Has the process wait for such work before it exits, since a daemon thread may be in the middle of a tick.
void wait_for_work_at_exit();

}  // namespace loam::python
