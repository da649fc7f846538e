#pragma once

#include <functional>
#include <optional>
#include <string>

#include "zk/client/session.h"

namespace topickeeper::zk {

// One process's place in the queue for leadership: an ephemeral sequential node and its session.
// Destroying it leaves the queue. Not thread-safe.
class Candidacy {
 public:
  // Called on the C client's thread when the session changes state or a watch fires.
  using Listener = std::function<void(bool connected)>;

  Candidacy(ConnectOptions options, const std::string& owner, Listener listener);
  Candidacy(const Candidacy&) = delete;
  Candidacy& operator=(const Candidacy&) = delete;
  ~Candidacy() { close(); }

  // Joins the queue if necessary, and watches the node ahead of ours. Returns our node's path if it
  // is first, which means that we lead.
  Result<std::optional<std::string>> check();

  // How long the session is sure to live, counted from the start of a successful `check`.
  Duration lease_duration() const;

 private:
  static void on_event(zhandle_t* handle, int type, int state, const char* path, void* context);
  Result<void> connect();
  void close();
  Result<std::vector<std::string>> read_queue();
  Result<void> join(const std::string& prefix);
  std::string absolute(const std::string& path) const { return options_.address.chroot + path; }

  ConnectOptions options_;
  std::string queue_path_;
  Listener listener_;
  zhandle_t* handle_ = nullptr;
  Instant last_connected_{};
};

}  // namespace topickeeper::zk
