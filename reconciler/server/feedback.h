#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "base/backoff.h"
#include "integrations/commit_status.h"
#include "reconciler/server/log.h"
#include "report/status/feedback.h"

// Commit statuses and notifications. The daemon's thread only puts them in a queue, and each queue
// has a thread that sends them, so a slow server delays nothing else.
namespace topickeeper {

// Thread-safe.
class RequestQueue {
 public:
  RequestQueue() = default;
  RequestQueue(const RequestQueue&) = delete;
  RequestQueue& operator=(const RequestQueue&) = delete;
  virtual ~RequestQueue() = default;

  // The next request, if one is due. It is offered again until `finish` is called.
  virtual std::optional<Result<HttpRequest>> next(Instant now) = 0;
  virtual void finish() = 0;
};

class CommitStatusQueue : public RequestQueue {
 public:
  explicit CommitStatusQueue(CommitStatusApi api) : api_(std::move(api)) {}

  // Queues it unless it has been sent already.
  void update(CommitStatus status);

  std::optional<Result<HttpRequest>> next(Instant now) override;
  void finish() override;

 private:
  CommitStatusApi api_;
  std::mutex mutex_;
  CommitStatus latest_;
  int updates_ = 0;                  // of the latest commit
  std::deque<CommitStatus> unsent_;  // the first may be on its way
};

// Groups the events of a few seconds into one message, and limits the rate of messages.
class NotificationQueue : public RequestQueue {
 public:
  // The file is read for each message, since the URL is a secret that may be rotated.
  explicit NotificationQueue(std::string url_file) : url_file_(std::move(url_file)) {}

  void add(std::vector<Event> events, const DaemonStatus& status, Instant now);

  std::optional<Result<HttpRequest>> next(Instant now) override;
  void finish() override;

 private:
  std::string url_file_;
  std::mutex mutex_;
  Notification collected_;
  Instant collected_since_{};
  std::optional<Notification> sending_;
  Instant paid_until_{};  // each message moves it on by the time between two at the full rate
};

// Sends a queue's requests for as long as it exists, and tries again after a failure that may pass.
class RequestSender {
 public:
  // Failures are logged as `event`.
  RequestSender(RequestQueue& queue, Log& log, std::string event)
      : queue_(queue), log_(log), event_(std::move(event)) {}

 private:
  void run(const std::stop_token& stop);
  // Returns how long to wait before the next request.
  Duration send(Result<HttpRequest> request, const std::stop_token& stop);

  RequestQueue& queue_;
  Log& log_;
  std::string event_;
  Backoff backoff_{std::chrono::seconds(1), std::chrono::minutes(1)};
  std::string last_failure_;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

}  // namespace topickeeper
