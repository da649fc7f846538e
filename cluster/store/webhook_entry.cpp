#include "cluster/store/webhook_entry.h"

#include "cluster/store/json.h"

namespace topickeeper {

ResourceKey webhook_entry_key() { return store_entry_key(std::string(daemon_entries) + "webhook"); }

std::string encode(const WebhookEntry& entry) {
  return stored::dump(stored::version::marker_entry, {{"at", entry.at}});
}

}  // namespace topickeeper
