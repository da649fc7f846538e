#pragma once

#include <set>

#include "cluster/state.h"
#include "kafka/admin/client.h"
#include "kafka/wire/messages/configs.h"

namespace topickeeper::kafka {

using EntityConfigs = std::map<ResourceKey, ConfigMap>;  // only those that have any

// With synonyms. An empty name stands for the cluster's default.
wire::DescribeConfigs broker_config_request(const std::string& name);

// What `source` sets the entry's own key to, if it does.
std::optional<wire::DescribeConfigs::Synonym> setting_at(const wire::DescribeConfigs::Entry& entry,
                                                         int8_t source);

// Whether its value may be a secret, and so never leaves the back end.
bool is_hidden(const wire::DescribeConfigs::Entry& entry);

// All quotas, or all ACLs, as each of `brokers` has them. One try.
std::vector<Result<EntityConfigs>> view_on_brokers(Client& client,
                                                   std::span<const BrokerId> brokers,
                                                   ResourceKind kind);

// Adds broker configs, quotas and ACLs to `state.configs`, each as its value or as an error. What
// all brokers share is read until every one that can be reached says the same.
void view_entities(Client& client, const std::set<ResourceKey>& resources, State& state);

}  // namespace topickeeper::kafka
