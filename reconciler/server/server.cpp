#include "reconciler/server/server.h"

#include <deque>
#include <list>
#include <mutex>

#include "base/encoding.h"
#include "base/hash.h"
#include "integrations/systemd.h"
#include "reconciler/server/feedback.h"
#include "reconciler/server/http_server.h"
#include "reconciler/server/log.h"
#include "reconciler/server/metrics.h"
#include "reconciler/server/webhook.h"
#include "report/status/json.h"
#include "report/status/page.h"
#include "report/status/style_sheet.h"
#include "report/status/text.h"

namespace topickeeper {
namespace {

// Passes the status and the recent changes from the daemon's thread to the HTTP threads. Readers
// get a snapshot, so that they do not hold the lock while they render it.
class StatusStore {
 public:
  std::shared_ptr<const DaemonStatus> status() const {
    const std::scoped_lock lock(mutex_);
    return status_;
  }

  // Newest first.
  std::vector<RecentChange> changes() const {
    const std::scoped_lock lock(mutex_);
    return {changes_.begin(), changes_.end()};
  }

  void set_status(DaemonStatus status) {
    auto snapshot = std::make_shared<const DaemonStatus>(std::move(status));
    const std::scoped_lock lock(mutex_);
    status_.swap(snapshot);
  }

  void add_change(RecentChange change) {
    const std::scoped_lock lock(mutex_);
    changes_.push_front(std::move(change));
    if (changes_.size() > max_changes) changes_.pop_back();
  }

 private:
  static constexpr size_t max_changes = 100;

  mutable std::mutex mutex_;
  std::shared_ptr<const DaemonStatus> status_ = std::make_shared<const DaemonStatus>();
  std::deque<RecentChange> changes_;
};

HttpReply content_reply(std::string body, const char* type) {
  return {200, std::move(body), {{"Content-Type", type}}};
}

HttpReply method_not_allowed(const std::string& allowed) {
  HttpReply reply = text_reply(405, "use " + allowed);
  reply.headers["Allow"] = allowed;
  return reply;
}

std::map<std::string, std::string> security_headers() {
  const std::string policy = fmt::format(
      "default-src 'none'; style-src 'sha256-{}'; base-uri 'none'; form-action 'none'; "
      "frame-ancestors 'none'",
      to_base64(hash_of("SHA-256", status_style)));
  return {{"Content-Security-Policy", policy},
          {"X-Content-Type-Options", "nosniff"},
          {"Cache-Control", "no-store"}};
}

class ServerObserver : public Observer {
 public:
  explicit ServerObserver(ServerOptions options)
      : options_(std::move(options)),
        log_(options_.json_logs ? Log::Format::json : Log::Format::text),
        metrics_(options_.version),
        http_([this](const IncomingRequest& request) { return route(request); },
              security_headers()) {}

  ~ServerObserver() override { systemd_.notify("STOPPING=1"); }

  Result<void> start() {
    const auto address = http_.start(options_.listen);
    if (!address) return fail(address.error());
    if (options_.commit_status)
      senders_.emplace_back(commit_statuses_.emplace(*options_.commit_status), log_,
                            "commit-status");
    if (!options_.notify_url_file.empty())
      senders_.emplace_back(notifications_.emplace(options_.notify_url_file), log_, "notification");
    log_.write(
        Log::Level::info, "start", "listening on " + *address,
        {{"version", options_.version}, {"webhook", options_.webhook_secret ? "on" : "off"}});
    // This does not wait for /readyz, because an outage of Kafka or git must not fail the unit.
    systemd_.notify("READY=1");
    return {};
  }

  void publish(DaemonStatus status) override {
    const auto before = store_.status();
    log_status_changes(log_, *before, status);
    if (status.sync != before->sync)
      systemd_.notify(fmt::format("STATUS={}", to_string(status.sync)));
    if (status.leader) send_feedback(*before, status);
    store_.set_status(std::move(status));
  }

