#include "reconciler/server/server.h"

#include <utility>

#include "integrations/systemd.h"
#include "reconciler/server/http_server.h"
#include "reconciler/server/log.h"
#include "reconciler/server/metrics.h"
#include "reconciler/server/routes.h"
#include "reconciler/server/status_log.h"
#include "reconciler/server/status_store.h"

namespace topickeeper {
namespace {

class ServerObserver : public Observer {
 public:
  explicit ServerObserver(ServerOptions options)
      : options_(std::move(options)),
        log_(options_.json_logs ? Log::Format::json : Log::Format::text),
        metrics_(options_.version),
        routes_(options_, store_, metrics_),
        http_([this](const IncomingRequest& request) { return routes_.route(request); },
              security_headers()) {}

  ~ServerObserver() override { systemd_.notify("STOPPING=1"); }

  Result<void> start() {
    const auto address = http_.start(options_.listen);
    if (!address) return fail(address.error());
    log_.write(Log::Level::info, "start", "listening on " + *address,
               {{"version", options_.version},
                {"webhook", options_.webhook_secret.empty() ? "off" : "on"}});
    // This does not wait for /readyz, because an outage of Kafka or git must not fail the unit.
    systemd_.notify("READY=1");
    return {};
  }

  void publish(DaemonStatus status) override {
    const auto before = store_.status();
    log_status_changes(log_, *before, status);
    if (status.sync != before->sync) {
      systemd_.notify(fmt::format("STATUS={}", to_string(status.sync)));
    }
    store_.set_status(std::move(status));
  }

  void reconciled(std::chrono::duration<double> took, bool succeeded) override {
    metrics_.count_reconcile(took.count(), succeeded);
  }

  void changed(const AppliedChange& change) override {
    log_.audit(change);
    metrics_.count_action(change.action, change.outcome);
    store_.add_change(to_recent_change(change));
  }

  void note(std::string_view message) override { log_.write(Log::Level::info, "note", message); }

  void heartbeat() override { systemd_.ping_watchdog(); }

 private:
  ServerOptions options_;
  Log log_;
  Systemd systemd_;
  StatusStore store_;
  Metrics metrics_;
  Routes routes_;
  HttpServer http_;  // last, so that its threads stop before the members that they use
};

}  // namespace

Result<std::unique_ptr<Observer>> start_server(ServerOptions options) {
  auto observer = std::make_unique<ServerObserver>(std::move(options));
  if (const auto started = observer->start(); !started) return fail(started.error());
  return observer;
}

}  // namespace topickeeper
