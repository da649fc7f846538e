#pragma once

#include "spec/reading/values.h"
#include "spec/settings/settings.h"

namespace topickeeper::spec {

Policy read_policy(const Node& node, ReadContext& context);

}  // namespace topickeeper::spec
