#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/result.h"
#include "zk/address.h"

namespace topickeeper::zk {

struct ConnectOptions {
  Address address{};
  std::string digest{};  // "user:password", or empty. A secret.
  Duration timeout = std::chrono::seconds(30);
};

enum class Found { yes, no, denied };

struct Node {
  Found found = Found::no;
  std::string data{};
  int32_t version = 0;
  int32_t children_version = 0;  // one more for each child created or removed
  int64_t creation = 0;          // czxid
  bool ephemeral = false;
};

struct Children {
  Found found = Found::no;
  std::vector<std::string> names{};  // sorted
};

struct AclEntry {
  int32_t permissions = 0;
  std::string scheme{};
  std::string id{};
};

using Acl = std::vector<AclEntry>;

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
    refused,   // nothing was written, for a lasting reason
    unknown,   // the reply was lost
  };

  Kind kind = Kind::ok;
  size_t culprit = 0;  // the op that failed
  std::string reason{};
};

// A ZooKeeper session. Paths are relative to the chroot. Calls that take many requests pipeline
// them, and answer in the same order. Reads ride out a lost connection or an expired session until
// the timeout passes without progress. Not thread-safe.
class Client {
 public:
  explicit Client(ConnectOptions options);
  ~Client();

  const ConnectOptions& options() const { return options_; }

  // Makes later reads see all that the ensemble has committed.
  Result<void> sync();
  Result<std::vector<Node>> get(std::span<const std::string> paths);
  Result<std::vector<Children>> list(std::span<const std::string> paths);
  Result<Acl> acl_of(const std::string& path);

  // One atomic transaction, which is never sent twice.
  MultiResult multi(std::span<const Op> ops);

  // Many of them, each sent at once without waiting for those before it.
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
    std::string unreachable_;  // why; once it is set, nothing more is sent
  };

 private:
  class Session;

  std::string absolute(const std::string& path) const;
  template <typename Reply, typename Send>
  Result<std::vector<Reply>> read(std::span<const std::string> paths, Send send);

  ConnectOptions options_;
  std::unique_ptr<Session> session_;
};

}  // namespace topickeeper::zk
