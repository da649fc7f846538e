#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/result.h"
#include "zk/types.h"

namespace topickeeper::zk {

class Session;

struct Children {
  Found found = Found::no;
  std::vector<std::string> names{};  // sorted
};

struct Op {
  enum class Kind { check, create, create_sequential, set, remove };

  Kind kind = Kind::check;
  std::string path{};
  std::string data{};
  int32_t version = -1;              // check, set and remove; -1 matches any
  std::shared_ptr<const Acl> acl{};  // create
};

struct MultiResult {
  enum class Kind {
    ok,
    conflict,  // nothing was written: a node's version or existence was not as expected
    refused,   // nothing was written, and a retry would fail too
    unknown,   // the reply was lost
  };

  Kind kind = Kind::ok;
  size_t failed_op = 0;  // an index into the ops
  std::string reason{};
};

// Fails for TLS or SASL, if the C client of this build lacks them.
Result<void> check_build_supports(const Credentials& credentials);

// A ZooKeeper session. Paths are relative to the chroot. A call with many paths pipelines its
// requests, and returns the replies in the same order. Reads are retried after a lost connection or
// an expired session, until the timeout passes without progress. Not thread-safe.
class Client {
 public:
  explicit Client(ConnectOptions options);
  ~Client();

  const ConnectOptions& options() const { return options_; }

  // Makes later reads see all that the ensemble has committed.
  Result<void> sync();
  Result<std::vector<Node>> get(std::span<const std::string> paths);
  Result<std::vector<Children>> list(std::span<const std::string> paths);

  // ZooKeeper nodes do not inherit ACLs, so we copy one from an existing node. An open node would
  // be a hole in a secured cluster, and a node that only we may write would lock the controller
  // out.
  Result<std::shared_ptr<const Acl>> acl_for_children_of(const std::string& parent);

  // It is not an error if another client created the node first, or if the reply was lost: the
  // caller's next use of the node shows whether it exists.
  Result<void> create_empty_node(const std::string& path, std::shared_ptr<const Acl> acl);

  // Runs one atomic transaction. It is never retried.
  MultiResult multi(std::span<const Op> ops);

  // Runs many transactions, and sends each one without waiting for the earlier ones.
  class Pipeline {
   public:
    explicit Pipeline(Client& client);
    Pipeline(const Pipeline&) = delete;
    Pipeline& operator=(const Pipeline&) = delete;
    ~Pipeline();

    void send(std::span<const Op> ops);
    // Waits for the replies. They are in the order of sending.
    std::vector<MultiResult> results();

   private:
    struct Sent;

    Client& client_;
    std::vector<std::unique_ptr<Sent>> sent_;
    std::optional<std::string> connect_error_;  // once set, nothing more is sent
  };

 private:
  std::string absolute(const std::string& path) const;
  template <typename Reply, typename Send>
  Result<std::vector<Reply>> read(std::span<const std::string> paths, Send send);

  ConnectOptions options_;
  std::unique_ptr<Session> session_;
};

}  // namespace topickeeper::zk
