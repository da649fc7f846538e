#include "kafka/admin/entities/handler.h"

namespace topickeeper::kafka {

const EntityHandler* find_handler(ResourceKind kind) {
  for (const EntityHandler* handler : {&quota_handler, &acl_handler, &scram_user_handler}) {
    if (handler->kind == kind) return handler;
  }
  return nullptr;
}

}  // namespace topickeeper::kafka
