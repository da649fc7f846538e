#include "zk/entities/handler.h"

#include <algorithm>
#include <array>

#include "cluster/config/definitions.h"
#include "cluster/config/entity_catalogue.h"

namespace topickeeper::zk {

const ConfigNodeHandler& handler_for(ResourceKind kind) {
  static constexpr std::array handlers = {&broker_handler, &quota_handler, &scram_user_handler};
  return **std::ranges::find(handlers, kind, &ConfigNodeHandler::kind);
}

Result<std::vector<ConfigChange>> checked_changes(const AlterConfig& alter) {
  const ResourceKind kind = alter.resource.kind;
  for (const auto& [key, from, to] : alter.changes) {
    if (is_sensitive_config(key) ||
        (kind == ResourceKind::quota && !catalogue::find_entity_definition(kind, key)))
      return fail("{} cannot be changed through ZooKeeper", key);
    if (!to) continue;
    if (auto valid = check_unvalidated_entity_value(kind, key, *to); !valid)
      return fail(valid.error());
  }
  return alter.changes;
}

}  // namespace topickeeper::zk
