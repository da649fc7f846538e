#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "cluster/config/definitions.h"

// Config values as a broker reads them.
namespace topickeeper::catalogue {

// One spelling for all that a broker reads alike. An error if no release accepts the value.
Result<std::string> canonical_value(const Definition& entry, std::string_view stored);

// The same from a manifest's spelling, with its units. An error names the key.
Result<std::string> normalise_value(const Definition& entry, std::string_view written);

// The release that a message.format.version such as "2.8-IV1" names, if there is one.
std::optional<KafkaVersion> message_format_release(std::string_view value);

}  // namespace topickeeper::catalogue
