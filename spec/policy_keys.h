#pragma once

#include "spec/policy.h"
#include "spec/reading/values.h"

namespace topickeeper::spec {

Policy read_policy(const Node& node, Source& source);

}  // namespace topickeeper::spec
