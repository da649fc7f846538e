#pragma once

#include <map>
#include <string>

#include "kafka/console/console.h"

namespace topickeeper::kafka {

// The keys are librdkafka's property names. The values may be secret.
using RdkafkaSettings = std::map<std::string, std::string>;

// Translates client.properties, which `load_security` has accepted. A security setting that
// librdkafka cannot honour is an error. Any other setting that has no effect gives a warning.
Result<RdkafkaSettings> rdkafka_settings(const ConsoleOptions& options);

}  // namespace topickeeper::kafka
