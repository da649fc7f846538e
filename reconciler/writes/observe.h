#pragma once

#include <optional>
#include <string>

#include "cluster/state.h"
#include "cluster/writes.h"

namespace topickeeper {

struct Observation {
  enum class Kind {
    done,     // Kafka has acted on it
    pending,  // it is stored, and Kafka has yet to act
    resend,   // it had no effect, and Kafka does not retry such a request by itself
    missing,  // the cluster does not show it
  };

  Kind kind = Kind::done;
  std::string detail{};  // what the cluster shows instead, unless it is done
  int remaining = 0;     // the work that Kafka has left; a lower number means progress
};

bool needs_health(const Write& write);

Observation observe(const Write& write, const State& fresh);

// What `observe` has to take on trust, because the cluster never shows it.
std::optional<std::string> unreported_part(const Write& write, const State& fresh);

// For a write that Kafka has accepted. Only then does a hidden rate count as the one that it set.
Observation observe_accepted(const Write& write, const State& fresh);

}  // namespace topickeeper
