#include "zk/coordination/candidacy.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/lookup.h"
#include "base/text.h"
#include "zk/client/new_nodes.h"
#include "zk/format/znodes.h"

namespace topickeeper::zk {
namespace candidacy {
namespace {

// This is outside the store, because every node in the store is read and watched.
const std::string root = "/topickeeper-leaders";
constexpr Duration session_timeout = std::chrono::seconds(6);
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
  auto acl = acl_for_children_of(client, paths::topics);
  for (const std::string& path : {root, queue}) {
    if (!acl) break;
    const auto nodes = client.get({&path, 1});
    if (!nodes) return fail(nodes.error());
    if (nodes->front().found == Found::no) {
      if (auto made = create_empty_node(client, path, *acl); !made) return fail(made.error());
    }
    acl = acl_for_children_of(client, path);
  }
  return acl;
}

}  // namespace
}  // namespace candidacy

Candidacy::Candidacy(ConnectOptions options, const std::string& owner, Listener listener)
    : options_(std::move(options)),
      queue_path_(paths::child(candidacy::root, candidacy::node_name_of(owner))),
      listener_(std::move(listener)) {}

void Candidacy::on_event(zhandle_t* /*handle*/, int /*type*/, int state, const char* /*path*/,
                         void* context) {
  static_cast<Candidacy*>(context)->listener_(state == ZOO_CONNECTED_STATE);
}

void Candidacy::close() {
  if (handle_) zookeeper_close(std::exchange(handle_, nullptr));
}

Result<void> Candidacy::connect() {
  if (handle_ && zoo_state(handle_) == ZOO_CONNECTED_STATE) {
    last_connected_ = Clock::now();
    return {};
  }
  // The C client learns that its session has expired only from a server, and never from a server
  // that was restored to an older state. So start a new session after a long disconnect.
  if (handle_ &&
      (has_ended(handle_) || Clock::now() > last_connected_ + 2 * candidacy::session_timeout)) {
    close();
  }
  if (!handle_) {
    const auto handle = start_session(options_, candidacy::session_timeout, on_event, this);
    if (!handle) return fail(handle.error());
    handle_ = *handle;
    last_connected_ = Clock::now();
  }
  return fail(ErrorCode::unavailable, "not connected to ZooKeeper at {}", options_.address.text);
}

Duration Candidacy::lease_duration() const { return Duration(zoo_recv_timeout(handle_)) * 2 / 3; }

Result<std::vector<std::string>> Candidacy::read_queue() {
  std::vector<std::string> queue;
  String_vector names{};
  const int code = zoo_get_children(handle_, absolute(queue_path_).c_str(), 0, &names);
  if (code == ZNONODE) return queue;
  if (code != ZOK) return fail("cannot read {}: {}", absolute(queue_path_), zerror(code));
  queue.assign(names.data, names.data + names.count);
  deallocate_String_vector(&names);
  std::erase_if(queue, [](const std::string& name) { return !candidacy::sequence_of(name); });
  std::ranges::sort(queue, {}, candidacy::sequence_of);
  return queue;
}

Result<void> Candidacy::join(const std::string& prefix) {
  const auto acl = candidacy::prepare_queue(options_, queue_path_);
  if (!acl) return fail(acl.error());
  const RawAcl raw_acl(**acl);
  const int code = zoo_create(handle_, absolute(paths::child(queue_path_, prefix)).c_str(), nullptr,
                              -1, raw_acl.get(), ZOO_EPHEMERAL_SEQUENTIAL, nullptr, 0);
  if (code != ZOK)
    return fail("cannot create a node in {}: {}", absolute(queue_path_), zerror(code));
  return {};
}

Result<std::optional<std::string>> Candidacy::check() {
  if (auto connected = connect(); !connected) return fail(connected.error());
  // The node's name includes the session id, so we can find it even if the reply to the create was
  // lost.
  const std::string prefix =
      fmt::format("{:016x}-", static_cast<uint64_t>(zoo_client_id(handle_)->client_id));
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
    const int code = zoo_exists(handle_, absolute(watched).c_str(), 1, &stat);
    if (code == ZOK) return first ? std::optional(watched) : std::nullopt;
    if (code != ZNONODE) return fail("cannot read {}: {}", absolute(watched), zerror(code));
  }
}

}  // namespace topickeeper::zk
