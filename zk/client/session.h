#pragma once

#include <condition_variable>
#include <mutex>

#include <zookeeper/zookeeper.h>

#include "zk/client/client.h"

namespace topickeeper::zk {

// A handle of the C client, which connects in the background. The caller closes it.
Result<zhandle_t*> start_session(const ConnectOptions& options, Duration timeout,
                                 watcher_fn on_event, void* context);

// Whether a request failed for the sake of the connection, and not for its own.
bool is_connection_trouble(int code);

// Whether its session is over for good.
bool has_ended(zhandle_t* handle);

// An ACL in the C client's terms. It points into the original, which must outlive its use.
class RawAcl {
 public:
  explicit RawAcl(const Acl& acl);
  RawAcl(const RawAcl&) = delete;
  RawAcl& operator=(const RawAcl&) = delete;

  const ACL_vector* get() const { return &vector_; }

 private:
  std::vector<ACL> entries_;
  ACL_vector vector_{};
};

// Owns the C client's handle, and counts the requests in flight on it.
class Client::Session {
 public:
  explicit Session(const ConnectOptions& options) : options_(options) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { close(); }

  // Returns a connected handle, starting a new session if the last one has ended.
  Result<zhandle_t*> connect(Instant deadline);

  // A request is about to be sent; its completion, on the C client's thread, calls `completed`.
  void expect();
  void completed();

  // Waits for every completion. If they stop coming, closes the session, which fails the rest.
  void drain();

 private:
  static void on_event(zhandle_t* handle, int type, int state, const char* path, void* context);
  Result<void> open();
  void close();

  const ConnectOptions& options_;
  zhandle_t* handle_ = nullptr;
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t in_flight_ = 0;
};

}  // namespace topickeeper::zk
