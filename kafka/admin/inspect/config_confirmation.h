#pragma once

#include "cluster/ports.h"
#include "kafka/wire/messages/configs.h"

namespace topickeeper::kafka {

// Checks whether one broker's DescribeConfigs result shows `change` at the level `source`. A result
// for a broker must include synonyms. The reason completes a sentence that starts with "broker 1 ".
Confirmation confirm_config(const ConfigChange& change, wire::ConfigSource source,
                            const wire::DescribeConfigs::ResourceResult& result);

}  // namespace topickeeper::kafka
