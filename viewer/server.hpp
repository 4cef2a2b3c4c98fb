#pragma once

#include <memory>
#include <string>

#include "viewer/api.hpp"

namespace loam::viewer {

// Serves the page and its requests on loopback, to whoever knows the address.
class Server {
 public:
  // Takes the port, or with 0 any free one. Throws InputError if it cannot.
  explicit Server(int port);
  ~Server();

  int port() const;
  // It holds a random token.
  std::string address() const;
  // Answers on threads of its own for as long as `meanwhile` takes, which must call Api::work.
  void serve(Api& api, FunctionRef<void()> meanwhile);

 private:
  class Http;
  std::unique_ptr<Http> http_;
};

}  // namespace loam::viewer
