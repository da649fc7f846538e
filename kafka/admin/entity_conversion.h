#pragma once

#include <optional>
#include <vector>

#include "cluster/resources/entities.h"
#include "kafka/wire/messages/acls.h"
#include "kafka/wire/messages/quotas.h"

namespace topickeeper::kafka {

// These return nullopt for what a manifest cannot express, such as an unknown type of entity.
std::optional<ResourceKey> quota_key(const std::vector<wire::QuotaEntityPart>& parts);
std::optional<ResourceKey> acl_key(const wire::Acl& acl);

std::vector<wire::QuotaEntityPart> to_wire_entity(const ResourceKey& key);
std::optional<wire::Acl> to_wire_acl(const ResourceKey& key);

}  // namespace topickeeper::kafka
