#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"
#include "cluster/model.h"

// Entities are quotas, broker configs, ACLs and SCRAM users. Each is modelled as a resource with a
// config map, so they share one diff, one write and one expectation. The map of an ACL is
// `acl_granted` if the ACL exists, and empty if it does not.
namespace topickeeper {

inline constexpr std::string_view default_entity = "<default>";

// Either `ip` is set, or at least one of the others. Each may be `default_entity`.
struct QuotaEntity {
  std::optional<std::string> user{};
  std::optional<std::string> client{};
  std::optional<std::string> ip{};
};

// The type and the operation are spelled as in manifests.
struct AclBinding {
  std::string type{};  // topic, group, cluster, transactionalId, delegationToken or user
  std::string name{};  // kafka-cluster for the cluster
  bool prefixed = false;
  std::string principal{};
  // all, read, write, create, delete, alter, describe, clusterAction, describeConfigs,
  // alterConfigs, idempotentWrite, createTokens or describeTokens
  std::string operation{};
  bool allow = true;
  std::string host = "*";
};

inline const ConfigMap acl_granted = {{"granted", "true"}};

// A quota's name is its path below /config in ZooKeeper: "users/CN%3Da/clients/<default>".
ResourceKey key_of(const QuotaEntity& entity);
ResourceKey key_of(const AclBinding& acl);
// Returns nothing for the cluster default.
std::optional<BrokerId> broker_id_of(const ResourceKey& key);
std::optional<QuotaEntity> quota_entity(const ResourceKey& key);
std::optional<AclBinding> acl_binding(const ResourceKey& key);

// The key that asks `Reader::read_resources` for every resource of a kind.
inline ResourceKey all_of_kind(ResourceKind kind) { return {kind, ""}; }

inline ResourceKey default_broker_key() {
  return {ResourceKind::broker, std::string(default_entity)};
}

// How one kind of entity is named. planner/resources says how it is planned, and each back end has
// a handler that reads and writes it.
struct EntityKind {
  ResourceKind kind;
  std::string_view noun;      // "broker config"
  std::string_view list_key;  // in a manifest
  // The name for messages. If it is null or returns nothing, the key is shown as it is.
  std::optional<std::string> (*describe)(const ResourceKey& key) = nullptr;
};

// In the order in which a manifest lists them.
std::span<const EntityKind> entity_kinds();
const EntityKind* find_entity_kind(ResourceKind kind);
inline bool is_entity(ResourceKind kind) { return find_entity_kind(kind) != nullptr; }

// Whether users see the keys of its config. The other kinds only exist or do not.
inline bool has_config_keys(ResourceKind kind) {
  return kind != ResourceKind::acl && kind != ResourceKind::scram_user;
}

// The same escaping as Kafka's Sanitizer: "CN=a b" becomes "CN%3Da%20b".
std::string sanitise(std::string_view name);
std::string desanitise(std::string_view name);

// Fails if Kafka could not store the resource in ZooKeeper, because an ACL's resource name, or a
// quota's user or client id, is not a valid znode name.
Result<void> check_znode_names(const ResourceKey& resource);

}  // namespace topickeeper
