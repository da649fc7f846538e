#pragma once

#include "cluster/resources/entities.h"
#include "report/json/document.h"

namespace topickeeper {

inline OutputJson acl_fields(const AclBinding& acl) {
  return {{"principal", acl.principal},
          {"type", acl.type},
          {"name", acl.name},
          {"pattern", acl.prefixed ? "prefixed" : "literal"},
          {"operation", acl.operation},
          {"permission", acl.allow ? "allow" : "deny"},
          {"host", acl.host}};
}

}  // namespace topickeeper
