#include "base/backoff.h"
#include "base/text.h"
#include "kafka/admin/groups/groups.h"
#include "kafka/admin/read/topics.h"
#include "kafka/wire/messages/group_offsets.h"
#include "kafka/wire/messages/groups.h"

namespace topickeeper::kafka {
namespace {

// Kafka's own tool leaves out the groups of Connect, Streams and share consumers too.
bool is_consumer_group(const wire::ListGroups::Group& group) {
  const std::string type = lower_case(group.type);
  return (type.empty() || type == "classic" || type == "consumer") &&
         (group.protocol_type.empty() || group.protocol_type == "consumer");
}

template <typename Member, typename Topics>
GroupMember to_group_member(const Member& member, const Topics& topics) {
  GroupMember described{member.id, member.host, member.client_id};
  for (const auto& [topic, partitions] : topics) {
    for (const int partition : partitions) described.assigned.push_back({topic, partition});
  }
  return described;
}

class AdminConsumerGroups final : public ConsumerGroups {
 public:
  explicit AdminConsumerGroups(std::shared_ptr<Client> client) : client_(std::move(client)) {}

  Result<std::vector<std::string>> list() override {
    return retrying(client_->timeouts().retry, [&] { return try_list(); });
  }

  Result<std::optional<ConsumerGroup>> describe(const std::string& name) override {
    // FindCoordinator would create the offsets topic, so check first that it exists.
    const auto offsets_topic = describe_topic(*client_, consumer_offsets_topic);
    if (!offsets_topic) return fail(offsets_topic.error());
    if (!*offsets_topic) return std::nullopt;
    return retrying(client_->timeouts().retry, [&] { return try_describe(name); });
  }

  Result<void> commit(const std::string& name, const GroupOffsets& offsets) override {
    wire::OffsetCommit request{.group = name};
    for (const auto& [key, offset] : offsets)
      wire::add_partition(request.topics, key.topic, {key.partition, offset});
    return retrying(client_->timeouts().retry, [&] { return try_commit(request); });
  }

  Result<void> remove(const std::string& name) override {
    return retrying(client_->timeouts().retry, [&]() -> Result<void> {
      const auto reply = send_to_coordinator(name, wire::DeleteGroups{{name}});
      if (!reply) return fail(reply.error());
      if (reply->results.empty()) return fail("the broker's reply left it out");
      return check_deletion(reply->results.front().status, "Delete on group " + printable(name));
    });
  }

  Result<void> remove_offsets(const std::string& name,
                              const std::vector<TopicPartition>& partitions) override {
    wire::OffsetDelete request{.group = name};
    for (const auto& [topic, partition] : partitions)
      wire::add_partition(request.topics, topic, partition);
    const std::string acl =
        fmt::format("Delete on group {} and Read on its topics", printable(name));
    return retrying(client_->timeouts().retry, [&]() -> Result<void> {
      const auto reply = send_to_coordinator(name, request);
      if (!reply) return fail(reply.error());
      Result<void> done = check_deletion(reply->status, acl);
      for (const auto& topic : reply->results) {
        for (const auto& partition : topic.partitions) {
          if (done) done = check_deletion(partition.status, acl);
        }
      }
      return done;
    });
  }

 private:
  static Result<void> check_deletion(const wire::Status& status, const std::string& acl) {
    if (status.ok()) return {};
    const bool is_missing = status.code == wire::code::group_id_not_found ||
                            status.code == wire::code::unknown_topic_or_partition;
    return fail(is_missing ? as_permanent(status.error()) : status.error(acl));
  }

  template <typename Request>
  Reply<Request> send_to_coordinator(const std::string& group, const Request& request) {
    return find_coordinator(group).and_then(
        [&](const auto& found) { return client_->send(found.broker, request); });
  }

  static std::string describe_acl(const std::string& group) {
    return "Describe on group " + printable(group);
  }

  Result<std::vector<std::string>> try_list() {
    if (auto refreshed = client_->refresh(); !refreshed) return fail(refreshed.error());
    std::vector<std::string> names;
    for (const auto& reply : client_->send_to_all(client_->broker_ids(), wire::ListGroups())) {
      if (!reply) return fail(reply.error());
      if (!reply->status.ok()) return fail(reply->status.error("Describe on the cluster"));
      for (const auto& group : reply->groups) {
        if (is_consumer_group(group)) names.push_back(group.name);
      }
    }
    return names;
  }

  Reply<wire::FindCoordinator> find_coordinator(const std::string& group) {
    const auto brokers = client_->reachable_brokers();
    if (!brokers) return fail(brokers.error());
    auto reply = client_->send(brokers->front(), wire::FindCoordinator{group});
    if (reply && !reply->status.ok()) return fail(reply->status.error(describe_acl(group)));
    return reply;
  }

