#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "base/encoding.h"
#include "base/text.h"
#include "zk/client/client.h"
#include "zk/client/session.h"
#include "zk/coordination/coordination.h"
#include "zk/format/znodes.h"

namespace topickeeper::zk {
namespace {

// This is outside the store, because every node in the store is read and watched.
const std::string leaders_root = "/topickeeper-leaders";
constexpr Duration session_timeout = std::chrono::seconds(6);
constexpr Duration check_interval = std::chrono::seconds(1);
constexpr Duration setup_timeout = std::chrono::seconds(2);

std::string node_name_of(const std::string& owner) {
  if (owner.empty()) return "@default";
  return url_encoded(owner, ".~");
}

// Parses the number in "SESSION-0000000007".
std::optional<int64_t> sequence_of(const std::string& name) {
  const size_t dash = name.find('-');
  return dash == std::string::npos ? std::nullopt : parse_integer(name.substr(dash + 1));
}

// Creates the queue's node and its parent if they are missing. Returns the ACL for the nodes in the
// queue.
Result<std::shared_ptr<const Acl>> prepare_queue(ConnectOptions options, const std::string& queue) {
  options.timeout = setup_timeout;
  Client client(std::move(options));
  // This fails if there is no Kafka cluster, for example under a misspelt chroot.
  auto acl = client.acl_for_children_of(paths::topics);
  for (const std::string& path : {leaders_root, queue}) {
    if (!acl) break;
    const auto nodes = client.get({&path, 1});
    if (!nodes) return fail(nodes.error());
    if (nodes->front().found == Found::no) {
      if (auto made = client.create_empty_node(path, *acl); !made) return fail(made.error());
    }
    acl = client.acl_for_children_of(path);
  }
  return acl;
}

// One process's place in the queue for leadership: an ephemeral sequential node and its session.
// Destroying it leaves the queue. Not thread-safe.
class Candidacy {
 public:
  // Called on the C client's thread when the session changes state or a watch fires.
  using Listener = std::function<void(bool connected)>;

  Candidacy(ConnectOptions options, const std::string& owner, Listener listener)
      : options_(std::move(options)),
        queue_path_(paths::child(leaders_root, node_name_of(owner))),
        listener_(std::move(listener)) {}

  Candidacy(const Candidacy&) = delete;
  Candidacy& operator=(const Candidacy&) = delete;

  // Joins the queue if necessary, and watches the node ahead of ours. Returns our node's path if it
  // is first, which means that we lead.
  Result<std::optional<std::string>> check() {
    if (auto connected = connect(); !connected) return fail(connected.error());
    // The node's name includes the session id, so we can find it even if the reply to the create
    // was lost.
    const std::string prefix =
        fmt::format("{:016x}-", static_cast<uint64_t>(zoo_client_id(handle_.get())->client_id));
    while (true) {
      const auto queue = read_queue();
      if (!queue) return fail(queue.error());
      const auto ours = std::ranges::find_if(
          *queue, [&](const std::string& name) { return name.starts_with(prefix); });
      if (ours == queue->end()) {
        if (auto joined = join(prefix); !joined) return fail(joined.error());
        continue;
      }
      // The leader watches its own node, which an operator may delete.
      const bool first = ours == queue->begin();
      const std::string watched = paths::child(queue_path_, first ? *ours : *std::prev(ours));
      Stat stat{};
      const int code = zoo_exists(handle_.get(), absolute(watched).c_str(), 1, &stat);
      is_in_queue_ = code == ZOK;
      if (code == ZOK) return first ? std::optional(watched) : std::nullopt;
      if (code != ZNONODE) return fail("cannot read {}: {}", absolute(watched), zerror(code));
    }
  }

  // Ends the session, and with it our place in the queue.
  void leave() { handle_.reset(); }

  // A webhook is announced by a write to the queue's own node, which every candidate watches. These
  // two may be called only after a successful `check`.
  bool announce_webhook() {
    return zoo_set(handle_.get(), absolute(queue_path_).c_str(), nullptr, -1, -1) == ZOK;
  }

  bool has_new_announcement() {
    Stat stat{};
    return zoo_exists(handle_.get(), absolute(queue_path_).c_str(), 1, &stat) == ZOK &&
           std::exchange(queue_version_, stat.version) != stat.version;
  }

  // How long the session is sure to live, counted from the start of a successful `check`.
  Duration lease_duration() const { return Duration(zoo_recv_timeout(handle_.get())) * 2 / 3; }

 private:
  static void on_event(zhandle_t* /*handle*/, int /*type*/, int state, const char* /*path*/,
                       void* context) {
    static_cast<Candidacy*>(context)->listener_(state == ZOO_CONNECTED_STATE);
  }

  Result<void> connect() {
    // Rotated credentials end a session only once it has lost its place, so a leader keeps its
    // term.
    if (!std::exchange(is_in_queue_, false) && is_outdated(handle_, options_)) handle_.reset();
    if (handle_ && zoo_state(handle_.get()) == ZOO_CONNECTED_STATE) {
      last_connected_ = Clock::now();
      return {};
    }
    // The C client learns that its session has expired only from a server, and never from a server
    // that was restored to an older state. So start a new session after a long disconnect.
    // A refused login ends a session at once, and must not be repeated without a pause.
    if (handle_ &&
        Clock::now() >
            last_connected_ + (has_ended(handle_.get()) ? check_interval : 2 * session_timeout))
      handle_.reset();
    if (!handle_) {
      auto handle = start_session(options_, session_timeout, on_event, this);
      if (!handle) return fail(handle.error());
      handle_ = std::move(*handle);
      last_connected_ = Clock::now();
    }
    return fail(ErrorCode::unavailable, "not connected to ZooKeeper at {}", options_.address.text);
  }

