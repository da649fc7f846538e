#include <algorithm>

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

// Kafka Connect and Schema Registry use groups only to distribute work or to elect a leader.
bool reads_no_topics(std::string_view protocol_type) {
  return protocol_type == "connect" || protocol_type == "sr";
}

// Without Describe on the cluster, a broker silently leaves groups out of ListGroups.
Result<void> check_may_list_groups(Client& client, BrokerId broker) {
  if (client.supports(broker, wire::DescribeCluster::api)) {
    const auto reply = client.send(broker, wire::DescribeCluster());
    if (!reply) return fail(reply.error());
    if (reply->operations & describe_operation) return {};
  } else if (client.supports(broker, wire::DescribeAcls::api)) {
    const auto reply = client.send(broker, wire::DescribeAcls());  // needs the same ACL
    if (!reply) return fail(reply.error());
    if (reply->status.ok() || reply->status.code == wire::code::security_disabled) return {};
  } else {
    return {};  // Kafka before 2.0 fails ListGroups instead, and a service like this has no ACLs.
  }
  return fail(ErrorCode::unauthorized,
              "not authorised: listing every group needs the ACL Describe on the cluster");
}

// If a group has no coordinator, its members keep consuming but no broker lists it.
Result<void> check_coordinators(Client& client) {
  const auto described = describe_topic(client, consumer_offsets_topic);
  if (!described) return fail(described.error());
  const std::optional<TopicDescription>& topic = *described;
  if (topic && (topic->is_changing() || contains(topic->leaders, no_leader)))
    return fail(ErrorCode::unavailable, "some groups have no coordinator");
  return {};
}

void add_commits(const std::string& group, const wire::OffsetFetch::Response& reply,
                 CommittedOffsets& committed) {
  for (const auto& [topic, partitions] : reply.topics) {
    for (const auto& partition : partitions) {
      if (partition.offset < 0) continue;
      int64_t& sum = committed.sums[topic][group];
      sum += std::min(partition.offset, INT64_MAX - sum);
    }
  }
}

class ActiveGroupFinder {
 public:
  explicit ActiveGroupFinder(Client& client) : client_(client) {}

  ActiveGroups run() {
    if (!check(check_coordinators(client_))) return found_;
    const std::vector<BrokerId> brokers = client_.broker_ids();
    check(check_may_list_groups(client_, brokers.front()));

    const auto lists = client_.send_to_all(brokers, wire::ListGroups());
    for (size_t i = 0; i < lists.size(); ++i) {
      if (!check(lists[i])) continue;
      if (!lists[i]->status.ok())
        mark_incomplete(lists[i]->status.error("Describe on the cluster"));
      for (const auto& group : lists[i]->groups) add_to_request(brokers[i], group);
    }
    describe(classic_);
    describe(consumer_);
    describe(share_);
    describe(streams_);
    return found_;
  }

 private:
  void add_to_request(BrokerId coordinator, const wire::ListGroups::Group& group) {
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
      mark_unknown_type(group.name, type);
    }
  }

  template <typename Request>
  void describe(const std::map<BrokerId, Request>& by_coordinator) {
    BrokerRequests<Request> requests(by_coordinator.begin(), by_coordinator.end());
    const auto replies = client_.send_each(requests);
    for (size_t i = 0; i < replies.size(); ++i) {
      if (!check(replies[i])) continue;
      if (replies[i]->results.size() != requests[i].second.groups.size())
        mark_incomplete({"a broker left out a group"});
      for (const auto& group : replies[i]->results) {
        if (group.status.ok()) {
          add_topics(group);
        } else {
          mark_incomplete(group.status.error(
              "Describe on group " + printable(group.name) +
              (group.status.code == wire::code::topic_authorization_failed ? "'s topics" : "")));
        }
      }
    }
  }

  void add_topics(const wire::DescribeGroups::Group& group) {
    if (group.state == "Dead")
      return mark_incomplete(
          {"group " + printable(group.name) + " is changing", "", ErrorCode::unavailable});
    if (group.members.empty()) return;
    if (group.protocol_type != "consumer")
      return mark_unknown_type(group.name, group.protocol_type);
    for (const auto& member : group.members) {
      wire::ConsumerProtocolSubscription subscription;
      wire::Codec codec = wire::Codec::reader(member.subscription.data);
      codec(subscription);
      // A coordinator withholds subscriptions until the group is stable.
      if (!codec.ok())
        return mark_incomplete(
            {"group " + printable(group.name) + " is rebalancing", "", ErrorCode::unavailable});
      for (const std::string& topic : subscription.topics) add(topic, group.name);

      wire::ConsumerProtocolAssignment assignment;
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
    if (!topology || topology->subtopologies.empty())
      return mark_unknown_type(group.name, "streams");
    for (const auto& subtopology : topology->subtopologies) {
      for (const std::string& topic : subtopology.sources) add(topic, group.name);
      for (const auto& topic : subtopology.changelogs) add(topic.name, group.name);
      for (const auto& topic : subtopology.repartition_sources) add(topic.name, group.name);
    }
  }

  void add(const std::string& topic, const std::string& group) {
    found_.by_topic[topic].insert(printable(group));
  }

  void mark_incomplete(Error error) {
    if (!found_.incomplete) found_.incomplete = std::move(error);
  }

  void mark_unknown_type(const std::string& group, const std::string& type) {
    mark_incomplete({fmt::format("cannot tell what the active {} group {} reads", printable(type),
                                 printable(group)),
                     "", ErrorCode::unsupported});
  }

  // On an error, marks the search as incomplete and returns false.
  template <typename T>
  bool check(const Result<T>& result) {
    if (!result) mark_incomplete(result.error());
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

ActiveGroups find_active_groups(Client& client) { return ActiveGroupFinder(client).run(); }

CommittedOffsets find_committed_offsets(Client& client, const ListedGroups& groups,
                                        Instant deadline) {
  constexpr size_t groups_per_round = 50;
  CommittedOffsets committed;
  size_t next = 0;
  while (next < groups.size() && Clock::now() < deadline) {
    BrokerRequests<wire::OffsetFetch> requests;
    for (; next < groups.size() && requests.size() < groups_per_round; ++next)
      requests.emplace_back(groups[next].first, wire::OffsetFetch{groups[next].second});
    const auto replies = client.send_each(requests);
    for (size_t i = 0; i < replies.size(); ++i) {
      if (!replies[i] || !replies[i]->status.ok()) committed.is_complete = false;
      if (replies[i]) add_commits(printable(requests[i].second.group), *replies[i], committed);
    }
  }
  if (next < groups.size()) committed.is_complete = false;
  return committed;
}

}  // namespace topickeeper::kafka
