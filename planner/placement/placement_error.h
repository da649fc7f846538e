#pragma once

#include <string>

#include <tl/expected.hpp>

#include "spec/rule.h"

namespace topickeeper {

// Why replicas cannot be placed. The rule is `busy` if it would be enough for a broker to come
// back.
struct PlacementError {
  Rule rule = Rule::placement;
  std::string message{};  // follows "'orders' cannot be placed: "
  std::string hint{};
};

template <typename T>
using PlacementResult = tl::expected<T, PlacementError>;

}  // namespace topickeeper
