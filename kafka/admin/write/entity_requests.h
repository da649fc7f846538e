#pragma once

#include "kafka/admin/write/requests.h"

// The requests that change a broker's configs, quotas and ACLs.
namespace topickeeper::kafka {

Statuses send_broker_change(Client& client, const AlterConfig& alter);
Statuses send_quota_changes(Client& client, Changes<AlterConfig> changes);
// Creates before it deletes, so that a binding which replaces another leaves no gap.
Statuses send_acl_changes(Client& client, Changes<AlterConfig> changes);

}  // namespace topickeeper::kafka
