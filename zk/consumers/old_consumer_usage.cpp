#include <algorithm>

#include "base/lookup.h"
#include "base/pattern.h"
#include "base/text.h"
#include "zk/consumers/old_consumers.h"
#include "zk/read/cluster_read.h"

namespace topickeeper::zk {
namespace {

Result<std::vector<std::string>> subscribed_among(const std::set<std::string>& topics,
                                                  const OldSubscription& subscription) {
  std::vector<std::string> subscribed;
  for (const std::string& item : subscription.topics_or_patterns) {
    if (subscription.kind == OldSubscription::Kind::names) {
      if (topics.contains(item)) subscribed.push_back(item);
      continue;
    }
    // Kafka's topic filter ignores spaces, and treats a comma as "or".
    std::string text = item;
    std::erase(text, ' ');
    std::ranges::replace(text, ',', '|');
    const auto pattern = Pattern::compile(text);
    if (!pattern) return fail("its pattern is not one that we can match");
    const bool includes = subscription.kind == OldSubscription::Kind::include_pattern;
    std::ranges::copy_if(topics, std::back_inserter(subscribed), [&](const std::string& topic) {
      return pattern->matches_whole(topic) == includes;
    });
  }
  return subscribed;
}

class OldConsumerSearch {
 public:
  OldConsumerSearch(Client& client, const std::set<std::string>& topics)
      : client_(client), topics_(topics) {}

  OldConsumerUsage run() {
    if (const auto synced = client_.sync(); !synced) return {.incomplete = synced.error()};
    groups_ = children_of({{.path = paths::consumers}});
    add_subscribers();
    for (const GroupNode& owner : children_of(topic_folders("owners")))
      found_.active[owner.topic].insert(printable(owner.group));
    // A failure to read offsets cannot hide an active consumer, so it does not count as incomplete.
    const auto incomplete = found_.incomplete;
    for (const GroupNode& folder : topic_folders("offsets"))
      found_.committed[folder.topic].insert(printable(folder.group));
    found_.incomplete = incomplete;
    return found_;
  }

 private:
  // A node below /consumers, with the group and the topic that its path names, if it does.
  struct GroupNode {
    std::string path{};
    std::string name{};
    std::string group{};
    std::string topic{};
  };

  std::vector<GroupNode> children_of(const std::vector<GroupNode>& parents) {
    const auto listed = client_.list(transformed(parents, &GroupNode::path));
    if (!listed) mark_incomplete(listed.error());
    std::vector<GroupNode> children;
    for (size_t i = 0; listed && i < parents.size(); ++i) {
      const GroupNode& parent = parents[i];
      if ((*listed)[i].found == Found::denied)
        mark_incomplete(denied(client_, printable(parent.path)));
      for (const std::string& name : (*listed)[i].names)
        children.push_back({paths::child(parent.path, name), name, parent.group, parent.topic});
    }
    return children;
  }

  std::vector<GroupNode> in_each_group(std::string_view folder) {
    return children_of(transformed(groups_, [&](const GroupNode& group) {
      return GroupNode{.path = paths::child(group.path, folder), .group = group.name};
    }));
  }

  std::vector<GroupNode> topic_folders(std::string_view folder) {
    std::vector<GroupNode> nodes = in_each_group(folder);
    std::erase_if(nodes, [&](const GroupNode& node) { return !topics_.contains(node.name); });
    for (GroupNode& node : nodes) node.topic = node.name;
    return nodes;
  }

  void add_subscribers() {
    const std::vector<GroupNode> members = in_each_group("ids");
    const auto nodes = client_.get(transformed(members, &GroupNode::path));
    if (!nodes) return mark_incomplete(nodes.error());
    for (size_t i = 0; i < members.size(); ++i) {
      const Node& node = (*nodes)[i];
      if (node.found == Found::no) continue;
      if (node.found == Found::denied) mark_incomplete(denied(client_, printable(members[i].path)));
      const std::string group = printable(members[i].group);
      const auto subscribed =
          decode_old_subscription(node.data).and_then([&](const OldSubscription& subscription) {
            return subscribed_among(topics_, subscription);
          });
      if (subscribed) {
        for (const std::string& topic : *subscribed) found_.active[topic].insert(group);
      } else {
        mark_incomplete({fmt::format("cannot tell what the active group {} in ZooKeeper reads: {}",
                                     group, subscribed.error().message)});
      }
    }
  }

  void mark_incomplete(Error error) {
    if (!found_.incomplete) found_.incomplete = std::move(error);
  }

  Client& client_;
  const std::set<std::string>& topics_;
  std::vector<GroupNode> groups_;
  OldConsumerUsage found_;
};

}  // namespace

OldConsumerUsage read_old_consumer_usage(Client& client, const std::set<std::string>& topics) {
  return OldConsumerSearch(client, topics).run();
}

}  // namespace topickeeper::zk
