#include "zk/consumers/old_consumers.h"

#include <algorithm>
#include <array>

#include "base/lookup.h"
#include "base/text.h"
#include "zk/write/transactions.h"

namespace topickeeper::zk {
namespace {

class OldConsumers final : public ConsumerGroups {
 public:
  explicit OldConsumers(std::shared_ptr<Client> client) : client_(std::move(client)) {}

  Result<std::vector<std::string>> list() override {
    return client_->sync().and_then([&] { return children_of("/consumers"); });
  }

  Result<std::optional<ConsumerGroup>> describe(const std::string& name) override {
    const auto names = list();
    if (!names) return fail(names.error());
    if (!contains(*names, name)) return std::nullopt;
    const std::string root = "/consumers/" + name;
    const auto ids = children_of(root + "/ids");
    if (!ids) return fail(ids.error());
    const auto offsets = by_partition(root + "/offsets");
    if (!offsets) return fail(offsets.error());
    const auto owners = by_partition(root + "/owners");
    if (!owners) return fail(owners.error());

    ConsumerGroup group{
        .name = name, .in_zookeeper = true, .state = ids->empty() ? "Empty" : "Stable"};
    for (const auto& [where, text] : *offsets) {
      const auto offset = parse_integer(text);
      if (!offset) {
        return fail("{}/offsets/{}/{} does not hold an offset", printable(root),
                    printable(where.topic), where.partition);
      }
      if (*offset >= 0) group.offsets[where] = *offset;
    }
    for (const std::string& id : *ids) group.members.push_back({id});
    for (const auto& [where, thread] : *owners) {
      // An owner is a consumer's id, a dash and the number of one of its threads.
      const std::string id = contains(*ids, thread) ? thread : thread.substr(0, thread.rfind('-'));
      auto member = std::ranges::find(group.members, id, &GroupMember::id);
      if (member == group.members.end()) member = group.members.insert(member, {thread});
      member->assigned.push_back(where);
    }
    return group;
  }

  Result<void> commit(const std::string& name, const GroupOffsets& offsets) override {
    const std::string root = "/consumers/" + name;
    std::map<std::string, std::string> wanted = {
        {"/consumers", ""}, {root, ""}, {root + "/offsets", ""}};
    for (const auto& [where, offset] : offsets) {
      const std::string topic = root + "/offsets/" + where.topic;
      wanted[topic] = "";
      wanted[fmt::format("{}/{}", topic, where.partition)] = std::to_string(offset);
    }
    auto ops = ops_for(wanted);
    if (!ops) return fail(ops.error());
    return write_if_idle(root, std::move(*ops));
  }

  Result<void> remove(const std::string& name) override {
    const auto names = list();
    if (!names) return fail(names.error());
    if (!contains(*names, name)) return fail(ErrorCode::not_found, "it does not exist");
    const std::string root = "/consumers/" + name;
    std::vector<std::string> paths = {root};
    for (size_t i = 0; i < paths.size(); ++i) {
      // A consumer that registers meanwhile is not listed here, so it makes the delete of `ids`
      // fail, and with it the whole transaction.
      if (paths[i] == root + "/ids") continue;
      const auto children = children_of(paths[i]);
      if (!children) return fail(children.error());
      for (const std::string& child : *children) paths.push_back(paths[i] + "/" + child);
    }
    std::ranges::reverse(paths);
    return write_if_idle(root, transformed(paths, removal_of));
  }

  Result<void> remove_offsets(const std::string& name,
                              const std::vector<TopicPartition>& partitions) override {
    const std::string root = "/consumers/" + name;
    return write_if_idle(
        root, transformed(partitions, [&](const TopicPartition& where) {
          return removal_of(fmt::format("{}/offsets/{}/{}", root, where.topic, where.partition));
        }));
  }

 private:
  static Op removal_of(const std::string& path) { return {Op::Kind::remove, path}; }

