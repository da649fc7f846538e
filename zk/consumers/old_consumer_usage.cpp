#include "zk/consumers/old_consumer_usage.h"

#include <algorithm>

#include "base/pattern.h"
#include "base/text.h"
#include "zk/read/cluster_read.h"

namespace topickeeper::zk {
namespace {

Result<std::vector<std::string>> subscribed_among(const std::set<std::string>& topics,
                                                  const OldSubscription& subscription) {
  std::vector<std::string> subscribed;
  for (const std::string& entry : subscription.entries) {
    if (subscription.kind == OldSubscription::Kind::names) {
      if (topics.contains(entry)) subscribed.push_back(entry);
      continue;
    }
    // Kafka's topic filter drops spaces, and takes a comma for "or".
    std::string text = entry;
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
    for (const Entry& owner : children_of(topic_folders("owners")))
      found_.active[owner.topic].insert(printable(owner.group));
    // Offsets that cannot be read hide no reader.
    const auto incomplete = found_.incomplete;
    for (const Entry& folder : topic_folders("offsets"))
      found_.committed[folder.topic].insert(printable(folder.group));
    found_.incomplete = incomplete;
    return found_;
  }

 private:
  // A node below /consumers, with the group and the topic that its path names, if it does.
  struct Entry {
    std::string path{};
    std::string name{};
    std::string group{};
    std::string topic{};
  };

  static std::vector<std::string> paths_of(const std::vector<Entry>& entries) {
    std::vector<std::string> listed;
    std::ranges::transform(entries, std::back_inserter(listed), &Entry::path);
    return listed;
  }

  std::vector<Entry> children_of(const std::vector<Entry>& parents) {
    const auto listed = client_.list(paths_of(parents));
    if (!listed) note(listed.error());
    std::vector<Entry> children;
    for (size_t i = 0; listed && i < parents.size(); ++i) {
      const Entry& parent = parents[i];
      if ((*listed)[i].found == Found::denied) note(denied(client_, printable(parent.path)));
      for (const std::string& name : (*listed)[i].names)
        children.push_back({paths::child(parent.path, name), name, parent.group, parent.topic});
    }
    return children;
  }

  // The children of each group's `folder`.
  std::vector<Entry> in_each_group(std::string_view folder) {
    std::vector<Entry> folders;
    folders.reserve(groups_.size());
    for (const Entry& group : groups_)
      folders.push_back({.path = paths::child(group.path, folder), .group = group.name});
    return children_of(folders);
  }

  std::vector<Entry> topic_folders(std::string_view folder) {
    std::vector<Entry> entries = in_each_group(folder);
    std::erase_if(entries, [&](const Entry& entry) { return !topics_.contains(entry.name); });
    for (Entry& entry : entries) entry.topic = entry.name;
    return entries;
  }

  void add_subscribers() {
    const std::vector<Entry> members = in_each_group("ids");
    const auto nodes = client_.get(paths_of(members));
    if (!nodes) return note(nodes.error());
    for (size_t i = 0; i < members.size(); ++i) {
      const Node& node = (*nodes)[i];
      if (node.found == Found::no) continue;
      if (node.found == Found::denied) note(denied(client_, printable(members[i].path)));
      const std::string group = printable(members[i].group);
      const auto subscribed = decode_old_subscription(node.data).and_then(
          [&](const OldSubscription& held) { return subscribed_among(topics_, held); });
      if (subscribed) {
        for (const std::string& topic : *subscribed) found_.active[topic].insert(group);
      } else {
        note({fmt::format("cannot tell what the active group {} in ZooKeeper reads: {}", group,
                          subscribed.error().message)});
      }
    }
  }

  void note(Error error) {
    if (!found_.incomplete) found_.incomplete = std::move(error);
  }

  Client& client_;
  const std::set<std::string>& topics_;
  std::vector<Entry> groups_;
  OldConsumerUsage found_;
};

}  // namespace

OldConsumerUsage read_old_consumer_usage(Client& client, const std::set<std::string>& topics) {
  return OldConsumerSearch(client, topics).run();
}

}  // namespace topickeeper::zk
