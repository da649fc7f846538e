#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/session.h"

// What `topics` and `configs` share: a change that flags declare, and that is made without a
// prompt.
namespace topickeeper {

struct DirectChangeFlags {
  ClusterFlags cluster{.output = {.needs_listings = true}};
  ExecutionFlags execution;
  std::vector<std::string> allow;

  void declare(Flags& flags);
  Result<Session> open(Context& context, const std::optional<ListingRequest>& listing = {}) const;
};

// Plans only what `desired` declares. It does not resume an interrupted move, for example.
Result<Plan> plan_direct_change(Session& session, const Desired& desired);

// Prints the warnings and refusals, executes the plan, and prints `success` if all of it is
// applied.
Result<Exit> execute_direct_change(const Session& session, Plan plan,
                                   const DirectChangeFlags& flags, const std::string& success);

}  // namespace topickeeper
