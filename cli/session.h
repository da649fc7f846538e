#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cli/command.h"
#include "cli/common_flags.h"

namespace topickeeper {

// A command's connection to one cluster, with the state that has been read from it.
struct Session {
  Context& context;
  std::shared_ptr<View> view{};
  PlanOptions options{};
  ClusterConnection connection{};
  State state{};

  Result<void> read_facts(const RequiredFacts& facts);

  // Adds the figures to `state`. To measure traffic, it waits and then reads `state` again.
  Result<void> add_figures(const LoadSources& sources);

  // Reads the facts that the planner needs, and plans. Writes nothing.
  Result<Plan> plan(const Desired& desired);

  // Waits until it is clear whether the runners of the moves that it would resume are alive. It may
  // read `state` again.
  Result<void> wait_for_runners();

  // Shows the plan and executes it. After a prompt, it first checks that the plan is still current.
  Result<Exit> approve_and_execute(Plan plan, const ExecutionFlags& flags, Approval approval);

  // Executes the plan with a progress meter, and shows the outcomes. See `View::show_outcomes`.
  Result<Exit> execute(Plan plan, const ExecutionFlags& flags,
                       const std::optional<std::string>& success = {}) const;
};

// Connects and reads the whole cluster, or only what `listing` needs. Fails if the settings pin
// another cluster id.
Result<Session> open_session(Context& context, std::shared_ptr<View> view,
                             const ConnectionFlags& flags, PlanOptions options,
                             const std::optional<ListingRequest>& listing = {});

// The same for a command that reads no manifests, such as `topics`.
Result<Session> open_command_session(Context& context, const ClusterFlags& flags,
                                     const std::optional<ListingRequest>& listing = {});

// Shows the diagnostics, and fails if any is an error.
Result<void> report_diagnostics(View& view, const Diagnostics& diagnostics);

// The flags that `plan` and `apply` share.
struct PlanningFlags {
  ClusterFlags cluster;
  PlanOptionFlags options;

  void declare(Flags& flags);
};

struct ManifestPlan {
  Session session;
  Desired desired{};
  Plan plan{};
};

enum class PlanPurpose {
  review,
  apply,  // it is worth waiting to see whether a move can be resumed
};

// Loads the manifests, reads the cluster, and plans. Manifests with errors never reach the cluster.
Result<ManifestPlan> plan_manifests(Context& context, const std::shared_ptr<View>& view,
                                    const PlanningFlags& flags, Workspace& workspace,
                                    PlanPurpose purpose);

}  // namespace topickeeper
