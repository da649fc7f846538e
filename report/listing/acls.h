#pragma once

#include <span>
#include <string>

#include "cluster/resources/entities.h"

namespace topickeeper {

// As kafka-acls --list prints them. The ACLs of one resource pattern must be next to each other.
std::string acl_listing_text(std::span<const AclBinding> acls);
std::string acl_listing_json(std::span<const AclBinding> acls);

}  // namespace topickeeper
