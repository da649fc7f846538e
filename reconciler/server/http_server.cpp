#include "reconciler/server/http_server.h"

#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <microhttpd.h>

#include "base/net/address.h"
#include "base/net/listen.h"
#include "base/text.h"

namespace topickeeper {
namespace {

constexpr size_t max_header_bytes = 16UL << 10;
constexpr int64_t max_body_bytes = 25L << 20;  // GitHub's limit for a webhook
// libmicrohttpd keeps its index of the headers here too, so this must exceed `max_header_bytes`
// many times over. If the headers do not fit, it answers 431 by itself.
constexpr size_t memory_per_connection = 256UL << 10;

struct Exchange {
  RouteResult result;
  int64_t body_bytes = 0;

  BodyReader* reader() const {
    const auto* found = std::get_if<std::unique_ptr<BodyReader>>(&result);
    return found ? found->get() : nullptr;
  }
};

}  // namespace

std::optional<std::string_view> IncomingRequest::header(const char* name) const {
  const char* value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
  return value ? std::optional(trim(value)) : std::nullopt;
}

std::optional<int64_t> IncomingRequest::content_length() const {
  return parse_integer(header("Content-Length").value_or(""));
}

bool IncomingRequest::body_is_too_large() const {
  return content_length().value_or(0) > max_body_bytes;
}

HttpReply text_reply(int status, std::string_view line) {
  return {status, fmt::format("{}\n", line), {{"Content-Type", "text/plain; charset=utf-8"}}};
}

struct HttpServer::Callbacks {
  static void on_connection(void* server, MHD_Connection* connection, void** /*state*/,
                            MHD_ConnectionNotificationCode event) {
    ConnectionLimits& limits = static_cast<HttpServer*>(server)->limits_;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) return limits.closed(connection);
    limits.opened(
        connection,
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
  }

  // Called for the headers, then for each piece of the body, and then once more with no data.
  // MHD_NO closes the connection.
  static MHD_Result on_request(void* context, MHD_Connection* connection, const char* path,
                               const char* method, const char* /*version*/, const char* data,
                               size_t* size, void** state) {
    HttpServer& server = *static_cast<HttpServer*>(context);
    auto* exchange = static_cast<Exchange*>(*state);
    try {
      if (!exchange) return on_headers(server, {method, path, connection}, *state);
      BodyReader* reader = exchange->reader();
      if (*size == 0) {
        if (reader) exchange->result = reader->finish();
        return send(server, connection, std::get<HttpReply>(std::move(exchange->result)));
      }
      const std::string_view piece(data, std::exchange(*size, 0));
      exchange->body_bytes += std::ssize(piece);
      if (exchange->body_bytes > max_body_bytes) return MHD_NO;
      if (reader) reader->read(piece);
      return MHD_YES;
    } catch (const std::exception&) {
      return MHD_NO;
    }
  }

  static MHD_Result on_headers(HttpServer& server, const IncomingRequest& request, void*& state) {
    MHD_Connection* connection = request.connection;
    server.limits_.headers_received(connection);
    const auto* info = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE);
    if (info->header_size > max_header_bytes)
      return send(server, connection, {MHD_HTTP_BAD_REQUEST});

    RouteResult result = server.route_(request);
    // Closing with unread input resets the connection, and the client may lose the reply. So the
    // body is read first even if nothing needs it, unless its size is what is wrong.
    auto* reply = std::get_if<HttpReply>(&result);
    if (reply && (request.body_is_too_large() || reply->status == MHD_HTTP_LENGTH_REQUIRED))
      return send(server, connection, std::move(*reply));
    state = new Exchange{std::move(result)};
    return MHD_YES;
  }

  static void on_request_ended(void* /*context*/, MHD_Connection* /*connection*/, void** state,
                               MHD_RequestTerminationCode /*reason*/) {
    const std::unique_ptr<Exchange> exchange(
        static_cast<Exchange*>(std::exchange(*state, nullptr)));
    if (exchange && exchange->reader()) exchange->reader()->abort();
  }

  static MHD_Result send(const HttpServer& server, MHD_Connection* connection, HttpReply reply) {
    reply.headers.insert(server.headers_.begin(), server.headers_.end());
    reply.headers["Connection"] = "close";
    MHD_Response* response = MHD_create_response_from_buffer(reply.body.size(), reply.body.data(),
                                                             MHD_RESPMEM_MUST_COPY);
    if (!response) return MHD_NO;
    for (const auto& [name, value] : reply.headers)
      MHD_add_response_header(response, name.c_str(), value.c_str());
    const MHD_Result queued = MHD_queue_response(connection, reply.status, response);
    MHD_destroy_response(response);
    return queued;
  }
};

HttpServer::~HttpServer() {
  for (MHD_Daemon* daemon : daemons_) MHD_stop_daemon(daemon);
}

Result<std::string> HttpServer::start(const std::string& address) {
  const auto parsed = parse_host_port(address);
  if (!parsed || parsed->host.empty()) {
    return fail(Error{fmt::format("cannot listen on '{}': it is not HOST:PORT", printable(address)),
                      "for example, --listen 127.0.0.1:8080"});
  }

  const auto cannot_listen = [&](std::string_view reason) {
    return fail(Error{fmt::format("cannot listen on {}: {}", printable(address), reason),
                      "choose another address with --listen HOST:PORT"});
  };
  const auto listening = listen_addresses(parsed->host).and_then([&](const auto& addresses) {
    return listen_on(addresses, parsed->port);
  });
  if (!listening) return cannot_listen(listening.error().message);
  for (const FileDescriptor& socket : listening->sockets) {
    const int owned = ::fcntl(socket.get(), F_DUPFD_CLOEXEC, 0);  // libmicrohttpd closes it
    if (owned < 0) return cannot_listen(std::strerror(errno));
    constexpr unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION |
                               MHD_USE_ITC | MHD_USE_SUPPRESS_DATE_NO_CLOCK;
    MHD_Daemon* daemon =
        MHD_start_daemon(flags, 0, nullptr, nullptr, &Callbacks::on_request, this,   //
                         MHD_OPTION_LISTEN_SOCKET, owned,                            //
                         MHD_OPTION_CONNECTION_MEMORY_LIMIT, memory_per_connection,  //
                         MHD_OPTION_STRICT_FOR_CLIENT, -1,  // a probe may send no Host header
                         MHD_OPTION_NOTIFY_CONNECTION, &Callbacks::on_connection, this,    //
                         MHD_OPTION_NOTIFY_COMPLETED, &Callbacks::on_request_ended, this,  //
                         MHD_OPTION_END);
    if (!daemon) return cannot_listen(std::strerror(errno));
    daemons_.push_back(daemon);
  }
  return to_string(HostPort{parsed->host, listening->port});
}

}  // namespace topickeeper
