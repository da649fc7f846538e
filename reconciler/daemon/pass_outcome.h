#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "planner/options.h"
#include "reconciler/source/source.h"
#include "report/status/status.h"

namespace topickeeper {

// The result of one pass, in which the daemon reads the cluster, plans and starts what it may.
// A pass that stops early leaves parts out, and the status then keeps their earlier values.
struct PassOutcome {
  struct Inputs {
    std::string cluster_id{};
    std::shared_ptr<const Revision> revision{};
    std::optional<std::vector<BrokerLoad>> brokers{};  // unless it is as before
  };

  struct Differences {
    std::vector<Drift> drift{};
    std::vector<Refusal> refusals{};
    std::vector<Warning> warnings{};
    std::vector<Unmanaged> unmanaged{};

    // Replaces whatever is outside `scope` by what the `earlier` status says of it.
    void complete(const Scope& scope, const DaemonStatus& earlier);
  };

  std::optional<Error> error{};
  std::optional<Inputs> inputs{};
  std::optional<Differences> differences{};
  std::chrono::duration<double> took{};
};

// The resources that differ from their manifests.
std::set<ResourceKey> differing_resources(const std::vector<Drift>& drift,
                                          const std::vector<Refusal>& refusals);

}  // namespace topickeeper
