#include "zk/write/transactions.h"

#include "base/units.h"

namespace topickeeper::zk {
namespace {

// A request past jute.maxbuffer (just under 1 MiB by default) closes the connection unanswered.
constexpr size_t multi_budget = size_t{512} * 1024;
constexpr size_t largest_write = size_t{900} * 1024;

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

void Transactions::add(size_t write, Prepared prepared) {
  if (!prepared) {
    outcomes_[write] = std::move(prepared.error());
    return;
  }
  const size_t size = wire_size(*prepared, chroot_size_);
  if (size > largest_write) {
    outcomes_[write] = {WriteOutcome::Kind::rejected,
                        fmt::format("it needs a znode of {}, too close to ZooKeeper's packet limit "
                                    "(jute.maxbuffer) for the brokers to read it safely",
                                    rough_size(static_cast<int64_t>(size)))};
    return;
  }
  if (filled_bytes_ + size > multi_budget) send();
  if (!is_filling()) filling_ = guards_;
  members_.push_back({write, multis_sent_, filling_.size(), filling_.size() + prepared->size()});
  std::ranges::move(*prepared, std::back_inserter(filling_));
  filled_bytes_ += size;
}

void Transactions::send() {
  if (!is_filling()) return;
  pipeline_.send(filling_);
  ++multis_sent_;
  filled_bytes_ = 0;
}

std::vector<WriteOutcome> Transactions::finish() && {
  send();
  const std::vector<MultiResult> results = pipeline_.results();
  for (const auto& [write, multi, first_op, end_op] : members_) {
    const auto& [kind, culprit, reason] = results[multi];
    if (kind == MultiResult::Kind::ok) continue;
    const bool lasting =
        kind == MultiResult::Kind::refused && culprit >= first_op && culprit < end_op;
    // The next try starts with a fresh read, which tells a real conflict from a passing one.
    outcomes_[write] = {lasting ? WriteOutcome::Kind::rejected : WriteOutcome::Kind::retry, reason};
  }
  return std::move(outcomes_);
}

Result<std::shared_ptr<const Acl>> acl_for_children_of(Client& client, const std::string& parent) {
  auto acl = client.acl_of(parent);
  if (!acl) return fail(acl.error());
  if (acl->empty()) return fail("{} does not exist, or its ACL may not be read", parent);
  for (const AclEntry& entry : *acl) {
    // ZooKeeper hides the digest from those who may not administer the node.
    if (entry.scheme == "digest" && entry.id.ends_with(":x")) {
      return fail("ZooKeeper denied access to the ACL of {}; authenticate as the brokers do",
                  parent);
    }
  }
  return std::make_shared<const Acl>(std::move(*acl));
}

}  // namespace topickeeper::zk