  Result<std::optional<ConsumerGroup>> try_describe(const std::string& name) {
    const auto found = find_coordinator(name);
    if (!found) return fail(found.error());
    ConsumerGroup group{
        .name = name,
        .coordinator = fmt::format("{}:{} ({})", found->host, found->port, found->broker)};
    group.may_be_stale = !await_replication(found->broker, name);
    auto read = read_classic_members(found->broker, group);
    // DescribeGroups reports a group that is not classic as Dead.
    if (read && group.state == "Dead") read = read_consumer_members(found->broker, group);
    if (read) read = read_offsets(found->broker, group);
    if (!read) return fail(read.error());
    if (group.state != "Dead") return group;
    if (group.offsets.empty() && group.may_be_stale) return fail(stale_group_error(group));
    if (group.offsets.empty()) return std::nullopt;
    group.state = "Unknown";
    return group;
  }

  // A coordinator of Kafka 4 answers from its high watermark, which after a failover can be behind
  // commits that were acknowledged. A stable fetch waits until it has caught up. It asks for no
  // topic, or an open transaction would fail it. Returns false if it has not caught up.
  bool await_replication(BrokerId coordinator, const std::string& name) {
    const wire::OffsetFetch request{
        .group = name, .topics = std::vector<wire::TopicPartitions>(), .require_stable = true};
    const auto reply = client_->send(coordinator, request);
    if (reply && (reply->status.ok() || reply->status.code == wire::code::group_id_not_found))
      return true;
    // A lasting error is not about replication, and the reads that follow report it.
    return !(reply ? reply->status.error() : reply.error()).is_retriable();
  }

  template <typename Request>
  Result<typename Request::Group> describe_group(BrokerId coordinator, const std::string& name) {
    Request request;
    request.groups = {name};
    auto reply = client_->send(coordinator, request);
    if (!reply) return fail(reply.error());
    if (reply->results.size() != 1) return fail("broker {} left out the group", coordinator);
    return std::move(reply->results.front());
  }

  Result<void> read_classic_members(BrokerId coordinator, ConsumerGroup& group) {
    const auto description = describe_group<wire::DescribeGroups>(coordinator, group.name);
    if (!description) return fail(description.error());
    if (!description->status.ok()) return fail(description->status.error(describe_acl(group.name)));
    group.state = description->state;
    group.assignor = description->assignor;
    for (const auto& member : description->members) {
      wire::ConsumerProtocolAssignment assignment;
      wire::Codec codec = wire::Codec::reader(member.assignment.data);
      codec(assignment);
      if (!codec.ok() || description->protocol_type != "consumer") assignment.topics.clear();
      group.members.push_back(to_group_member(member, assignment.topics));
    }
    return {};
  }

  Result<void> read_consumer_members(BrokerId coordinator, ConsumerGroup& group) {
    if (!client_->supports(coordinator, wire::ConsumerGroupDescribe::api)) return {};
    const auto description = describe_group<wire::ConsumerGroupDescribe>(coordinator, group.name);
    if (!description) return fail(description.error());
    const int16_t code = description->status.code;
    if (code == wire::code::group_id_not_found || code == wire::code::unsupported_version)
      return {};
    if (!description->status.ok())
      return fail(description->status.error(describe_acl(group.name) + " and its topics"));
    group.state = description->state;
    group.assignor = description->assignor;
    for (const auto& member : description->members)
      group.members.push_back(to_group_member(member, member.current.topics));
    return {};
  }

  Result<void> read_offsets(BrokerId coordinator, ConsumerGroup& group) {
    const auto reply = client_->send(coordinator, wire::OffsetFetch{group.name});
    if (!reply) return fail(reply.error());
    if (reply->status.code == wire::code::group_id_not_found) return {};
    if (!reply->status.ok()) return fail(reply->status.error(describe_acl(group.name)));
    for (const auto& [topic, partitions] : reply->topics) {
      for (const auto& [index, offset, status] : partitions) {
        if (!status.ok()) return fail(status.error("Describe on topic " + printable(topic)));
        if (offset >= 0) group.offsets[{topic, index}] = offset;
      }
    }
    return {};
  }

  Result<void> try_commit(const wire::OffsetCommit& request) {
    const auto reply = send_to_coordinator(request.group, request);
    if (!reply) return fail(reply.error());
    for (const auto& [topic, partitions] : reply->results) {
      for (const auto& [index, status] : partitions) {
        if (status.code == wire::code::unknown_member_id)
          return fail({"the group is active", "stop its consumers first", ErrorCode::rejected});
        if (status.ok()) continue;
        return fail(status.error(fmt::format("Read on group {} and on topic {}",
                                             printable(request.group), printable(topic))));
      }
    }
    return {};
  }

  std::shared_ptr<Client> client_;
};

}  // namespace

std::shared_ptr<ConsumerGroups> make_consumer_groups(std::shared_ptr<Client> client) {
  return std::make_shared<AdminConsumerGroups>(std::move(client));
}

}  // namespace topickeeper::kafka
