#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/result.h"
#include "integrations/commit_status.h"
#include "reconciler/daemon/live_status.h"
#include "reconciler/daemon/observer.h"

namespace topickeeper {

struct ServerOptions {
  std::string listen = "127.0.0.1:8080";  // HOST:PORT; port 0 picks a free one, which is logged
  bool json_logs = false;
  // Called for each webhook, so that the secret can be rotated. Without it, /webhook is off.
  std::function<Result<std::string>()> webhook_secret{};
  std::function<void()> on_push{};  // called on a server thread for each accepted webhook
  std::function<LiveStatus()> live_status = [] {
    return LiveStatus();
  };  // called on a server thread
  std::string version{};
  std::optional<CommitStatusApi> commit_status{};
  std::string notify_url_file{};  // without one, there are no notifications
};

// Starts the observer that logs to standard error, keeps the metrics, serves HTTP, and reports to
// systemd, the git server and a chat server.
Result<std::unique_ptr<Observer>> start_server(ServerOptions options);

}  // namespace topickeeper
