#pragma once

#include <span>
#include <vector>

#include "cluster/writes.h"
#include "kafka/admin/client.h"

// Builds and sends the request for each type of write.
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

template <typename ItemResult>
ByName<wire::Status> statuses_by_name(const std::vector<ItemResult>& results) {
  ByName<wire::Status> statuses;
  for (const ItemResult& result : results) statuses[result.name] = result.status;
  return statuses;
}

}  // namespace topickeeper::kafka
