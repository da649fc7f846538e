#include "reconciler/server/feedback.h"

#include <condition_variable>

#include "base/os/files.h"
#include "integrations/http_api.h"

namespace topickeeper {
namespace {

using namespace std::chrono_literals;

constexpr size_t max_unsent_statuses = 50;
constexpr int max_updates_of_commit = 20;  // GitHub refuses more than 1,000

constexpr size_t max_events_per_message = 200;
constexpr Duration grouping_time = 2s;
constexpr Duration message_interval = 30s;
constexpr int message_burst = 5;

}  // namespace

void CommitStatusQueue::update(CommitStatus status) {
  using enum CommitStatus::State;
  const std::scoped_lock lock(mutex_);
  if (status.commit != latest_.commit) {
    if (!latest_.commit.empty() && latest_.state == pending)
      unsent_.push_back(
          {latest_.commit, superseded, "superseded by " + status.commit.substr(0, 10)});
    updates_ = 0;
  } else if (status == latest_ ||
             (status.state == latest_.state && updates_ >= max_updates_of_commit)) {
    return;
  }
  ++updates_;
  unsent_.push_back(latest_ = std::move(status));
  while (unsent_.size() > max_unsent_statuses) unsent_.erase(unsent_.begin() + 1);
}

std::optional<Result<HttpRequest>> CommitStatusQueue::next(Instant /*now*/) {
  std::unique_lock lock(mutex_);
  if (unsent_.empty()) return std::nullopt;
  const CommitStatus status = unsent_.front();
  lock.unlock();
  return api_.request_for(status);
}

void CommitStatusQueue::finish() {
  const std::scoped_lock lock(mutex_);
  unsent_.pop_front();
}

void NotificationQueue::add(std::vector<Event> events, const DaemonStatus& status, Instant now) {
  const std::scoped_lock lock(mutex_);
  if (collected_.events.empty()) collected_since_ = now;
  collected_.cluster = status.cluster_name.empty() ? status.cluster_id : status.cluster_name;
  if (collected_.cluster.empty()) collected_.cluster = "a cluster that it has not reached";
  collected_.revision = status.revision;
  std::ranges::move(events, std::back_inserter(collected_.events));
  if (collected_.events.size() <= max_events_per_message) return;
  // Much corrected drift must not push out a failure.
  std::ranges::stable_sort(collected_.events, {}, &Event::kind);
  collected_.omitted += static_cast<int64_t>(collected_.events.size() - max_events_per_message);
  collected_.events.resize(max_events_per_message);
}

std::optional<Result<HttpRequest>> NotificationQueue::next(Instant now) {
  std::unique_lock lock(mutex_);
  if (!sending_) {
    if (collected_.events.empty() || now < collected_since_ + grouping_time ||
        paid_until_ > now + (message_burst - 1) * message_interval)
      return std::nullopt;
    paid_until_ = std::max(paid_until_, now) + message_interval;
    sending_ = std::exchange(collected_, {});
  }
  const Notification notification = *sending_;
  lock.unlock();
  return read_secret_file(url_file_).map([&](std::string url) {
    return HttpRequest{.method = "POST",
                       .url = std::move(url),
                       .headers = {{"Content-Type", "application/json"}},
                       .body = notification_json(notification)};
  });
}

void NotificationQueue::finish() {
  const std::scoped_lock lock(mutex_);
  sending_.reset();
}

void RequestSender::run(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  while (!stop.stop_requested()) {
    auto request = queue_.next(Clock::now());
    const Duration wait = request ? send(std::move(*request), stop) : 250ms;
    std::condition_variable_any().wait_for(lock, stop, wait, [] { return false; });
  }
}

Duration RequestSender::send(Result<HttpRequest> request, const std::stop_token& stop) {
  const auto response = request.and_then([&](HttpRequest& sent) {
    sent.stop = stop;
    return send_http(sent);
  });
  // GitLab refuses to change only the description of a status that is pending.
  const bool is_done =
      response && (response->status / 100 == 2 ||
                   response->body.find("Cannot transition status") != std::string::npos);
  const auto asked = response && !is_done ? http_api::rate_limit_seconds(*response) : std::nullopt;
  std::string failure;
  bool is_retriable = false;
  if (!is_done) {
    // The body is not logged, because it may repeat a secret.
    failure = response ? fmt::format("the server answered {}", response->status)
                       : response.error().message;
    is_retriable = response ? asked || response->status >= 500 : response.error().is_retriable();
  }
  if (failure != std::exchange(last_failure_, failure) && !is_done && !stop.stop_requested())
    log_.write(Log::Level::warning, event_,
               fmt::format("cannot be sent{}: {}", is_retriable ? " yet" : "", failure));
  if (is_retriable)
    return std::clamp<Duration>(std::chrono::seconds(std::min<int64_t>(asked.value_or(0), 3600)),
                                backoff_.next_delay(), 1h);
  backoff_.reset();
  queue_.finish();
  return 0ms;
}

}  // namespace topickeeper
