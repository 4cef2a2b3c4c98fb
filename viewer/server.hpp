#pragma once

#include <string>

#include "viewer/api.hpp"

namespace loam::viewer {

// Serves the page and its requests on loopback, to whoever knows the address.
class Server {
 public:
  // Takes the port, or with 0 any free one. Throws InputError if it cannot.
  explicit Server(int port);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  int port() const { return port_; }
  // It holds a random token.
  std::string address() const;
  // Answers on threads of its own for as long as `meanwhile` takes, which must call Api::work. Only once.
  void serve(Api& api, FunctionRef<void()> meanwhile);

 private:
  std::string root_;  // The path that all others begin with.
  int socket_;
  int port_ = 0;
};

}  // namespace loam::viewer
