#include <memory>

#include "cli/execution.h"
#include "cli/terminal.h"
#include "planner/commands/store_copy.h"

namespace topickeeper {
namespace {

struct StoreFlags {
  std::string action;
  ClusterFlags cluster;
  std::vector<std::string> allow;
  bool yes = false;
};

Result<Exit> run_store(const StoreFlags& flags) {
  if (flags.action != "copy")
    return fail("the form is: store copy --zookeeper ... --bootstrap-server ...");
  const auto format = flags.cluster.output.format();
  if (!format) return fail(format.error());
  auto options = settings_alone(flags.cluster.workspace).and_then([&](const Settings& settings) {
    return PlanOptionFlags{.allow = flags.allow}.over(settings);
  });
  if (!options) return fail(options.error());

  // The one command that takes both ways in: each flag falls back on its own setting.
  ConnectionFlags from = flags.cluster.connection;
  ConnectionFlags to = from;
  from.bootstrap_server = to.zookeeper = "";
  if (from.zookeeper.empty()) from.zookeeper = options->settings.zookeeper;
  if (to.bootstrap_server.empty()) to.bootstrap_server = options->settings.bootstrap_server;
  if (from.zookeeper.empty() || to.bootstrap_server.empty())
    return fail("store copy needs both --zookeeper and --bootstrap-server");
  const auto source = read_cluster_for(from, *format, *options);
  if (!source) return fail(source.error());
  auto target = read_cluster_for(to, *format, *options);
  if (!target) return fail(target.error());
  if (source->state.cluster_id != target->state.cluster_id) {
    return fail("these are two clusters: ZooKeeper has {}, and the brokers {}",
                source->state.cluster_id, target->state.cluster_id);
  }
  target->plan = plan_store_copy(source->state, target->state, *options);
  return approve_and_execute(std::move(*target), {}, !flags.yes && can_ask());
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
          [given] { return run_store(*given); }};
}

}  // namespace topickeeper
