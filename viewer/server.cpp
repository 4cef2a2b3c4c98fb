// The only file that knows libmicrohttpd.
//
// Loopback is open to every user of the machine, and through their browser to every web page. So each path
// begins with a token, the Host must be loopback, which a rebound name is not, and an Origin must be that
// host. Until a connection has shown the token it is a stranger, and gets little memory and no lasting place.

#include "viewer/server.hpp"

#include <fmt/format.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <memory>
#include <optional>
#include <random>
#include <system_error>

#include "core/text.hpp"
#include "viewer/page_files.hpp"

namespace loam::viewer {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr std::size_t largest_body = 64'000;
// A browser sends the cookies of every local site, whatever its port, and the library keeps them twice.
constexpr std::size_t room_for_headers = 2 << 20;
constexpr std::size_t most_strangers = 32;
constexpr unsigned most_connections = 256;  // Each has a thread, and a browser opens six.
constexpr unsigned idle_seconds = 60;

struct Reply {
  unsigned status;
  std::string body;
  const char* type = "text/plain; charset=utf-8";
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

const char* header_of(MHD_Connection* connection, const char* name) {
  return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

int socket_of(MHD_Connection* connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

MHD_Result send(MHD_Connection* connection, Reply reply) {
  auto body = std::make_unique<std::string>(std::move(reply.body));
  MHD_Response* const response = MHD_create_response_from_buffer_with_free_callback_cls(
      body->size(), body->data(), [](void* it) { delete static_cast<std::string*>(it); }, body.get());
  if (response == nullptr) return MHD_NO;
  std::ignore = body.release();
  for (const auto& [name, value] :
       {std::pair("Content-Type", reply.type),
        {"Content-Security-Policy",
         "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
        {"Cache-Control", "no-store"},
        {"Referrer-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"}})
    MHD_add_response_header(response, name, value);
  const MHD_Result result = MHD_queue_response(connection, reply.status, response);
  MHD_destroy_response(response);
  return result;
}

// The sockets that have not shown the token. A new one drops the oldest, so that they cannot keep a page out.
class Strangers {
 public:
  void add(int socket) {
    const std::scoped_lock lock(mutex_);
    sockets_.push_back(socket);
    if (sockets_.size() <= most_strangers) return;
    shutdown(sockets_.front(), SHUT_RDWR);
    sockets_.pop_front();
  }

  void forget(int socket) {
    const std::scoped_lock lock(mutex_);
    std::erase(sockets_, socket);
  }

 private:
  std::mutex mutex_;
  std::deque<int> sockets_;
};

// What the library's threads call.
class Site {
 public:
  Site(Api& api, std::string root) : api_(api), root_(std::move(root)) {}

  static void on_connection(void* site, MHD_Connection* connection, void** /*context*/,
                            MHD_ConnectionNotificationCode event) {
    Strangers& strangers = static_cast<Site*>(site)->strangers_;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
      strangers.add(socket_of(connection));
    } else {
      strangers.forget(socket_of(connection));
    }
  }

  // Called for the headers, for each piece of the body, and once more. The context holds the body.
  static MHD_Result on_request(void* site, MHD_Connection* connection, const char* path, const char* method,
                               const char* /*version*/, const char* piece, std::size_t* size,
                               void** context) {
    auto& self = *static_cast<Site*>(site);
    auto* const body = static_cast<std::string*>(*context);
    if (body == nullptr) {
      if (auto refusal = self.refusal_of(connection, path)) return send(connection, std::move(*refusal));
      self.strangers_.forget(socket_of(connection));
      *context = new std::string;
      return MHD_YES;
    }
    if (*size == 0) return send(connection, self.reply_to(method, path + self.root_.size(), *body));
    if (body->size() <= largest_body) body->append(piece, *size);
    *size = 0;
    return MHD_YES;
  }

  static void on_request_end(void* /*site*/, MHD_Connection* /*connection*/, void** context,
                             MHD_RequestTerminationCode /*how*/) {
    delete static_cast<std::string*>(std::exchange(*context, nullptr));
  }

 private:
  std::optional<Reply> refusal_of(MHD_Connection* connection, std::string_view path) const {
    const char* const host = header_of(connection, "Host");
    const char* const origin = header_of(connection, "Origin");
    if (host == nullptr || !is_loopback(host)) return Reply{403, "the Host must be 127.0.0.1 or localhost"};
    if (origin != nullptr && origin != fmt::format("http://{}", host))
      return Reply{403, "other pages may not use this viewer"};
    if (starts_with_secret(path, root_)) return std::nullopt;
    return Reply{403,
                 "this needs the whole address that loam view printed, with its token and its last slash"};
  }

  Reply reply_to(std::string_view method, std::string_view name, std::string_view body) const {
    const PageFile* const file = page_file(name);
    if (file == nullptr && !Api::knows(name)) return {404, "the viewer has no such thing"};
    if (const char* wanted = file ? "GET" : "POST"; method != wanted)
      return {405, fmt::format("this takes {}", wanted)};
    if (file) return {200, std::string(file->text), type_of(file->name)};
    if (body.size() > largest_body)
      return {413, fmt::format("this request is too large: the limit is {} kB", largest_body / 1000)};
    try {
      return {200, api_.answer(name, body), "application/octet-stream"};
    } catch (const InputError& fault) {
      return {400, fault.what()};
    } catch (const Mailbox::Closed& closed) {
      return {503, closed.what()};
    } catch (const std::exception& failure) {
      return {500, failure.what()};
    }
  }

  Api& api_;
  std::string root_;
  Strangers strangers_;
};

}  // namespace

Server::Server(int port)
    : root_('/' + random_token() + '/'), socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in place{.sin_family = AF_INET,
                    .sin_port = htons(static_cast<std::uint16_t>(port)),
                    .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* const address = reinterpret_cast<sockaddr*>(&place);
  socklen_t size = sizeof place;
  const int yes = 1;
  if (socket_ < 0 || setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      bind(socket_, address, size) != 0 || listen(socket_, SOMAXCONN) != 0 ||
      getsockname(socket_, address, &size) != 0) {
    const std::string cause = std::generic_category().message(errno);
    close(socket_);
    throw InputError(fmt::format(
        "cannot listen on port {}: {}; choose another, or leave --port out for any free one", port, cause));
  }
  port_ = ntohs(place.sin_port);
}

Server::~Server() { close(socket_); }

std::string Server::address() const { return fmt::format("http://{}:{}{}", loopback, port_, root_); }

void Server::serve(Api& api, FunctionRef<void()> meanwhile) {
  Site site(api, root_);
  // clang-format off
  const std::unique_ptr<MHD_Daemon, decltype(&MHD_stop_daemon)> daemon(MHD_start_daemon(
      MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, nullptr, nullptr,
      &Site::on_request, &site,
      MHD_OPTION_LISTEN_SOCKET, std::exchange(socket_, -1),
      MHD_OPTION_NOTIFY_CONNECTION, &Site::on_connection, &site,
      MHD_OPTION_NOTIFY_COMPLETED, &Site::on_request_end, &site,
      MHD_OPTION_CONNECTION_MEMORY_LIMIT, room_for_headers,
      MHD_OPTION_CONNECTION_LIMIT, most_connections,
      MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
      MHD_OPTION_END), MHD_stop_daemon);
  // clang-format on
  if (!daemon) throw std::system_error(errno, std::generic_category(), "cannot start the viewer's server");
  meanwhile();
}

}  // namespace loam::viewer
