#pragma once

#include "cluster/ports.h"
#include "kafka/wire/messages/configs.h"

namespace topickeeper::kafka {

// Whether one broker's description of a topic, or of itself with synonyms, shows that `change` was
// made to the configs of `source`. The reason reads on from "broker 1 ".
Confirmation confirm_config(const ConfigChange& change, int8_t source,
                            const wire::DescribeConfigs::Described& described);

}  // namespace topickeeper::kafka
