#pragma once

#include <string>
#include <vector>

#include "spec/desired.h"

namespace topickeeper::spec {

struct Declaration {
  TopicSpec topic;                     // with the differences for the chosen cluster
  std::vector<std::string> only_on{};  // empty: on every cluster
};

// What the reader of a format adds to, for each document.
struct Declarations {
  std::vector<Declaration> topics{};
  ByName<Location> clusters{};  // each name that is mentioned, and where first
};

}  // namespace topickeeper::spec