  Result<std::vector<std::string>> read_queue() {
    std::vector<std::string> queue;
    String_vector names{};
    const int code = zoo_get_children(handle_.get(), absolute(queue_path_).c_str(), 0, &names);
    if (code == ZNONODE) return queue;
    if (code != ZOK) return fail("cannot read {}: {}", absolute(queue_path_), zerror(code));
    queue.assign(names.data, names.data + names.count);
    deallocate_String_vector(&names);
    std::erase_if(queue, [](const std::string& name) { return !sequence_of(name); });
    std::ranges::sort(queue, {}, sequence_of);
    return queue;
  }

  Result<void> join(const std::string& prefix) {
    const auto acl = prepare_queue(options_, queue_path_);
    if (!acl) return fail(acl.error());
    const RawAcl raw_acl(**acl);
    const int code = zoo_create(handle_.get(), absolute(paths::child(queue_path_, prefix)).c_str(),
                                nullptr, -1, raw_acl.get(), ZOO_EPHEMERAL_SEQUENTIAL, nullptr, 0);
    if (code != ZOK)
      return fail("cannot create a node in {}: {}", absolute(queue_path_), zerror(code));
    return {};
  }

  std::string absolute(const std::string& path) const { return options_.address.chroot + path; }

  ConnectOptions options_;
  std::string queue_path_;
  Listener listener_;
  bool is_in_queue_ = false;  // at the last check
  SessionHandle handle_;
  Instant last_connected_{};
  int32_t queue_version_ = 0;
};

class QueueElection final : public ZooKeeperElection {
 public:
  QueueElection(const ConnectOptions& options, const std::string& owner, WakeCallback wake)
      : wake_(std::move(wake)),
        candidacy_(options, owner, [this](bool connected) { on_event(connected); }) {}

  uint64_t term() const override {
    const std::lock_guard lock(mutex_);
    return leads() ? term_ : 0;
  }

  std::optional<std::string> fence() const override {
    const std::lock_guard lock(mutex_);
    return leads() ? node_ : std::nullopt;
  }

  std::optional<std::string> problem() const override {
    const std::lock_guard lock(mutex_);
    return problem_;
  }

  void set_eligible(bool eligible) override { is_eligible_ = eligible; }

  void announce_webhook() override {
    const std::lock_guard lock(mutex_);
    must_announce_ = true;
    has_event_ = true;
    event_.notify_all();
  }

  bool take_announced_webhook() override { return was_announced_.exchange(false); }

 private:
  // This checks the clock, because a process that was paused may not have heard yet that its
  // session has expired.
  bool leads() const { return node_ && Clock::now() < lease_end_; }

  void on_event(bool connected) {
    const std::lock_guard lock(mutex_);
    if (!connected) {
      lease_end_ = {};
      ++disconnects_;
    }
    has_event_ = true;
    event_.notify_all();
  }

  void run(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (!is_eligible_) {
        leave();
      } else if (check() && wake_) {
        wake_();
      }
      std::unique_lock lock(mutex_);
      event_.wait_for(lock, stop, check_interval, [this] { return has_event_; });
    }
  }

  void leave() {
    std::unique_lock lock(mutex_);
    node_.reset();
    has_event_ = false;
    first_check_ = true;
    lock.unlock();
    candidacy_.leave();
  }

  // Returns true if there is a new announcement.
  bool exchange_announcements() {
    if (must_announce_.exchange(false) && !candidacy_.announce_webhook()) must_announce_ = true;
    if (!candidacy_.has_new_announcement()) return false;
    was_announced_ = true;
    return true;
  }

  // Returns true if the term, the leadership or the problem has changed, or a webhook was
  // announced.
  bool check() {
    std::unique_lock lock(mutex_);
    has_event_ = false;
    const uint64_t disconnects_before = disconnects_;
    lock.unlock();
    const Instant start = Clock::now();
    const auto result = candidacy_.check();
    const bool has_announcement = result && exchange_announcements();
    lock.lock();

    const bool is_current = result && disconnects_ == disconnects_before;
    const std::optional<std::string> node = is_current ? *result : std::nullopt;
    // The first check only starts connecting, so its failure is not reported.
    const bool is_first_check = std::exchange(first_check_, false);
    std::optional<std::string> problem;
    if (!result && !is_first_check) problem = result.error().message;
    const bool new_term = node && (node != node_ || !leads());
    const bool changed = new_term || node != node_ || problem != problem_;
    if (new_term) ++term_;
    if (node) lease_end_ = start + candidacy_.lease_duration();
    node_ = node;
    problem_ = problem;
    return changed || has_announcement;
  }

  WakeCallback wake_;
  std::atomic<bool> is_eligible_ = true;
  std::atomic<bool> must_announce_ = false;
  std::atomic<bool> was_announced_ = false;
  mutable std::mutex mutex_;
  std::condition_variable_any event_;
  bool has_event_ = false;
  bool first_check_ = true;
  uint64_t disconnects_ = 0;
  uint64_t term_ = 0;
  std::optional<std::string> node_;  // ours, while it is first in the queue
  Instant lease_end_{};
  std::optional<std::string> problem_;
  Candidacy candidacy_;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

}  // namespace

std::unique_ptr<ZooKeeperElection> elect(const ConnectOptions& options, const std::string& owner,
                                         WakeCallback wake) {
  return std::make_unique<QueueElection>(options, owner, std::move(wake));
}

}  // namespace topickeeper::zk
