#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "reconciler/server/http_server.h"
#include "reconciler/server/metrics.h"
#include "reconciler/server/server.h"
#include "reconciler/server/status_store.h"

namespace topickeeper {

// The headers that every reply carries.
std::map<std::string, std::string> security_headers();

// Answers each path from memory. Safe to use from several threads.
class Routes {
 public:
  Routes(const ServerOptions& options, const StatusStore& store, Metrics& metrics)
      : options_(options), store_(store), metrics_(metrics) {}

  RouteResult route(const IncomingRequest& request);

 private:
  HttpReply get(std::string_view path);
  RouteResult webhook(const IncomingRequest& request);

  const ServerOptions& options_;
  const StatusStore& store_;
  Metrics& metrics_;
  // A large status takes megabytes to render, so requests take turns.
  std::timed_mutex rendering_;
};

}  // namespace topickeeper
