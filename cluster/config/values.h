#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "cluster/config/definitions.h"

// Config values as a broker reads them.
namespace topickeeper::catalogue {

// Returns one spelling for all the values that a broker treats as equal. Fails if no release
// accepts the value.
Result<std::string> canonical_value(const Definition& definition, std::string_view stored);

// Like `canonical_value`, but for a manifest's spelling, which may have units. An error names the
// key.
Result<std::string> normalise_value(const Definition& definition, std::string_view written);

// The release that a message.format.version such as "2.8-IV1" names, if there is one.
std::optional<KafkaVersion> message_format_release(std::string_view value);

}  // namespace topickeeper::catalogue
