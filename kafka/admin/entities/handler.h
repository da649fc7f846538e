#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "cluster/resources/entities.h"
#include "kafka/admin/write/requests.h"

// How the Admin API reads and writes each kind of entity that all brokers share. To add one, define
// its handler in a file of its own and list it in handler.cpp.
namespace topickeeper::kafka {

using EntityConfigs = std::map<ResourceKey, ConfigMap>;         // leaves out empty configs
using EntityDescriptions = std::vector<Result<EntityConfigs>>;  // one for each broker asked

struct EntityHandler {
  ResourceKind kind;
  // Asks each broker for every entity of the kind. It does not retry.
  EntityDescriptions (*describe)(Client& client, std::span<const BrokerId> brokers);
  Statuses (*alter)(Client& client, WritesOf<AlterConfig> writes);
  // How many writes like this one fit in a request.
  size_t (*batch_size)(const AlterConfig& alter);
  std::string_view required_acl;  // to write
};

extern const EntityHandler quota_handler, acl_handler, scram_user_handler;

// Null for topics and brokers.
const EntityHandler* find_handler(ResourceKind kind);

// A handler's `describe`, from its request and the function that converts one response.
template <typename Request, auto Convert>
EntityDescriptions describe_with(Client& client, std::span<const BrokerId> brokers) {
  EntityDescriptions descriptions;
  for (const auto& reply : client.send_to_all(brokers, Request()))
    descriptions.push_back(reply.and_then(Convert));
  return descriptions;
}

}  // namespace topickeeper::kafka
