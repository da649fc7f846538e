#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "reconciler/source/source.h"
#include "report/status/status.h"

namespace topickeeper {

// The result of one pass, in which the daemon reads the cluster, plans and starts what it may.
// A pass that stops early leaves parts out, and the status then keeps their earlier values.
struct PassOutcome {
  struct Inputs {
    std::string cluster_id{};
    std::shared_ptr<const Revision> revision{};
    std::vector<BrokerLoad> brokers{};
  };

  struct Differences {
    std::vector<Drift> drift{};
    std::vector<Refusal> refusals{};
    std::vector<Warning> warnings{};
    std::vector<Unmanaged> unmanaged{};
  };

  std::optional<Error> error{};
  std::optional<Inputs> inputs{};
  std::optional<Differences> differences{};
  std::chrono::duration<double> took{};
};

}  // namespace topickeeper
