#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "cluster/ports.h"
#include "report/status/status.h"

namespace topickeeper {

// Where the daemon's loop reports to. Calls come from that one thread, and return quickly.
class Observer : public virtual Port {
 public:
  // Also logs what is new in it: a revision, leadership, a problem, a refusal, a conflict.
  virtual void publish(DaemonStatus status) = 0;
  virtual void reconciled(std::chrono::duration<double> took, bool succeeded) = 0;
  virtual void changed(const AppliedChange& change) = 0;
  virtual void note(std::string_view message) = 0;
  // The loop is still turning.
  virtual void heartbeat() = 0;
};

struct ServerOptions {
  std::string listen = "127.0.0.1:8080";  // HOST:PORT; port 0 picks a free one, which is logged
  bool json_logs = false;
  std::string webhook_secret{};  // without one, /webhook is off
  std::function<void()> on_push{};
  std::string version{};
};

// Logs to standard error, keeps the metrics, serves the routes and notifies systemd.
Result<std::unique_ptr<Observer>> start_server(ServerOptions options);

}  // namespace topickeeper
