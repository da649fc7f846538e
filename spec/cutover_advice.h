#pragma once

#include <string>

#include "spec/desired.h"

namespace topickeeper {

// Instructions for removing the Kubernetes resources that declared these topics, without their
// operator deleting the topics. Empty if no topic came from such a resource.
std::string cutover_advice(const Desired& desired);

}  // namespace topickeeper
