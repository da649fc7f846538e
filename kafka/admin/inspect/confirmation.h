#pragma once

#include <functional>
#include <span>
#include <vector>

#include "cluster/ports.h"
#include "kafka/admin/client.h"
#include "kafka/wire/messages/configs.h"

namespace topickeeper::kafka {

// Implements `Inspector::confirm`. It connects only if some write needs confirming.
std::vector<Confirmation> confirm_writes(const std::function<Result<Client*>()>& connect,
                                         std::span<const Write* const> writes, const State& stored);

// Checks whether one broker's DescribeConfigs result shows `change` at the level `source`. A result
// for a broker must include synonyms. The reason completes a sentence that starts with "broker 1 ".
Confirmation confirm_config(const ConfigChange& change, wire::ConfigSource source,
                            const wire::DescribeConfigs::ResourceResult& result);

}  // namespace topickeeper::kafka
