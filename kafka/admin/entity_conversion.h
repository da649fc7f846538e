#pragma once

#include <optional>
#include <vector>

#include "cluster/resources/entities.h"
#include "kafka/wire/messages/acls.h"
#include "kafka/wire/messages/quotas.h"

// Between the keys of quotas and ACLs and their forms on the wire.
namespace topickeeper::kafka {

// Nothing for what a manifest cannot name, such as the quota of an IP address.
std::optional<ResourceKey> quota_key(const std::vector<wire::QuotaEntityPart>& parts);
std::optional<ResourceKey> acl_key(const wire::AclFields& acl);

std::vector<wire::QuotaEntityPart> quota_parts(const ResourceKey& key);
std::optional<wire::AclFields> acl_fields(const ResourceKey& key);

}  // namespace topickeeper::kafka
