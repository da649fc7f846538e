#pragma once

#include <span>

#include "cluster/writes.h"
#include "kafka/admin/client.h"

namespace topickeeper::kafka {

// The broker's status for each resource, by name. It is an error if the whole request failed.
using Statuses = Result<ByName<wire::Status>>;

template <typename WriteType>
using WritesOf = std::span<const WriteType* const>;

Statuses send_writes(Client& client, WritesOf<CreateTopic> writes);
Statuses send_writes(Client& client, WritesOf<AddPartitions> writes);
Statuses send_writes(Client& client, WritesOf<Reassign> writes);
Statuses send_writes(Client& client, WritesOf<CancelMoves> writes);
Statuses send_writes(Client& client, WritesOf<ElectLeaders> writes);

// Deletes by topic id where there is one, so that it cannot hit a re-created topic of the same
// name. Precondition: `topic_ids` holds every topic in `writes`.
Statuses send_writes(Client& client, WritesOf<DeleteTopic> writes,
                     const ByName<wire::Uuid>& topic_ids);

// Precondition: all writes are for one kind of resource, and a broker's write is the only one.
Statuses send_writes(Client& client, WritesOf<AlterConfig> writes);

// For a request whose response has a named result for each resource.
template <typename Request>
Statuses send_to_controller(Client& client, Request request) {
  const auto reply = client.send(client.controller(), std::move(request));
  if (!reply) return fail(reply.error());
  ByName<wire::Status> statuses;
  for (const auto& result : reply->results) statuses[result.name] = result.status;
  return statuses;
}

}  // namespace topickeeper::kafka