  void reconciled(std::chrono::duration<double> took, bool succeeded) override {
    metrics_.count_reconcile(took.count(), succeeded);
  }

  void changed(const AppliedChange& change) override {
    log_.audit(change);
    const auto status = store_.status();
    RecentChange recent = to_recent_change(change);
    metrics_.count_action(change.action, change.outcome);
    if (auto event = notifications_ ? event_of(change) : std::nullopt)
      notifications_->add({std::move(*event)}, *status, Clock::now());
    if (status->owners.empty()) return store_.add_change(std::move(recent));
    if (recent.is_bookkeeping) return;
    metrics_.count_owner_change(change.owner, recent.result);
    store_.add_change(std::move(recent));
  }

  void note(std::string_view message) override { log_.write(Log::Level::info, "note", message); }

  void warn(std::string_view message) override {
    log_.write(Log::Level::warning, "warning", message);
  }

  void heartbeat() override { systemd_.ping_watchdog(); }

 private:
  // Only the leader does this. A new leader repeats what is wrong, since it cannot know what the
  // last one had sent.
  void send_feedback(const DaemonStatus& before, const DaemonStatus& now) {
    if (const auto status = commit_statuses_ ? commit_status_of(now) : std::nullopt)
      commit_statuses_->update(*status);
    if (notifications_)
      notifications_->add(before.leader ? new_events(before, now) : new_events({}, now), now,
                          Clock::now());
  }

  // Answers each path from memory. Several HTTP threads call this at once.
  RouteResult route(const IncomingRequest& request) {
    if (request.path == "/webhook") return webhook(request);
    if (request.method != "GET" && request.method != "HEAD") return method_not_allowed("GET, HEAD");
    return get(request.path);
  }

  std::shared_ptr<const DaemonStatus> current_status() const {
    return up_to_date(store_.status(), options_.live_status());
  }

  HttpReply get(std::string_view path) {
    if (path == "/healthz") {
      const auto stuck = options_.live_status().stuck;
      return stuck ? text_reply(503, *stuck) : text_reply(200, "ok");
    }
    if (path == "/readyz")
      return store_.status()->ready ? text_reply(200, "ok")
                                    : text_reply(503, "not ready: see /status");
    if (path == "/metrics")
      return content_reply(metrics_.render(*current_status()), "text/plain; version=0.0.4");
    if (path == "/status") {
      const std::unique_lock turn(rendering_, std::chrono::seconds(1));
      if (!turn) return text_reply(503, "too many requests for /status");
      return content_reply(status_json(*current_status(), store_.changes()), "application/json");
    }
    if (path == "/")
      return content_reply(status_page(*current_status(), store_.changes()),
                           "text/html; charset=utf-8");
    return text_reply(404, "not found");
  }

  RouteResult webhook(const IncomingRequest& request) {
    if (!options_.webhook_secret) return text_reply(404, "the webhook is off: it has no secret");
    if (request.method != "POST") return method_not_allowed("POST");
    const auto secret = options_.webhook_secret();
    if (!secret) return text_reply(503, "the webhook's secret cannot be read");
    return check_webhook(*secret, request, [this](bool accepted) {
      metrics_.count_webhook(accepted);
      if (accepted && options_.on_push) options_.on_push();
    });
  }

  ServerOptions options_;
  Log log_;
  Systemd systemd_;
  StatusStore store_;
  Metrics metrics_;
  std::optional<CommitStatusQueue> commit_statuses_;
  std::optional<NotificationQueue> notifications_;
  std::list<RequestSender> senders_;
  std::timed_mutex rendering_;  // a large status takes megabytes to render, so requests take turns
  HttpServer http_;             // last, so that its threads stop before the members that they use
};

}  // namespace

Result<std::unique_ptr<Observer>> start_server(ServerOptions options) {
  auto observer = std::make_unique<ServerObserver>(std::move(options));
  if (const auto started = observer->start(); !started) return fail(started.error());
  return observer;
}

}  // namespace topickeeper
