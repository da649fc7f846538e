#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cluster/ports.h"
#include "zk/client/client.h"

namespace topickeeper::zk {

// The ops that make one write, or its outcome if it cannot be sent.
using Prepared = tl::expected<std::vector<Op>, WriteOutcome>;

inline Prepared unsent(WriteOutcome::Kind kind, std::string reason) {
  return tl::unexpected(WriteOutcome{kind, std::move(reason)});
}

// Packs numbered writes into multis that fit ZooKeeper's packet limit, each led by `guards`. A
// multi is sent as soon as it is full, so ZooKeeper works while the next is prepared.
class Transactions {
 public:
  Transactions(Client& client, std::vector<Op> guards, size_t writes)
      : pipeline_(client),
        chroot_size_(client.options().address.chroot.size()),
        guards_(std::move(guards)),
        outcomes_(writes) {}

  // One write's ops are never split.
  void add(size_t write, Prepared prepared);

  // Sends the rest, and gives each write's outcome.
  std::vector<WriteOutcome> finish() &&;

 private:
  struct Member {
    size_t write;
    size_t multi;
    size_t first_op;
    size_t end_op;
  };

  bool is_filling() const { return !members_.empty() && members_.back().multi == multis_sent_; }
  void send();

  Client::Pipeline pipeline_;
  size_t chroot_size_;
  std::vector<Op> guards_;
  std::vector<Op> filling_;
  size_t filled_bytes_ = 0;
  size_t multis_sent_ = 0;
  std::vector<Member> members_;
  std::vector<WriteOutcome> outcomes_;
};

// ZooKeeper does not inherit ACLs: an open node would be a hole in a secured cluster, and one that
// only we may write would lock the controller out. So each new node gets its parent's.
Result<std::shared_ptr<const Acl>> acl_for_children_of(Client& client, const std::string& parent);

}  // namespace topickeeper::zk
