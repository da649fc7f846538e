#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include <zookeeper/zookeeper.h>

#include "zk/client/handle.h"
#include "zk/types.h"

namespace topickeeper::zk {

// The C client connects in the background.
Result<SessionHandle> start_session(const ConnectOptions& options, Duration timeout,
                                    watcher_fn on_event, void* context);

// The C client hangs up on a reply that is malformed or too large, and fails the requests in flight
// with this code. They may have taken effect.
inline constexpr int bad_reply_code = ZMARSHALLINGERROR;

bool is_connection_error(int code);

bool has_ended(zhandle_t* handle);

// An ACL as the C client's struct. It points into the original, which must outlive it.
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
class Session {
 public:
  explicit Session(const ConnectOptions& options) : options_(options) {}

  // Returns a connected handle, starting a new session if the last one has ended, or if the
  // credentials were rotated and no request is in flight.
  Result<zhandle_t*> connect(Instant deadline);

  // Call `request_started` before sending a request. Its completion callback must call
  // `request_completed`, on the C client's thread.
  void request_started();
  void request_completed();

  // Waits for all requests to complete. If none does within the timeout, closes the session, which
  // fails the rest.
  void wait_for_requests();

 private:
  static void on_event(zhandle_t* handle, int type, int state, const char* path, void* context);

  bool is_connected() const { return zoo_state(handle_.get()) == ZOO_CONNECTED_STATE; }
  bool is_idle();
  // Waits until the handle is connected, or its session has ended.
  void wait_for_state(Instant deadline);

  const ConnectOptions& options_;
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t in_flight_ = 0;
  SessionHandle handle_;  // last, because closing it runs callbacks that use the members above
};

}  // namespace topickeeper::zk
