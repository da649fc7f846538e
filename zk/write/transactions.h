#pragma once

#include <string>
#include <vector>

#include "cluster/ports.h"
#include "zk/client/client.h"

namespace topickeeper::zk {

// The ops that make one write, or the write's outcome if it cannot be sent.
using PreparedWrite = tl::expected<std::vector<Op>, WriteOutcome>;

inline PreparedWrite not_sent(WriteOutcome::Kind kind, std::string reason) {
  return tl::unexpected(WriteOutcome{kind, std::move(reason)});
}

// Packs writes into multis that fit ZooKeeper's packet limit. Each multi starts with the `guards`.
// A full multi is sent at once, so that ZooKeeper works while the next one is prepared.
class Transactions {
 public:
  Transactions(Client& client, std::vector<Op> guards, size_t writes)
      : pipeline_(client),
        chroot_size_(client.options().address.chroot.size()),
        guards_(std::move(guards)),
        outcomes_(writes) {}

  // `write` is the index of the write's outcome. The ops of one write always go into the same
  // multi.
  void add(size_t write, PreparedWrite prepared);

  // Sends the last multi, waits for all replies, and returns each write's outcome.
  std::vector<WriteOutcome> finish() &&;

 private:
  struct WriteSpan {
    size_t write;
    size_t multi;
    size_t first_op;
    size_t end_op;
  };

  bool has_open_multi() const { return !spans_.empty() && spans_.back().multi == multis_sent_; }
  void send();

  Client::Pipeline pipeline_;
  size_t chroot_size_;
  std::vector<Op> guards_;
  std::vector<Op> open_multi_;
  size_t open_multi_bytes_ = 0;
  size_t multis_sent_ = 0;
  std::vector<WriteSpan> spans_;
  std::vector<WriteOutcome> outcomes_;
};

}  // namespace topickeeper::zk
