#pragma once

#include "kafka/auth/properties.h"

namespace topickeeper::kafka::auth {

// Fails on a security setting that would otherwise be ignored. Other settings, such as a
// producer's, are left alone, since one file often serves many programs.
Result<void> check_known_properties(const Properties& properties);

}  // namespace topickeeper::kafka::auth
