#include "kafka/admin/groups/consumer_groups.h"

#include "base/backoff.h"
#include "base/text.h"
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
GroupMember member_with(const Member& member, const Topics& topics) {
  GroupMember described{member.id, member.host, member.client_id};
  for (const auto& [topic, partitions] : topics) {
    for (const int partition : partitions) described.assigned.push_back({topic, partition});
  }
  return described;
}

class AdminGroups final : public ConsumerGroups {
 public:
  explicit AdminGroups(std::shared_ptr<Client> client) : client_(std::move(client)) {}

  Result<std::vector<std::string>> list() override {
    return retrying(client_->patience().overall, [&] { return try_list(); });
  }

  Result<std::optional<ConsumerGroup>> describe(const std::string& name) override {
    // Asking for a coordinator would create this topic.
    const std::string offsets_topic = "__consumer_offsets";
    const auto views = view_agreed_topics(*client_, std::array{offsets_topic}, Configs::without);
    if (!views) return fail(views.error());
    if (views->empty()) return std::nullopt;
    return retrying(client_->patience().overall, [&] { return try_describe(name); });
  }

  Result<void> commit(const std::string& name, const GroupOffsets& offsets) override {
    wire::OffsetCommit request{.group = name};
    for (const auto& [where, offset] : offsets) {
      if (request.topics.empty() || request.topics.back().name != where.topic) {
        request.topics.push_back({where.topic});
      }
      request.topics.back().partitions.push_back({where.partition, offset});
    }
    return retrying(client_->patience().overall, [&] { return try_commit(request); });
  }

 private:
  static std::string describe_acl(const std::string& group) {
    return "Describe on group " + printable(group);
  }

  Result<std::vector<std::string>> try_list() {
    if (auto refreshed = client_->refresh(); !refreshed) return fail(refreshed.error());
    std::vector<BrokerId> brokers;
    for (const auto& [id, broker] : client_->brokers()) brokers.push_back(id);
    std::vector<std::string> names;
    for (const auto& reply : client_->ask_all(brokers, wire::ListGroups())) {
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
    auto reply = client_->ask(brokers->front(), wire::FindCoordinator{group});
    if (reply && !reply->status.ok()) return fail(reply->status.error(describe_acl(group)));
    return reply;
  }

  Result<std::optional<ConsumerGroup>> try_describe(const std::string& name) {
    const auto found = find_coordinator(name);
    if (!found) return fail(found.error());
    ConsumerGroup group{
        .name = name,
        .coordinator = fmt::format("{}:{} ({})", found->host, found->port, found->broker)};
    auto read = read_classic_members(found->broker, group);
    // That request calls a group of any other kind dead.
    if (read && group.state == "Dead") read = read_consumer_members(found->broker, group);
    if (read) read = read_offsets(found->broker, group);
    if (!read) return fail(read.error());
    if (group.state != "Dead") return group;
    if (group.offsets.empty()) return std::nullopt;
    group.state = "Unknown";
    return group;
  }

  template <typename Request>
  Result<typename Request::Group> ask_about(BrokerId coordinator, const std::string& name) {
    Request request;
    request.groups = {name};
    auto reply = client_->ask(coordinator, request);
    if (!reply) return fail(reply.error());
    if (reply->groups.size() != 1) return fail("broker {} left out the group", coordinator);
    return std::move(reply->groups.front());
  }

  Result<void> read_classic_members(BrokerId coordinator, ConsumerGroup& group) {
    const auto told = ask_about<wire::DescribeGroups>(coordinator, group.name);
    if (!told) return fail(told.error());
    if (!told->status.ok()) return fail(told->status.error(describe_acl(group.name)));
    group.state = told->state;
    group.assignor = told->assignor;
    for (const auto& member : told->members) {
      wire::ClassicAssignment assignment;
      wire::Codec codec = wire::Codec::reader(member.assignment.data);
      codec(assignment);
      if (!codec.ok() || told->protocol_type != "consumer") assignment.topics.clear();
      group.members.push_back(member_with(member, assignment.topics));
    }
    return {};
  }

  Result<void> read_consumer_members(BrokerId coordinator, ConsumerGroup& group) {
    if (!client_->supports(coordinator, wire::ConsumerGroupDescribe::api)) return {};
    const auto told = ask_about<wire::ConsumerGroupDescribe>(coordinator, group.name);
    if (!told) return fail(told.error());
    const int16_t code = told->status.code;
    if (code == wire::code::group_not_found || code == wire::code::unsupported_version) return {};
    if (!told->status.ok()) {
      return fail(told->status.error(describe_acl(group.name) + " and its topics"));
    }
    group.state = told->state;
    group.assignor = told->assignor;
    for (const auto& member : told->members) {
      group.members.push_back(member_with(member, member.current.topics));
    }
    return {};
  }

  Result<void> read_offsets(BrokerId coordinator, ConsumerGroup& group) {
    const auto reply = client_->ask(coordinator, wire::OffsetFetch{group.name});
    if (!reply) return fail(reply.error());
    if (reply->status.code == wire::code::group_not_found) return {};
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
    const auto found = find_coordinator(request.group);
    if (!found) return fail(found.error());
    const auto reply = client_->ask(found->broker, request);
    if (!reply) return fail(reply.error());
    for (const auto& [topic, partitions] : reply->topics) {
      for (const auto& [index, status] : partitions) {
        if (status.code == wire::code::unknown_member) {
          return fail({"the group is active", "stop its consumers first", ErrorCode::rejected});
        }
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

std::shared_ptr<ConsumerGroups> admin_groups(std::shared_ptr<Client> client) {
  return std::make_shared<AdminGroups>(std::move(client));
}

}  // namespace topickeeper::kafka
