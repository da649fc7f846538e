#include <algorithm>

#include "base/lookup.h"
#include "kafka/admin/write/requests.h"
#include "kafka/wire/messages/replicas.h"

namespace topickeeper::kafka {
namespace {

// For a request whose response has a status for each partition. A topic's status is the error of
// the whole request, or else a permanent error of its partitions, or else a retriable one.
template <typename Request>
Statuses send_by_partition(Client& client, const Request& request, int16_t ignored_code) {
  const auto reply = client.send(client.controller(), request);
  if (!reply) return fail(reply.error());
  ByName<wire::Status> statuses;
  if (!reply->status.ok()) {
    for (const auto& topic : request.topics) statuses[topic.name] = reply->status;
    return statuses;
  }
  for (const wire::PartitionStatuses& topic : reply->results) {
    wire::Status& worst = statuses[topic.name];
    for (const auto& [index, status] : topic.partitions) {
      if (status.ok() || status.code == ignored_code || !(worst.ok() || worst.is_retriable()))
        continue;
      worst = {status.code, fmt::format("partition {}: {}", index, status.message)};
    }
  }
  return statuses;
}

}  // namespace

Statuses send_writes(Client& client, WritesOf<CreateTopic> writes) {
  wire::CreateTopics request{.timeout_ms = client.broker_timeout_ms()};
  for (const CreateTopic* create : writes) {
    auto& topic = request.topics.emplace_back();
    topic.name = create->topic;
    if (create->assignment.empty() && create->partitions > 0) topic.partitions = create->partitions;
    if (create->assignment.empty() && create->replication_factor > 0) {
      topic.replication_factor =
          static_cast<int16_t>(std::min(create->replication_factor, INT16_MAX));
    }
    for (const Replicas& replicas : create->assignment)
      topic.assignment.push_back({count_of(topic.assignment), replicas});
    for (const auto& [key, value] : create->config) topic.configs.push_back({key, value});
  }
  return send_to_controller(client, std::move(request));
}

Statuses send_writes(Client& client, WritesOf<AddPartitions> writes) {
  wire::CreatePartitions request{.timeout_ms = client.broker_timeout_ms()};
  for (const AddPartitions* add : writes) {
    request.topics.push_back({add->topic, count_of(add->existing) + add->count});
    auto& added = request.topics.back().added;
    if (!add->added.empty()) added.emplace();
    for (const Replicas& replicas : add->added) added->push_back({replicas});
  }
  return send_to_controller(client, std::move(request));
}

Statuses send_writes(Client& client, WritesOf<Reassign> writes) {
  wire::AlterPartitionReassignments request{client.broker_timeout_ms()};
  for (const Reassign* reassign : writes) {
    request.topics.push_back({reassign->topic});
    for (const Move& move : reassign->moves)
      request.topics.back().partitions.push_back({move.partition, move.to});
  }
  return send_by_partition(client, request, wire::code::none);
}

Statuses send_writes(Client& client, WritesOf<CancelMoves> writes) {
  wire::AlterPartitionReassignments request{client.broker_timeout_ms()};
  for (const CancelMoves* cancel : writes) {
    request.topics.push_back({cancel->topic});
    for (const int partition : cancel->partitions)
      request.topics.back().partitions.push_back({partition, std::nullopt});
  }
  return send_by_partition(client, request, wire::code::no_reassignment_in_progress);
}

Statuses send_writes(Client& client, WritesOf<ElectLeaders> writes) {
  wire::ElectLeaders request{.timeout_ms = client.broker_timeout_ms()};
  for (const ElectLeaders* elect : writes)
    request.topics.push_back({elect->topic, elect->partitions});
  return send_by_partition(client, request, wire::code::election_not_needed);
}

Statuses send_writes(Client& client, WritesOf<DeleteTopic> writes,
                     const ByName<wire::Uuid>& topic_ids) {
  // A KRaft controller does not wait for the replicas, and drops a request that times out.
  wire::DeleteTopics request{.timeout_ms = uses_zookeeper(client.any_api_versions())
                                               ? client.replica_timeout_ms()
                                               : client.broker_timeout_ms()};
  ByName<std::string> names_by_id;
  for (const DeleteTopic* deletion : writes) {
    const wire::Uuid& id = topic_ids.at(deletion->topic);
    request.names.push_back(deletion->topic);
    if (id == wire::Uuid()) {
      request.topics.push_back({.name = deletion->topic});
    } else {
      request.topics.push_back({.id = id});
      names_by_id[to_string(id)] = deletion->topic;
    }
  }
  const auto reply = client.send(client.controller(), std::move(request));
  if (!reply) return fail(reply.error());
  ByName<wire::Status> statuses;
  for (const auto& [name, id, status] : reply->results)
    statuses[value_in(names_by_id, to_string(id)).value_or(name)] = status;
  return statuses;
}

}  // namespace topickeeper::kafka
