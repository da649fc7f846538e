#include "base/lookup.h"
#include "base/text.h"
#include "kafka/admin/inspect/queries.h"
#include "kafka/wire/messages/acls.h"
#include "kafka/wire/messages/group_offsets.h"
#include "kafka/wire/messages/groups.h"
#include "kafka/wire/messages/streams_groups.h"

namespace topickeeper::kafka {
namespace {

constexpr int32_t describe_operation = 1 << 8;

// Kafka Connect's workers and Schema Registry form groups only to share out work or pick a leader.
bool reads_no_topics(std::string_view protocol_type) {
  return protocol_type == "connect" || protocol_type == "sr";
}

// Without Describe on the cluster, a broker leaves groups out of its list and does not say so.
Result<void> check_may_list_groups(Client& client, BrokerId broker) {
  const auto apis = client.apis_of(broker);
  if (!apis) return fail(apis.error());
  // Before 2.1 it refuses to list any.
  if (infer_release(*apis) < KafkaVersion{2, 1}) return {};
  int32_t operations = 0;
  if (client.supports(broker, wire::DescribeCluster::api)) {
    const auto reply = client.ask(broker, wire::DescribeCluster());
    if (!reply) return fail(reply.error());
    operations = reply->operations;
  } else if (infer_release(*apis) < KafkaVersion{2, 3}) {
    // It does not tell what we may do, but listing ACLs needs the same right.
    const auto reply = client.ask(broker, wire::DescribeAcls());
    if (!reply) return fail(reply.error());
    if (reply->status.ok() || reply->status.code == wire::code::security_disabled) return {};
  } else {
    const auto reply =
        client.ask(broker, wire::Metadata{std::vector<wire::Metadata::Wanted>(), true});
    if (!reply) return fail(reply.error());
    operations = reply->cluster_operations;
  }
  if (operations & describe_operation) return {};
  return fail({"not authorised: listing every group needs the ACL Describe on the cluster", "",
               ErrorCode::rejected});
}

// The members of a group that has lost its coordinator go on reading, and no broker lists it.
Result<void> check_coordinators(Client& client) {
  const std::string name = "__consumer_offsets";
  const auto views = view_agreed_topics(client, std::array{name}, Configs::without);
  if (!views) return fail(views.error());
  const TopicDescription* view = find_in(*views, name);
  if (view && (view->unsettled || contains(view->leaders, no_leader))) {
    return fail("some groups have no coordinator");
  }
  return {};
}

class GroupSearch {
 public:
  explicit GroupSearch(Client& client) : client_(client) {}

  ActiveGroups run() {
    if (!note(check_coordinators(client_))) return found_;
    std::vector<BrokerId> brokers;
    for (const auto& [id, broker] : client_.brokers()) brokers.push_back(id);
    note(check_may_list_groups(client_, brokers.front()));

    const auto lists = client_.ask_all(brokers, wire::ListGroups());
    for (size_t i = 0; i < lists.size(); ++i) {
      if (!note(lists[i])) continue;
      if (!lists[i]->status.ok()) doubt(lists[i]->status.error("Describe on the cluster"));
      for (const auto& group : lists[i]->groups) sort_by_kind(brokers[i], group);
    }
    describe(classic_);
    describe(consumer_);
    describe(share_);
    describe(streams_);
    return found_;
  }

 private:
  void sort_by_kind(BrokerId coordinator, const wire::ListGroups::Group& group) {
    const std::string state = lower_case(group.state);
    const std::string type = lower_case(group.type);
    if (state == "dead" || reads_no_topics(group.protocol_type)) return;
    // A share group's progress is not kept as committed offsets.
    if (type != "share") found_.listed.emplace_back(coordinator, group.name);
    if (state == "empty") return;
    if (type.empty() || type == "classic") {
      classic_[coordinator].groups.push_back(group.name);
    } else if (type == "consumer") {
      consumer_[coordinator].groups.push_back(group.name);
    } else if (type == "share") {
      share_[coordinator].groups.push_back(group.name);
    } else if (type == "streams") {
      streams_[coordinator].groups.push_back(group.name);
    } else {
      doubt_kind(group.name, type);
    }
  }

