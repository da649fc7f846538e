#pragma once

#include "spec/reading/values.h"
#include "spec/settings/settings.h"

namespace topickeeper::spec {

ByName<Owner> read_owners(const Node& node, ReadContext& context);

}  // namespace topickeeper::spec
