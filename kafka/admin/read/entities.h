#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cluster/resources/entities.h"
#include "cluster/state.h"
#include "kafka/admin/client.h"
#include "kafka/admin/entities/handler.h"
#include "kafka/wire/messages/configs.h"

namespace topickeeper::kafka {

// The name of a broker in a config request. Kafka's name for the cluster-wide default is empty.
std::string broker_resource_name(const ResourceKey& broker);

// Asks for all the configs of a broker, or of the cluster-wide default, with their synonyms.
wire::DescribeConfigs broker_config_request(const ResourceKey& broker);

// The value that `source` gives to the entry's own key, or nullopt if it does not set that key.
std::optional<wire::DescribeConfigs::Synonym> setting_from(
    const wire::DescribeConfigs::Entry& entry, wire::ConfigSource source);

// Whether the value may be a secret. Such values never leave this back end.
bool is_secret(const wire::DescribeConfigs::Entry& entry);

// Adds each of `resources` to `state.configs`, as a config or as an error. A cluster-wide resource
// on which the reachable brokers disagree gets a retriable error, and then this returns false.
bool read_entities(Client& client, const std::set<ResourceKey>& resources, State& state);

std::vector<std::string> find_undeclarable(Client& client);

}  // namespace topickeeper::kafka
