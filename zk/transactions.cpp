#include "zk/transactions.h"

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

struct Member {
  size_t write;
  size_t first_op;
  size_t end_op;
};

WriteOutcome outcome_for(const Member& member, const MultiResult& result) {
  if (result.kind == MultiResult::Kind::ok) return {};
  const bool at_fault = result.culprit >= member.first_op && result.culprit < member.end_op;
  if (result.kind == MultiResult::Kind::refused && at_fault) {
    return {WriteOutcome::Kind::rejected, result.reason};
  }
  // The next try starts with a fresh read, which tells a real conflict from a passing one.
  return {WriteOutcome::Kind::retry, result.reason};
}

}  // namespace

std::vector<WriteOutcome> commit(Client& client, std::span<const Op> guards,
                                 std::vector<Prepared> writes) {
  std::vector<WriteOutcome> outcomes(writes.size());
  std::vector<std::vector<Op>> multis;
  std::vector<std::vector<Member>> members;
  size_t room = 0;
  for (size_t i = 0; i < writes.size(); ++i) {
    if (!writes[i]) {
      outcomes[i] = writes[i].error();
      continue;
    }
    const size_t size = wire_size(*writes[i], client.options().address.chroot.size());
    if (size > largest_write) {
      outcomes[i] = {WriteOutcome::Kind::rejected,
                     fmt::format("it needs a znode of {}, too close to ZooKeeper's packet limit "
                                 "(jute.maxbuffer) for the brokers to read it safely",
                                 rough_size(static_cast<int64_t>(size)))};
      continue;
    }
    if (multis.empty() || size > room) {
      multis.emplace_back(guards.begin(), guards.end());
      members.emplace_back();
      room = multi_budget;
    }
    room -= std::min(size, room);
    std::vector<Op>& multi = multis.back();
    members.back().push_back({i, multi.size(), multi.size() + writes[i]->size()});
    std::ranges::move(*writes[i], std::back_inserter(multi));
  }
  if (multis.empty()) return outcomes;
  const std::vector<MultiResult> results = client.multi(multis);
  for (size_t i = 0; i < results.size(); ++i) {
    for (const Member& member : members[i])
      outcomes[member.write] = outcome_for(member, results[i]);
  }
  return outcomes;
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
