#include <memory>

#include "cli/session.h"
#include "planner/commands/store_copy.h"

namespace topickeeper {
namespace {

struct StoreFlags {
  std::string action;
  ClusterFlags cluster;
  std::vector<std::string> allow;
  bool yes = false;
};

Result<Exit> run_store(Context& context, const StoreFlags& flags) {
  if (flags.action != "copy")
    return fail("the form is: store copy --zookeeper ... --bootstrap-server ...");
  const auto view = flags.cluster.output.open(context);
  if (!view) return fail(view.error());
  const auto settings = flags.cluster.workspace.read_settings(context.printer);
  if (!settings) return fail(settings.error());
  const auto options = PlanOptionFlags{.allow = flags.allow}.with_settings(*settings);
  if (!options) return fail(options.error());

  // Only this command uses both back ends, so each address falls back to its own setting.
  ConnectionFlags from = flags.cluster.connection;
  ConnectionFlags to = from;
  from.bootstrap_server = to.zookeeper = "";
  if (from.zookeeper.empty()) from.zookeeper = options->settings.zookeeper;
  if (to.bootstrap_server.empty()) to.bootstrap_server = options->settings.bootstrap_server;
  if (from.zookeeper.empty() || to.bootstrap_server.empty())
    return fail("store copy needs both --zookeeper and --bootstrap-server");
  const auto source = open_session(context, *view, from, *options);
  if (!source) return fail(source.error());
  auto target = open_session(context, *view, to, *options);
  if (!target) return fail(target.error());
  if (source->state.cluster_id != target->state.cluster_id) {
    return fail("these are two clusters: ZooKeeper has {}, and the brokers {}",
                source->state.cluster_id, target->state.cluster_id);
  }
  return target->approve_and_execute(
      plan_store_copy(source->state, target->state, *options), {},
      !flags.yes && context.can_prompt ? Approval::ask : Approval::given);
}

}  // namespace

Command store_command() {
  const auto given = std::make_shared<StoreFlags>();
  Flags flags = {
      with_choices(
          {"action", "copy", "Carry the owners from ZooKeeper to the store topic", &given->action},
          {"copy"}),
      with_choices({"--allow", "RULE", "other-owner overwrites the store topic's own records",
                    &given->allow},
                   {"other-owner"}),
      {"--yes", "", "Do not ask for approval, even at a terminal", &given->yes}};
  given->cluster.declare(flags);
  return {"store", "Carry owners across a migration to KRaft", flags,
          [given](Context& context) { return run_store(context, *given); }};
}

}  // namespace topickeeper
