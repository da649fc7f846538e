#pragma once

#include <string>

#include "base/environment.h"
#include "cluster/model.h"

namespace topickeeper::kafka::auth::aws {

// The settings of one profile in ~/.aws/config and ~/.aws/credentials, of which the second wins.
// Empty if neither has it.
ConfigMap read_profile(const std::string& name, const Environment& environment);

}  // namespace topickeeper::kafka::auth::aws
