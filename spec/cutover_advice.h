#pragma once

#include <string>

#include "spec/desired.h"

namespace topickeeper {

// How to retire the Kubernetes resources behind these topics without their operator deleting
// them. Empty if no topic came from one.
std::string cutover_advice(const Desired& desired);

}  // namespace topickeeper
