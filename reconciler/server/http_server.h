#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/result.h"
#include "reconciler/server/connection_limits.h"

struct MHD_Connection;
struct MHD_Daemon;

namespace topickeeper {

// A request whose headers have arrived. It is valid only during the call that it is passed to.
struct IncomingRequest {
  std::string_view method;
  std::string_view path;
  MHD_Connection* connection;

  std::optional<std::string_view> header(const char* name) const;
  std::optional<int64_t> content_length() const;
  bool body_is_too_large() const;
};

struct HttpReply {
  int status = 200;
  std::string body{};
  std::map<std::string, std::string> headers{};
};

HttpReply text_reply(int status, std::string_view line);

// Takes a request's body piece by piece. Either `finish` or `abort` is then called, once.
class BodyReader {
 public:
  virtual ~BodyReader() = default;
  virtual void read(std::string_view piece) = 0;
  virtual HttpReply finish() = 0;
  // The connection ended before the whole body had arrived.
  virtual void abort() = 0;
};

// The reply to a request, or a reader if the reply depends on the body.
using RouteResult = std::variant<HttpReply, std::unique_ptr<BodyReader>>;

// Serves HTTP with libmicrohttpd. Each connection has a thread and carries one request.
class HttpServer {
 public:
  using Router = std::function<RouteResult(const IncomingRequest&)>;

  // `route` is called from several threads at once. `headers` are added to each of its replies.
  HttpServer(Router route, std::map<std::string, std::string> headers)
      : route_(std::move(route)), headers_(std::move(headers)) {}
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  // Takes HOST:PORT, and returns it with the port that was bound.
  Result<std::string> start(const std::string& address);

 private:
  struct Callbacks;

  Router route_;
  std::map<std::string, std::string> headers_;
  ConnectionLimits limits_;
  std::vector<MHD_Daemon*> daemons_;  // one for each address
};

}  // namespace topickeeper
