#pragma once

#include <span>
#include <string>

#include "cluster/writes.h"
#include "kafka/admin/client.h"
#include "kafka/admin/read/topics.h"

// The request that makes each kind of change.
namespace topickeeper::kafka {

// What the broker said of each resource, by name.
using Statuses = Result<ByName<wire::Status>>;

template <typename Change>
using Changes = std::span<const Change* const>;

Statuses send_changes(Client& client, Changes<CreateTopic> changes);
Statuses send_changes(Client& client, Changes<AddPartitions> changes);
// Precondition: they are all of one resource kind, and a broker's is alone.
Statuses send_changes(Client& client, Changes<AlterConfig> changes);
Statuses send_changes(Client& client, Changes<Reassign> changes);
Statuses send_changes(Client& client, Changes<CancelMoves> changes);
Statuses send_changes(Client& client, Changes<ElectLeaders> changes);
// By the id in `views` where there is one, which cannot hit a later topic of the same name.
Statuses send_changes(Client& client, Changes<DeleteTopic> changes, const TopicDescriptions& views);

}  // namespace topickeeper::kafka
