#pragma once

#include <map>
#include <string>

#include "kafka/console/console.h"

namespace topickeeper::kafka {

// By librdkafka's names. The values may be secret.
using RdkafkaSettings = std::map<std::string, std::string>;

// Translates client.properties, which `load_security` has accepted. A security setting that
// librdkafka cannot honour is an error; any other that has no effect is a warning.
Result<RdkafkaSettings> rdkafka_settings(const ConsoleOptions& options);

}  // namespace topickeeper::kafka
