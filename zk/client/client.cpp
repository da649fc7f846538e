#include "zk/client/client.h"

#include <algorithm>
#include <functional>
#include <thread>

#include "zk/client/session.h"
#include "zk/wire/connection.h"

namespace topickeeper::zk {
namespace {

constexpr size_t max_in_flight = 20000;
constexpr size_t min_paths_for_multi_read = 100;  // multiRead needs its own connection
constexpr int max_drops_in_a_row = 4;

// One request's reply, filled in on the C client's thread.
template <typename Reply>
struct PendingReply {
  std::function<void()>* done = nullptr;
  Reply* reply = nullptr;
  int code = ZOK;
};

template <typename Reply, typename Fill>
void complete(const void* context, int code, Fill fill) {
  auto* pending = static_cast<PendingReply<Reply>*>(const_cast<void*>(context));
  pending->code = code;
  if (code == ZOK) fill(*pending->reply);
  if constexpr (requires { pending->reply->found; }) {
    if (code == ZOK) pending->reply->found = Found::yes;
    if (code == ZNOAUTH) pending->reply->found = Found::denied;
  }
  (*pending->done)();
}

void on_data(int code, const char* data, int size, const Stat* stat, const void* context) {
  complete<Node>(context, code, [&](Node& node) {
    if (size > 0) node.data.assign(data, static_cast<size_t>(size));
    node.version = stat->version;
    node.creation = stat->czxid;
    node.ephemeral = stat->ephemeralOwner != 0;
  });
}

void on_children(int code, const String_vector* names, const void* context) {
  complete<Children>(context, code, [&](Children& children) {
    children.names.assign(names->data, names->data + names->count);
    std::ranges::sort(children.names);
  });
}

void on_acl(int code, ACL_vector* entries, Stat* /*stat*/, const void* context) {
  complete<Acl>(context, code, [&](Acl& acl) {
    for (const ACL& entry : std::span(entries->data, static_cast<size_t>(entries->count)))
      acl.push_back({entry.perms, entry.id.scheme, entry.id.id});
  });
}

void on_sync(int code, const char* /*path*/, const void* context) {
  complete<char>(context, code, [](char&) {});
}

std::optional<HostPort> connected_server(zhandle_t* handle, const ConnectOptions& options) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof(storage);
  if (!zookeeper_get_connected_host(handle, address, &size)) return std::nullopt;
  return options.credentials()->has_tls_or_sasl() ? server_at(options.address, address)
                                                  : numeric_address(address);
}

Error unanswered_read(const Address& address, const std::string& path, int code) {
  if (code != bad_reply_code) {
    return {fmt::format("ZooKeeper at {} does not answer a read of {}", address.text, path), "",
            ErrorCode::timed_out};
  }
  Error error = wire::bad_reply_error();
  error.message =
      fmt::format("cannot read {} from ZooKeeper at {}: {}", path, address.text, error.message);
  return error;
}

}  // namespace

Client::Client(ConnectOptions options)
    : options_(std::move(options)), session_(std::make_unique<Session>(options_)) {}

Client::~Client() = default;

std::string Client::absolute(const std::string& path) const {
  return path == "/" && !options_.address.chroot.empty() ? options_.address.chroot
                                                         : options_.address.chroot + path;
}

template <typename Reply, typename Send>
Result<std::vector<Reply>> Client::read(std::span<const std::string> paths, Send send) {
  std::vector<Reply> replies(paths.size());
  std::function<void()> done = [this] { session_->request_completed(); };
  Instant deadline = Clock::now() + options_.timeout;
  int drops = 0;
  for (size_t next = 0; next < paths.size();) {
    const auto handle = session_->connect(deadline);
    if (!handle) return fail(handle.error());
    std::vector<PendingReply<Reply>> batch(std::min(paths.size() - next, max_in_flight));
    for (size_t i = 0; i < batch.size(); ++i) {
      batch[i] = {&done, &(replies[next + i] = {})};
      session_->request_started();
      const int code = send(*handle, absolute(paths[next + i]).c_str(), &batch[i]);
      if (code != ZOK) complete<Reply>(&batch[i], code, [](Reply&) {});
    }
    session_->wait_for_requests();

    const size_t first = next;
    for (const PendingReply<Reply>& pending : batch) {
      if (is_connection_error(pending.code)) break;
      if (pending.code == ZSESSIONCLOSEDREQUIRESASLAUTH) {
        return fail(Error{fmt::format("ZooKeeper at {} requires SASL", options_.address.text),
                          "pass --zookeeper-jaas-file", ErrorCode::unauthenticated});
      }
      if (pending.code != ZOK && pending.code != ZNONODE && pending.code != ZNOAUTH) {
        return fail("cannot read {} from ZooKeeper: {}", absolute(paths[next]),
                    zerror(pending.code));
      }
      ++next;
    }
    if (next > first) {
      deadline = Clock::now() + options_.timeout;
      drops = 0;
    } else if (++drops >= max_drops_in_a_row || Clock::now() >= deadline) {
      return fail(unanswered_read(options_.address, absolute(paths[next]), batch.front().code));
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }
  return replies;
}

Result<void> Client::sync() {
  const std::string root = "/";
  return read<char>({&root, 1},
                    [](zhandle_t* handle, const char* path, void* pending) {
                      return zoo_async(handle, path, on_sync, pending);
                    })
      .map([](const auto&) {});
}

Result<std::vector<Node>> Client::get(std::span<const std::string> paths) {
  if (paths.size() >= min_paths_for_multi_read) {
    // Use the server that this session is connected to, because it is known to be up.
    const auto handle = session_->connect(Clock::now() + options_.timeout);
    if (!handle) return fail(handle.error());
    if (const auto server = connected_server(*handle, options_)) {
      if (auto nodes = wire::multi_read(options_, *server, paths)) return std::move(*nodes);
    }
  }
  return read<Node>(paths, [](zhandle_t* handle, const char* path, void* pending) {
    return zoo_aget(handle, path, 0, on_data, pending);
  });
}

Result<std::vector<Children>> Client::list(std::span<const std::string> paths) {
  return read<Children>(paths, [](zhandle_t* handle, const char* path, void* pending) {
    return zoo_aget_children(handle, path, 0, on_children, pending);
  });
}

Result<std::shared_ptr<const Acl>> Client::acl_for_children_of(const std::string& parent) {
  const auto acls = read<Acl>({&parent, 1}, [](zhandle_t* handle, const char* path, void* pending) {
    return zoo_aget_acl(handle, path, on_acl, pending);
  });
  if (!acls) return fail(acls.error());
  if (acls->front().empty()) return fail("{} does not exist, or its ACL may not be read", parent);
  for (const AclEntry& entry : acls->front()) {
    // ZooKeeper hides the digest from those who may not administer the node.
    if (entry.scheme == "digest" && entry.id.ends_with(":x")) {
      return fail("ZooKeeper denied access to the ACL of {}; authenticate as the brokers do",
                  parent);
    }
  }
  return std::make_shared<const Acl>(acls->front());
}

}  // namespace topickeeper::zk
