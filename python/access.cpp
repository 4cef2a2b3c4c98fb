#include "python/access.hpp"

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <exception>
#include <thread>

namespace loam::python {
namespace {

std::atomic<int> threads_at_work = 0;

const void* this_thread() {
  static thread_local const char mark = 0;
  return &mark;
}

// The main thread's stack grows by itself, and threading.stack_size() can make that of any other tiny.
bool has_enough_stack() {
  constexpr std::size_t enough = 1 << 20;
  std::size_t size = enough;
  if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
  }
  return size >= enough;
}

// Before Python 3.14, a thread that wants the GIL of an ended interpreter is unwound, which C++ frames do not
// survive. So it stays here instead, as it does in later versions.
auto unless_python_ends(auto wants_the_gil) {
  try {
    return wants_the_gil();
  } catch (...) {
    for (;;) pause();
  }
}

}  // namespace

Door::Visit::Visit(Door& door) : door_(door) {
  static thread_local const bool fits = has_enough_stack();
  if (!fits)
    throw std::runtime_error("a thread that uses a world needs a stack of 1 MB; see threading.stack_size");
  if (door.visitor_.compare_exchange_strong(earlier_, this)) return;
  if (earlier_ != this_thread())
    throw BusyError(
        "another thread is using this world; use each from one thread at a time, and make forks for threads "
        "before they start");
  door.visitor_ = this;
}

void Door::Visit::pause_for(const std::function<void()>& work) {
  door_.visitor_ = this_thread();
  work();
  door_.visitor_ = this;
}

void without_gil(const std::function<void()>& work) {
  ++threads_at_work;
  PyThreadState* const state = PyEval_SaveThread();
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  --threads_at_work;
  unless_python_ends([&] { PyEval_RestoreThread(state); });
  if (failure) std::rethrow_exception(failure);
}

bool call_back(PyObject* function, std::uint64_t first, std::uint64_t second) {
  return unless_python_ends([&] {
    PyObject* const result = PyObject_CallFunction(function, "KK", first, second);
    Py_DecRef(result);
    return result != nullptr;
  });
}

void wait_for_work_at_exit() {
  pthread_atfork(nullptr, nullptr, [] { threads_at_work = 0; });
  Py_AtExit([] {
    while (threads_at_work > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
}

}  // namespace loam::python
