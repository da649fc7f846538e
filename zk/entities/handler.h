#pragma once

#include <string>
#include <vector>

#include "cluster/resources/entities.h"
#include "cluster/writes.h"

// How each kind of entity is kept in the nodes below /config. To add one, define its handler in a
// file of its own and list it in handler.cpp. ACLs have nodes and a format of their own.
namespace topickeeper::zk {

struct ConfigNodeHandler {
  ResourceKind kind;
  // The nodes that may hold an entity. A "*" stands for each child.
  std::vector<std::string> patterns;
  // The entities that one of those nodes may hold.
  std::vector<ResourceKey> (*entities_at)(const std::string& path);
  std::string (*path_of)(const ResourceKey& entity);
  // The entity's part of its node's config, without anything secret.
  ConfigMap (*decode)(const ResourceKey& entity, const ConfigMap& stored);
  // The changes to its node's config. No broker validates them, and an invalid value stops the
  // brokers at their next start.
  Result<std::vector<ConfigChange>> (*encode)(const AlterConfig& alter);
};

extern const ConfigNodeHandler broker_handler, quota_handler, scram_user_handler;

// Precondition: it is a kind of entity other than `acl`.
const ConfigNodeHandler& handler_for(ResourceKind kind);

// The `encode` of an entity whose config is stored as it is.
Result<std::vector<ConfigChange>> checked_changes(const AlterConfig& alter);

}  // namespace topickeeper::zk