  template <typename Request>
  void describe(const std::map<BrokerId, Request>& by_coordinator) {
    Addressed<Request> requests(by_coordinator.begin(), by_coordinator.end());
    const auto replies = client_.ask_each(requests);
    for (size_t i = 0; i < replies.size(); ++i) {
      if (!note(replies[i])) continue;
      if (replies[i]->groups.size() != requests[i].second.groups.size())
        doubt({"a broker left out a group"});
      for (const auto& group : replies[i]->groups) {
        if (group.status.ok()) {
          add_topics(group);
        } else {
          doubt(group.status.error(
              "Describe on group " + printable(group.name) +
              (group.status.code == wire::code::topic_denied ? "'s topics" : "")));
        }
      }
    }
  }

  void add_topics(const wire::DescribeGroups::Group& group) {
    if (group.state == "Dead") return doubt({"group " + printable(group.name) + " is changing"});
    if (group.members.empty()) return;
    if (group.protocol_type != "consumer") return doubt_kind(group.name, group.protocol_type);
    for (const auto& member : group.members) {
      wire::ClassicSubscription subscription;
      wire::Codec codec = wire::Codec::reader(member.subscription.data);
      codec(subscription);
      // A coordinator withholds subscriptions until the group is stable.
      if (!codec.ok()) return doubt({"group " + printable(group.name) + " is rebalancing"});
      for (const std::string& topic : subscription.topics) add(topic, group.name);

      wire::ClassicAssignment assignment;
      wire::Codec::reader(member.assignment.data)(assignment);
      for (const auto& topic : assignment.topics) add(topic.name, group.name);
    }
  }

  void add_topics(const wire::ConsumerGroupDescribe::Group& group) {
    for (const auto& member : group.members) {
      for (const std::string& topic : member.subscribed) add(topic, group.name);
      for (const auto& topic : member.current.topics) add(topic.name, group.name);
      for (const auto& topic : member.target.topics) add(topic.name, group.name);
    }
  }

  void add_topics(const wire::ShareGroupDescribe::Group& group) {
    for (const auto& member : group.members) {
      for (const std::string& topic : member.subscribed) add(topic, group.name);
      for (const auto& topic : member.current.topics) add(topic.name, group.name);
    }
  }

  void add_topics(const wire::StreamsGroupDescribe::Group& group) {
    if (group.members.empty()) return;
    const auto& topology = group.topology.value;
    if (!topology || topology->subtopologies.empty()) return doubt_kind(group.name, "streams");
    for (const auto& subtopology : topology->subtopologies) {
      for (const std::string& topic : subtopology.sources) add(topic, group.name);
      for (const auto& topic : subtopology.changelogs) add(topic.name, group.name);
      for (const auto& topic : subtopology.repartition_sources) add(topic.name, group.name);
    }
  }

  void add(const std::string& topic, const std::string& group) {
    found_.by_topic[topic].insert(printable(group));
  }

  void doubt(Error error) {
    if (!found_.incomplete) found_.incomplete = std::move(error);
  }

  void doubt_kind(const std::string& group, const std::string& kind) {
    doubt({fmt::format("cannot tell what the active {} group {} reads", printable(kind),
                       printable(group)),
           "", ErrorCode::rejected});
  }

  template <typename T>
  bool note(const Result<T>& result) {
    if (!result) doubt(result.error());
    return result.has_value();
  }

  Client& client_;
  std::map<BrokerId, wire::DescribeGroups> classic_;
  std::map<BrokerId, wire::ConsumerGroupDescribe> consumer_;
  std::map<BrokerId, wire::ShareGroupDescribe> share_;
  std::map<BrokerId, wire::StreamsGroupDescribe> streams_;
  ActiveGroups found_;
};

}  // namespace

ActiveGroups find_active_groups(Client& client) { return GroupSearch(client).run(); }

ByName<std::set<std::string>> find_committed_groups(Client& client, const ListedGroups& groups,
                                                    Instant deadline) {
  constexpr size_t most_between_clock_checks = 50;
  ByName<std::set<std::string>> by_topic;
  for (size_t next = 0; next < groups.size() && Clock::now() < deadline;) {
    Addressed<wire::OffsetFetch> requests;
    for (; next < groups.size() && requests.size() < most_between_clock_checks; ++next)
      requests.emplace_back(groups[next].first, wire::OffsetFetch{groups[next].second});
    const auto replies = client.ask_each(requests);
    for (size_t i = 0; i < replies.size(); ++i) {
      if (!replies[i]) continue;
      for (const auto& [topic, partitions] : replies[i]->topics) {
        if (std::ranges::any_of(partitions, [](const auto& held) { return held.offset >= 0; }))
          by_topic[topic].insert(printable(requests[i].second.group));
      }
    }
  }
  return by_topic;
}

}  // namespace topickeeper::kafka
