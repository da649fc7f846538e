#pragma once

#include <string>

#include <tl/expected.hpp>

#include "spec/rule.h"

namespace topickeeper {

// Why replicas have nowhere to go: `busy` if a broker coming back would do, else `placement`.
struct PlacementError {
  Rule rule = Rule::placement;
  std::string message{};  // follows "'orders' cannot be placed: "
  std::string hint{};
};

template <typename T>
using PlacementResult = tl::expected<T, PlacementError>;

}  // namespace topickeeper
