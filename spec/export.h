#pragma once

#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/result.h"
#include "cluster/model.h"
#include "spec/desired.h"

namespace topickeeper {

// Declares live topics as they are, so that the result loads and plans no change. Overrides that
// a manifest cannot express go under `ignoreConfigs`. Internal topics are left out; so are
// unreadable ones and those being deleted, each with a warning.
Desired declare_live_topics(const ByName<TopicState>& topics, std::string_view store_topic,
                            Diagnostics& warnings);

// The same for the quotas, broker configs and ACLs in `State::configs`. A kind that could not be
// read gets a warning.
std::vector<EntitySpec> declare_live_entities(
    const std::map<ResourceKey, Result<ConfigMap>>& configs, Diagnostics& warnings);

// A native manifest that loads back as the same topics and entities.
std::string to_manifest(const Desired& desired);

}  // namespace topickeeper
