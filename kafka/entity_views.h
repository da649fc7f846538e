#pragma once

#include <set>

#include "cluster/state.h"
#include "kafka/client.h"

namespace topickeeper::kafka {

// Adds broker configs, quotas and ACLs to `state.configs`, each as its value or as an error. What
// all brokers share is read until every one that can be reached says the same.
void view_entities(Client& client, const std::set<ResourceKey>& resources, State& state);

}  // namespace topickeeper::kafka
