#include <memory>

#include "base/text.h"
#include "base/units.h"
#include "cli/session.h"
#include "planner/health/check.h"
#include "planner/health/partitions.h"

// `brokers`, `check` and `inventory`. They only read, from a cluster or a snapshot.
namespace topickeeper {
namespace {

struct HealthFlags {
  ClusterFlags cluster{.output = {.needs_listings = true}};
  LoadFlags load{};
  std::string largest{};
  std::vector<std::string> can_stop{};
  InventoryFilters filters{};

  void declare(Flags& flags) {
    cluster.declare(flags);
    cluster.connection.declare_snapshot(flags);
  }

  Result<Session> open(Context& context) const {
    const auto sources = load.read(context.printer);
    if (!sources) return fail(sources.error());
    auto session = open_command_session(context, cluster);
    if (!session) return session;
    if (auto added = session->add_figures(*sources); !added) return fail(added.error());
    // Heartbeats and pauses in a snapshot are judged as of when it was taken.
    const Duration age = session->state.snapshot_age.value_or(Duration());
    session->options.now = epoch_ms(std::chrono::system_clock::now() - age);
    if (session->state.snapshot_age) {
      context.printer.message(
          fmt::format("From a snapshot taken {} ago.\n", rough_duration(age.count())));
    }
    return session;
  }
};

Result<Exit> run_brokers(Context& context, const HealthFlags& flags) {
  const int64_t largest = flags.largest.empty() ? 0 : parse_integer(flags.largest).value_or(-1);
  if (largest < 0 || largest > 100'000)
    return fail("--largest needs a number from 0 to 100000, not '{}'", flags.largest);
  auto session = flags.open(context);
  if (!session) return fail(session.error());
  const int most = static_cast<int>(largest);
  return session->read_facts(facts_to_summarise(session->state, session->options, most)).map([&] {
    session->view->list_brokers(summarise_brokers(session->state, session->options, most));
    return Exit::ok;
  });
}

Result<std::vector<Finding>> read_findings(Session& session, const std::set<BrokerId>& stopping) {
  const State& state = session.state;
  if (stopping.empty()) {
    return session.read_facts(facts_to_check(state, session.options)).map([&] {
      return check_cluster(state, session.options);
    });
  }
  return session.read_facts(facts_to_stop(stopping, state)).and_then([&] {
    return check_can_stop(stopping, state);
  });
}

Result<Exit> run_check(Context& context, const HealthFlags& flags) {
  const auto stopping = flags.can_stop.empty()
                            ? std::set<BrokerId>()
                            : parse_broker_ids("--can-stop", join(flags.can_stop, ","));
  if (!stopping) return fail(stopping.error());
  auto session = flags.open(context);
  if (!session) return fail(session.error());
  return read_findings(*session, *stopping).map([&](const std::vector<Finding>& findings) {
    session->view->show_findings(findings, *stopping);
    return is_healthy(findings) ? Exit::ok : Exit::refused;
  });
}

Result<Exit> run_inventory(Context& context, const HealthFlags& flags) {
  auto session = flags.open(context);
  if (!session) return fail(session.error());
  if (auto read = session->read_facts(facts_for_inventory(session->state, session->options)); !read)
    return fail(read.error());
  const Inventory inventory = take_inventory(session->state, session->options, flags.filters);
  session->view->show_inventory(inventory);
  if (!inventory.undecided.empty()) {
    context.printer.warning(
        "left out, since what the filters ask is unknown: " + join_some(inventory.undecided),
        "run it without filters to see what is missing");
  }
  return Exit::ok;
}

}  // namespace

Command brokers_command() {
  const auto given = std::make_shared<HealthFlags>();
  Flags flags = {{"--largest", "N", "Also list each broker's N largest replicas", &given->largest}};
  given->declare(flags);
  given->load.declare_file(flags);
  return {"brokers", "List the brokers, with their replicas, leaders and disks", flags,
          [given](Context& context) { return run_brokers(context, *given); }};
}

Command check_command() {
  const auto given = std::make_shared<HealthFlags>();
  Flags flags = {{"--can-stop", "ID[,ID]", "Check instead whether these brokers can stop now",
                  &given->can_stop}};
  given->declare(flags);
  given->load.declare_file(flags);
  return {"check", "Say what is wrong with the cluster, and what to run next", flags,
          [given](Context& context) { return run_check(context, *given); }};
}

Command inventory_command() {
  const auto given = std::make_shared<HealthFlags>();
  Flags flags = {
      {"--unowned", "", "Only topics with no recorded owner", &given->filters.unowned},
      {"--empty", "", "Only topics with no records", &given->filters.empty},
      {"--unread", "", "Only topics with no consumer group", &given->filters.unread},
  };
  given->declare(flags);
  return {"inventory", "List the topics, with their owners, sizes and consumer groups", flags,
          [given](Context& context) { return run_inventory(context, *given); }};
}

}  // namespace topickeeper
