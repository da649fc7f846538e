#pragma once

#include <string>
#include <vector>

#include "cli/planning.h"

// What `topics` and `configs` share: a change that is stated by flags, and made without asking.
namespace topickeeper {

struct DirectChangeFlags {
  ClusterFlags cluster;
  std::vector<std::string> allow;
  bool no_wait = false;

  void declare(Flags& flags);
  Result<Session> read_cluster(const std::optional<ListingRequest>& listing = {}) const;
};

void print_warning(const Error& warning);

// Plans what `desired` says and nothing beside it, such as the rest of an interrupted move.
Result<void> plan_direct_change(const Desired& desired, Session& job);

// Prints the warnings and refusals, executes, and prints `success` if all went well.
Result<Exit> execute_direct_change(Session job, const DirectChangeFlags& flags,
                                   std::string success);

}  // namespace topickeeper
