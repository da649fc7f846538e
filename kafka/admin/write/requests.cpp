#include "kafka/admin/write/requests.h"

#include "base/lookup.h"
#include "base/text.h"
#include "kafka/admin/write/entity_requests.h"
#include "kafka/wire/messages/configs.h"
#include "kafka/wire/messages/replicas.h"

namespace topickeeper::kafka {
namespace {

template <typename Item>
ByName<wire::Status> statuses_of(const std::vector<Item>& items) {
  ByName<wire::Status> statuses;
  for (const Item& item : items) statuses[item.name] = item.status;
  return statuses;
}

// Each topic gets the worst of its partitions' errors, or the error of the whole request.
template <typename Request>
Statuses send_by_partition(Client& client, const Request& request, int16_t harmless) {
  const auto reply = client.ask(client.controller(), request);
  if (!reply) return fail(reply.error());
  ByName<wire::Status> statuses;
  if (!reply->status.ok()) {
    for (const auto& topic : request.topics) statuses[topic.name] = reply->status;
    return statuses;
  }
  for (const wire::PartitionStatuses& topic : reply->topics) {
    wire::Status& worst = statuses[topic.name];
    for (const auto& [index, status] : topic.partitions) {
      if (status.ok() || status.code == harmless || !(worst.ok() || worst.retriable())) continue;
      worst = {status.code, fmt::format("partition {}: {}", index, status.message)};
    }
  }
  return statuses;
}

}  // namespace

Statuses send_changes(Client& client, Changes<CreateTopic> changes) {
  wire::CreateTopics request{.timeout_ms = client.broker_timeout_ms()};
  for (const CreateTopic* create : changes) {
    auto& topic = request.topics.emplace_back();
    topic.name = create->topic;
    if (create->assignment.empty() && create->partitions > 0) topic.partitions = create->partitions;
    if (create->assignment.empty() && create->replication_factor > 0) {
      topic.replication_factor =
          static_cast<int16_t>(std::min(create->replication_factor, INT16_MAX));
    }
    for (const Replicas& replicas : create->assignment) {
      topic.assignment.push_back({count_of(topic.assignment), replicas});
    }
    for (const auto& [key, value] : create->config) topic.configs.push_back({key, value});
  }
  const auto reply = client.ask(client.controller(), std::move(request));
  if (!reply) return fail(reply.error());
  return statuses_of(reply->topics);
}

Statuses send_changes(Client& client, Changes<AddPartitions> changes) {
  wire::CreatePartitions request{.timeout_ms = client.broker_timeout_ms()};
  for (const AddPartitions* add : changes) {
    request.topics.push_back({add->topic, count_of(add->existing) + add->count});
    auto& added = request.topics.back().added;
    if (!add->added.empty()) added.emplace();
    for (const Replicas& replicas : add->added) added->push_back({replicas});
  }
  const auto reply = client.ask(client.controller(), std::move(request));
  if (!reply) return fail(reply.error());
  return statuses_of(reply->topics);
}

Statuses send_changes(Client& client, Changes<AlterConfig> changes) {
  const ResourceKind kind = changes.front()->resource.kind;
  if (kind == ResourceKind::broker) return send_broker_change(client, *changes.front());
  if (kind == ResourceKind::quota) return send_quota_changes(client, changes);
  if (kind == ResourceKind::acl) return send_acl_changes(client, changes);

  using Request = wire::IncrementalAlterConfigs;
  Request request;
  for (const AlterConfig* alter : changes) {
    request.resources.push_back({wire::topic_resource, alter->resource.name});
    for (const auto& [key, from, to] : alter->changes) {
      request.resources.back().changes.push_back({key, to ? Request::set : Request::remove, to});
    }
  }
  const auto reply = client.ask(client.controller(), std::move(request));
  if (!reply) return fail(reply.error());
  return statuses_of(reply->resources);
}

Statuses send_changes(Client& client, Changes<Reassign> changes) {
  wire::AlterPartitionReassignments request{client.broker_timeout_ms()};
  for (const Reassign* reassign : changes) {
    request.topics.push_back({reassign->topic});
    for (const Move& move : reassign->moves)
      request.topics.back().partitions.push_back({move.partition, move.to});
  }
  return send_by_partition(client, request, wire::code::none);
}

Statuses send_changes(Client& client, Changes<CancelMoves> changes) {
  wire::AlterPartitionReassignments request{client.broker_timeout_ms()};
  for (const CancelMoves* cancel : changes) {
    request.topics.push_back({cancel->topic});
    for (const int partition : cancel->partitions)
      request.topics.back().partitions.push_back({partition, std::nullopt});
  }
  return send_by_partition(client, request, wire::code::no_reassignment);
}

Statuses send_changes(Client& client, Changes<ElectLeaders> changes) {
  wire::ElectLeaders request{.timeout_ms = client.broker_timeout_ms()};
  for (const ElectLeaders* elect : changes)
    request.topics.push_back({elect->topic, elect->partitions});
  return send_by_partition(client, request, wire::code::election_not_needed);
}

Statuses send_changes(Client& client, Changes<DeleteTopic> changes,
                      const TopicDescriptions& views) {
  wire::DeleteTopics request{.timeout_ms = client.broker_timeout_ms()};
  ByName<std::string> names_by_id;
  for (const DeleteTopic* deletion : changes) {
    const wire::Uuid& id = views.at(deletion->topic).id;
    request.names.push_back(deletion->topic);
    if (id == wire::Uuid()) {
      request.topics.push_back({.name = deletion->topic});
    } else {
      request.topics.push_back({.id = id});
      names_by_id[to_string(id)] = deletion->topic;
    }
  }
  auto reply = client.ask(client.controller(), std::move(request));
  if (!reply) return fail(reply.error());
  for (auto& topic : reply->topics)
    topic.name = value_in(names_by_id, to_string(topic.id)).value_or(topic.name);
  return statuses_of(reply->topics);
}

}  // namespace topickeeper::kafka
