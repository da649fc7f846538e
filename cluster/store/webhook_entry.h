#pragma once

#include <cstdint>
#include <string>

#include "cluster/store/entries.h"

namespace topickeeper {

// When a daemon last received a webhook for owners that it does not act for. The others look only
// at whether the entry has changed, so it is never decoded.
struct WebhookEntry {
  int64_t at = 0;  // milliseconds since 1970
};

ResourceKey webhook_entry_key();
std::string encode(const WebhookEntry& entry);

}  // namespace topickeeper