  // In one transaction. `root` is the group's node.
  Result<void> write_if_idle(const std::string& root, std::vector<Op> ops) {
    const auto ids = children_of(root + "/ids");
    if (!ids) return fail(ids.error());
    if (!ids->empty()) return fail({"the group is active", "stop its consumers first"});
    Transactions transactions(*client_, {}, 1);
    transactions.add(0, std::move(ops));
    const WriteOutcome outcome = std::move(transactions).finish().front();
    if (outcome.kind == WriteOutcome::Kind::accepted) return {};
    return fail("ZooKeeper did not confirm the change: {}", outcome.reason);
  }

  static auto denied(const std::string& path) {
    return fail("ZooKeeper denied access to {}", printable(path));
  }

  Result<std::vector<std::string>> children_of(const std::string& path) {
    auto listed = client_->list(std::array{path});
    if (!listed) return fail(listed.error());
    if (listed->front().found == Found::denied) return denied(path);
    return std::move(listed->front().names);
  }

  Result<std::vector<Node>> nodes_at(const std::vector<std::string>& paths) {
    auto nodes = client_->get(paths);
    for (size_t i = 0; nodes && i < paths.size(); ++i) {
      if ((*nodes)[i].found == Found::denied) return denied(paths[i]);
    }
    return nodes;
  }

  // The data of each node ROOT/TOPIC/PARTITION that is not empty.
  Result<std::map<TopicPartition, std::string>> by_partition(const std::string& root) {
    const auto topics = children_of(root);
    if (!topics) return fail(topics.error());
    std::vector<TopicPartition> partitions;
    std::vector<std::string> paths;
    for (const std::string& topic : *topics) {
      const auto children = children_of(fmt::format("{}/{}", root, topic));
      if (!children) return fail(children.error());
      for (const std::string& child : *children) {
        const int64_t index = parse_integer(child).value_or(-1);
        if (index < 0 || index > INT32_MAX) continue;
        partitions.push_back({topic, static_cast<int>(index)});
        paths.push_back(fmt::format("{}/{}/{}", root, topic, child));
      }
    }
    const auto nodes = nodes_at(paths);
    if (!nodes) return fail(nodes.error());
    std::map<TopicPartition, std::string> texts;
    for (size_t i = 0; i < paths.size(); ++i) {
      const std::string_view text = trim((*nodes)[i].data);
      if (!text.empty()) texts[partitions[i]] = text;
    }
    return texts;
  }

  // `wanted` maps paths to data, and includes every path's parents. A path with empty data only has
  // to exist.
  Result<std::vector<Op>> ops_for(const std::map<std::string, std::string>& wanted) {
    const std::vector<std::string> paths = keys_of(wanted);
    const auto nodes = nodes_at(paths);
    if (!nodes) return fail(nodes.error());
    std::vector<Op> ops;
    std::map<std::string, std::shared_ptr<const Acl>> acls;
    for (size_t i = 0; i < paths.size(); ++i) {
      const std::string& data = wanted.at(paths[i]);
      if ((*nodes)[i].found == Found::yes) {
        if (!data.empty()) ops.push_back({Op::Kind::set, paths[i], data, (*nodes)[i].version});
        continue;
      }
      const std::string parent = paths[i].substr(0, std::max<size_t>(paths[i].rfind('/'), 1));
      if (!acls.contains(parent)) {
        const auto acl = client_->acl_for_children_of(parent);
        if (!acl) return fail(acl.error());
        acls[parent] = *acl;
      }
      acls[paths[i]] = acls[parent];
      ops.push_back({Op::Kind::create, paths[i], data, -1, acls[parent]});
    }
    return ops;
  }

  std::shared_ptr<Client> client_;
};

}  // namespace

std::shared_ptr<ConsumerGroups> old_consumers(std::shared_ptr<Client> client) {
  return std::make_shared<OldConsumers>(std::move(client));
}

}  // namespace topickeeper::zk
