#include "reconciler/server/http_server.h"

#include <csignal>
#include <cstring>

#include <sys/socket.h>
#include <unistd.h>

#include "base/net/address.h"
#include "base/text.h"
#include "reconciler/server/limited_stream.h"

namespace topickeeper {
namespace {

constexpr size_t most_http_clients = 64;
constexpr size_t largest_http_head = 16UL << 10;
constexpr std::chrono::seconds time_for_http_head{5};
constexpr std::chrono::seconds time_for_http_rest{10};

// Unlike cpp-httplib's default, SO_REUSEPORT, this does not let two daemons share a port.
void reuse_address_only(int socket) {
  const int on = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
}

// Each of these would let a small request cost much memory or time.
void drop_costly_features(httplib::Request& request) {
  request.ranges.clear();
  for (const char* header : {"Accept-Encoding", "Content-Encoding", "Content-Type"}) {
    request.headers.erase(header);
  }
}

// Signals are for the daemon's own thread.
std::thread thread_without_signals(std::function<void()> work) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  std::thread thread(std::move(work));
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

}  // namespace

HttpServer::~HttpServer() {
  if (!acceptor_.joinable()) return;
  stopping_ = true;
  shutdown(svr_sock_, SHUT_RDWR);
  acceptor_.join();
  for (Client& client : clients_) dismiss(client);
  close(svr_sock_);
}

Result<std::string> HttpServer::start(const std::string& address) {
  const auto parsed = parse_host_port(address);
  if (!parsed || parsed->host.empty()) {
    return fail(Error{fmt::format("cannot listen on '{}': it is not HOST:PORT", printable(address)),
                      "for example, --listen 127.0.0.1:8080"});
  }

  set_socket_options(reuse_address_only);
  errno = 0;
  int port = parsed->port;
  if (port == 0) {
    port = bind_to_any_port(parsed->host);
  } else if (!bind_to_port(parsed->host, port)) {
    port = -1;
  }
  if (port < 0) {
    const char* reason = errno == 0 ? "no such host" : std::strerror(errno);
    return fail(Error{fmt::format("cannot listen on {}: {}", printable(address), reason),
                      "choose another address with --listen HOST:PORT"});
  }
  ::listen(svr_sock_, SOMAXCONN);  // cpp-httplib's backlog of 5 drops probes in a burst
  acceptor_ = thread_without_signals([this] { accept_clients(); });
  return to_string(HostPort{parsed->host, port});
}

void HttpServer::accept_clients() {
  while (!stopping_) {
    const int socket = accept4(svr_sock_, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket >= 0) {
      admit(socket);
    } else if (!stopping_) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));  // out of descriptors, probably
    }
  }
}

void HttpServer::admit(int socket) {
  clients_.remove_if([](Client& client) {
    if (!client.finished) return false;
    dismiss(client);
    return true;
  });
  if (clients_.size() == most_http_clients) {
    dismiss(clients_.front());
    clients_.pop_front();
  }
  Client& client = clients_.emplace_back();
  client.socket = socket;
  try {
    client.thread = std::thread([this, &client] { answer(client); });
  } catch (const std::system_error&) {
    close(socket);
    clients_.pop_back();
  }
}

void HttpServer::answer(Client& client) {
  LimitedStream stream(client.socket);
  stream.allow(largest_http_head, time_for_http_head);
  bool closed = false;
  try {
    process_request(stream, true, closed, [&](httplib::Request& request) {
      drop_costly_features(request);
      stream.allow(largest_body, time_for_http_rest);
    });
    stream.linger();
  } catch (const std::exception&) {
    // A request that the parser chokes on loses its connection, and nothing else.
  }
  shutdown(client.socket, SHUT_RDWR);
  client.finished = true;
}

void HttpServer::dismiss(Client& client) {
  shutdown(client.socket, SHUT_RDWR);
  client.thread.join();
  close(client.socket);
}

}  // namespace topickeeper
