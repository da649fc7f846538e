#pragma once

#include <mutex>
#include <string>

#include <httplib.h>

#include "reconciler/daemon/observer.h"
#include "reconciler/server/metrics.h"
#include "reconciler/server/status_store.h"

namespace topickeeper {

// What each path answers. All of it comes from memory.
class Routes {
 public:
  Routes(const ServerOptions& options, const StatusStore& store, Metrics& metrics)
      : options_(options), store_(store), metrics_(metrics) {}

  void attach_to(httplib::Server& server);

 private:
  // False if there is no such page.
  bool get(const std::string& path, httplib::Response& response);
  void webhook(const httplib::Request& request, httplib::Response& response,
               const httplib::ContentReader& read_body);

  const ServerOptions& options_;
  const StatusStore& store_;
  Metrics& metrics_;
  // A large status takes megabytes to render, so requests take turns.
  std::timed_mutex rendering_;
};

}  // namespace topickeeper
