#pragma once

#include <string>

#include "cluster/state.h"
#include "cluster/writes.h"

namespace topickeeper {

// What a fresh read shows of one write.
struct Observation {
  enum class Kind {
    done,     // Kafka has acted on it
    pending,  // it is stored, and Kafka has yet to act
    unmet,    // Kafka tries such a request once, so it is worth making again
    missing,  // the cluster does not show it
  };

  Kind kind = Kind::done;
  std::string seen{};  // what there is instead of the result
  int remaining = 0;   // falls as Kafka gets on with it
};

// Whether `observe` needs the topic's health in `fresh`.
bool needs_health(const Write& write);

Observation observe(const Write& write, const State& fresh);

}  // namespace topickeeper
