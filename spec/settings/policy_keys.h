#pragma once

#include "spec/reading/values.h"
#include "spec/settings/policy.h"

namespace topickeeper::spec {

Policy read_policy(const Node& node, Source& source);

}  // namespace topickeeper::spec
