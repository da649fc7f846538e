#include "zk/write/transactions.h"

#include "base/units.h"

namespace topickeeper::zk {
namespace {

// ZooKeeper closes the connection, without a reply, on a request that is larger than
// jute.maxbuffer. The default is just under 1 MiB.
constexpr size_t target_multi_size = size_t{512} * 1024;
constexpr size_t max_write_size = size_t{900} * 1024;

size_t wire_size(std::span<const Op> ops, size_t chroot_size) {
  size_t size = 0;
  for (const Op& op : ops) {
    size += 64 + chroot_size + op.path.size() + op.data.size();
    if (!op.acl) continue;
    for (const AclEntry& entry : *op.acl) size += 12 + entry.scheme.size() + entry.id.size();
  }
  return size;
}

}  // namespace

void Transactions::add(size_t write, PreparedWrite prepared) {
  if (!prepared) {
    outcomes_[write] = std::move(prepared.error());
    return;
  }
  const size_t size = wire_size(*prepared, chroot_size_);
  if (size > max_write_size) {
    outcomes_[write] = {WriteOutcome::Kind::rejected,
                        fmt::format("it needs a znode of {}, too close to ZooKeeper's packet limit "
                                    "(jute.maxbuffer) for the brokers to read it safely",
                                    rough_size(static_cast<int64_t>(size)))};
    return;
  }
  if (open_multi_bytes_ + size > target_multi_size) send();
  if (!has_open_multi()) open_multi_ = guards_;
  spans_.push_back(
      {write, multis_sent_, open_multi_.size(), open_multi_.size() + prepared->size()});
  std::ranges::move(*prepared, std::back_inserter(open_multi_));
  open_multi_bytes_ += size;
}

void Transactions::send() {
  if (!has_open_multi()) return;
  pipeline_.send(open_multi_);
  ++multis_sent_;
  open_multi_bytes_ = 0;
}

std::vector<WriteOutcome> Transactions::finish() && {
  send();
  const std::vector<MultiResult> results = pipeline_.results();
  for (const auto& [write, multi, first_op, end_op] : spans_) {
    const auto& [kind, failed_op, reason] = results[multi];
    if (kind == MultiResult::Kind::ok) continue;
    const bool permanent =
        kind == MultiResult::Kind::refused && failed_op >= first_op && failed_op < end_op;
    // A retry starts with a fresh read, which shows whether the conflict was real.
    outcomes_[write] = {permanent ? WriteOutcome::Kind::rejected : WriteOutcome::Kind::retry,
                        reason};
  }
  return std::move(outcomes_);
}

}  // namespace topickeeper::zk
