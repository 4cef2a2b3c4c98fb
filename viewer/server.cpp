// The only file that knows cpp-httplib.
//
// Loopback is open to every user of the machine, and through their browser to every web page. So each path
// begins with a token, the Host must be loopback, which a rebound name is not, and an Origin must be that
// host.

#include "viewer/server.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <httplib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <random>
#include <system_error>
#include <thread>

#include "core/text.hpp"
#include "viewer/page_files.hpp"

namespace loam::viewer {
namespace {

using httplib::Request;
using httplib::Response;

constexpr const char* loopback = "127.0.0.1";
constexpr const char* plain_text = "text/plain; charset=utf-8";
constexpr std::size_t largest_body = 64'000;
constexpr std::size_t connections = 32;  // Each has a thread, and a browser opens six.

struct Refusal {
  int status;
  std::string reason;
};

std::string random_token() {
  std::random_device system("/dev/urandom");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", system(), system(), system(), system());
}

// It takes as long wherever they differ.
bool starts_with_secret(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size()) return false;
  int difference = 0;
  for (std::size_t i = 0; i < secret.size(); ++i) difference |= text[i] ^ secret[i];
  return difference == 0;
}

// With any port, since a tunnel may have another.
bool is_loopback(std::string_view host) {
  const std::size_t colon = host.find_last_not_of("0123456789");
  if (colon != std::string_view::npos && host[colon] == ':') host = host.substr(0, colon);
  return host == loopback || host == "[::1]" || lower_case(host) == "localhost";
}

const char* type_of(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

const PageFile* page_file(std::string_view name) {
  const auto found = std::ranges::find(page_files(), name.empty() ? "index.html" : name, &PageFile::name);
  return found == page_files().end() ? nullptr : &*found;
}

// The body is unread, and would be taken for the next request. A provider that fails closes the connection.
void refuse_and_close(const Refusal& refusal, Response& response) {
  response.status = refusal.status;
  response.set_header("Connection", "close");
  response.set_content_provider(
      refusal.reason.size(), plain_text,
      [text = refusal.reason](auto /*offset*/, auto /*length*/, httplib::DataSink& sink) {
        sink.write(text.data(), text.size());
        return false;
      });
}

// For what the library itself refuses.
void explain_refusal(const Request& /*request*/, Response& response) {
  if (response.has_header("Content-Type")) return;
  const bool is_too_large = response.status == 413 || response.status == 414;
  response.set_content(is_too_large
                           ? fmt::format("this request is too large: the limit is 8 kB for a line, and "
                                         "{} kB for a body of JSON",
                                         largest_body / 1000)
                           : "this request is malformed",
                       plain_text);
}

}  // namespace

class Server::Http {
 public:
  explicit Http(int wanted_port) {
    configure();
    const bool is_bound = wanted_port == 0 ? (port = server_.bind_to_any_port(loopback)) > 0
                                           : server_.bind_to_port(loopback, port = wanted_port);
    if (is_bound) return;
    throw InputError(
        fmt::format("cannot listen on port {}: {}; choose another, or leave --port out for any free one",
                    wanted_port, std::generic_category().message(errno)));
  }

  void serve(Api& api, FunctionRef<void()> meanwhile) {
    server_.Post(root + "[a-z]+",
                 [&](const Request& request, Response& response) { answer(api, request, response); });
    server_.Get(root + "[a-z.-]*", [&](const Request& request, Response& response) {
      const PageFile& file = *page_file(name_in(request));
      response.set_content(file.text.data(), file.text.size(), type_of(file.name));
    });
    std::future<bool> listening = std::async(std::launch::async, [&] { return server_.listen_after_bind(); });
    const auto has_ended = [&](int milliseconds) {
      return listening.wait_for(std::chrono::milliseconds(milliseconds)) == std::future_status::ready;
    };
    while (!server_.is_running() && !has_ended(1)) continue;  // Or it would not hear of a stop.
    const std::unique_ptr<httplib::Server, void (*)(httplib::Server*)> stopper(&server_,
                                                                               [](auto* it) { it->stop(); });
    meanwhile();
  }

  const std::string root = '/' + random_token() + '/';
  int port = 0;

 private:
  void configure() {
    // Its own options would let a second server share the port.
    server_.set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
      fcntl(socket, F_SETFD, FD_CLOEXEC);
    });
    server_.new_task_queue = [] { return new httplib::ThreadPool(connections); };
    server_.set_tcp_nodelay(true);
    server_.set_payload_max_length(largest_body);
    server_.set_keep_alive_max_count(10'000);
    server_.set_keep_alive_timeout(1);  // A stop waits so long for an idle page.
    server_.set_write_timeout(30);
    server_.set_default_headers({
        {"Content-Security-Policy",
         "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
        {"Cache-Control", "no-store"},
        {"Referrer-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"},
    });
    server_.set_error_handler(httplib::Server::Handler(explain_refusal));
    server_.set_pre_routing_handler([this](const Request& request, Response& response) {
      const std::optional<Refusal> refusal = refusal_of(request);
      if (refusal) refuse_and_close(*refusal, response);
      return refusal ? httplib::Server::HandlerResponse::Handled
                     : httplib::Server::HandlerResponse::Unhandled;
    });
  }

  std::string_view name_in(const Request& request) const {
    return std::string_view(request.path).substr(root.size());
  }

  std::optional<Refusal> refusal_of(const Request& request) const {
    const std::string host = request.get_header_value("Host");
    if (!is_loopback(host)) return Refusal{403, "the Host must be 127.0.0.1 or localhost"};
    if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)
      return Refusal{403, "other pages may not use this viewer"};
    if (!starts_with_secret(request.path, root))
      return Refusal{
          403, "this needs the whole address that loam view printed, with its token and its last slash"};
    const bool is_request = Api::knows(name_in(request));
    if (!is_request && page_file(name_in(request)) == nullptr)
      return Refusal{404, "the viewer has no such thing"};
    if (const char* method = is_request ? "POST" : "GET"; request.method != method)
      return Refusal{405, fmt::format("this takes {}", method)};
    // The library would not hold such a body to the limit.
    if (is_request && (!request.has_header("Content-Length") || request.has_header("Transfer-Encoding") ||
                       request.has_header("Content-Encoding")))
      return Refusal{411, "a body must be plain, and state its length"};
    return std::nullopt;
  }

  void answer(Api& api, const Request& request, Response& response) const {
    const auto refuse = [&](int status, const char* reason) {
      response.status = status;
      response.set_content(reason, plain_text);
    };
    try {
      response.body = api.answer(name_in(request), request.body);
      response.set_header("Content-Type", "application/octet-stream");
    } catch (const InputError& fault) {
      refuse(400, fault.what());
    } catch (const Mailbox::Closed& closed) {
      refuse(503, closed.what());
    } catch (const std::exception& failure) {
      refuse(500, failure.what());
    }
  }

  httplib::Server server_;
};

Server::Server(int port) : http_(std::make_unique<Http>(port)) {}
Server::~Server() = default;

int Server::port() const { return http_->port; }
std::string Server::address() const { return fmt::format("http://{}:{}{}", loopback, port(), http_->root); }
void Server::serve(Api& api, FunctionRef<void()> meanwhile) { http_->serve(api, meanwhile); }

}  // namespace loam::viewer
