#include "planner/commands/reassign.h"

#include <algorithm>
#include <array>
#include <memory>

#include "cli/session.h"
#include "planner/commands/cancel.h"
#include "planner/commands/generate.h"
#include "report/listing/reassignments.h"
#include "spec/reassignment_file.h"

namespace topickeeper {
namespace {

struct ReassignFlags {
  ClusterFlags cluster;
  ExecutionFlags execution;
  bool generate = false;
  bool execute = false;
  bool verify = false;
  bool list = false;
  bool cancel = false;
  bool disable_rack_aware = false;
  bool preserve_throttles = false;
  bool additional = false;
  std::string topics_file;
  std::string broker_list;
  std::string reassignment_file;
  std::string throttle;
  std::vector<std::string> allow;
};

Result<void> check_reassign_usage(const ReassignFlags& flags) {
  if (std::ranges::count(
          std::array{flags.generate, flags.execute, flags.verify, flags.cancel, flags.list},
          true) != 1) {
    return fail(
        "reassign needs exactly one of --generate, --execute, --verify, --cancel and --list");
  }
  if (flags.generate == flags.topics_file.empty() || flags.generate == flags.broker_list.empty()) {
    return fail("--generate, --topics-to-move-json-file and --broker-list go together");
  }
  if ((flags.execute || flags.verify || flags.cancel) == flags.reassignment_file.empty()) {
    return fail(
        "--reassignment-json-file goes with --execute, --verify or --cancel, which need it");
  }
  if (!flags.throttle.empty() && !flags.execute) return fail("--throttle goes with --execute");
  return {};
}

Result<Exit> generate_reassignment(const Session& session, const ReassignFlags& flags) {
  const auto brokers = parse_broker_ids("--broker-list", flags.broker_list);
  if (!brokers) return fail(brokers.error());
  Diagnostics diagnostics;
  const auto topics = load_topics_to_move(flags.topics_file, diagnostics);
  const State state = flags.disable_rack_aware ? without_racks(session.state) : session.state;
  const ReassignmentTargets proposed = generate_targets(topics, *brokers, state, diagnostics);
  if (auto valid = report_diagnostics(*session.view, diagnostics); !valid)
    return fail(valid.error());
  session.context.printer.result(proposal_text(current_targets(proposed, state), proposed));
  return Exit::ok;
}

// Starts the next of these topics' queued moves, or removes their throttles if none is left.
Result<Exit> resume_reassignment(Session& session, const ReassignFlags& flags,
                                 const ReassignmentTargets& targets) {
  const auto throttle = stored_throttle(targets, session.state);
  if (flags.preserve_throttles || !throttle) return Exit::ok;
  session.options.settings.throttle = *throttle;
  // With nothing declared, the plan only resumes the stored moves of the topics in its scope.
  auto plan = session.plan({});
  if (!plan) return fail(plan.error());
  ExecutionFlags execution = flags.execution;
  execution.no_wait = true;
  return session.execute(std::move(*plan), execution);
}

Result<Exit> verify_reassignment(Session& session, const ReassignFlags& flags,
                                 const ReassignmentTargets& targets) {
  const std::vector<VerifiedMove> moves = verify_targets(targets, session.state);
  session.context.printer.result(verification_text(moves));
  auto resumed = resume_reassignment(session, flags, targets);
  const bool any_inactive =
      std::ranges::count(moves, VerifiedMove::Status::not_active, &VerifiedMove::status) > 0;
  if (resumed && any_inactive) return Exit::error;
  return resumed;
}

Result<Exit> cancel_reassignment(Session& session, const ReassignFlags& flags,
                                 const ReassignmentTargets& targets) {
  if (!session.state.capabilities.cancels_moves)
    return fail(Error{"a move cannot be cancelled through ZooKeeper", "use --bootstrap-server"});
  Plan plan = plan_cancellation(targets, session.state);
  if (plan.changes.empty()) {
    session.context.printer.result("None of the specified partition reassignments are active.\n");
    return Exit::ok;
  }
  // The other stored moves of these topics continue, but the command does not wait for them.
  ExecutionFlags execution = flags.execution;
  execution.no_wait = execution.no_wait || moves_partitions(plan);
  return session.approve_and_execute(std::move(plan), execution, Approval::given);
}

Result<Exit> use_reassignment_file(Session& session, const ReassignFlags& flags) {
  State& state = session.state;
  Diagnostics diagnostics;
  const ReassignmentFile file = load_reassignment_file(flags.reassignment_file, diagnostics);
  if (!file.log_dirs.empty() && !flags.cancel) {
    session.connection.backend.inspector->read_sizes({}, state);
    check_log_dirs(file, state.log_dirs, diagnostics);
  }
  const Desired desired =
      declare_targets(with_queued_targets(file.targets, state), state.topics, diagnostics);
  if (auto valid = report_diagnostics(*session.view, diagnostics); !valid)
    return fail(valid.error());
  session.options.scope = {.resources = scope_of(desired).resources};

  if (flags.cancel) return cancel_reassignment(session, flags, file.targets);
  if (flags.verify) return verify_reassignment(session, flags, file.targets);
  auto plan = session.plan(desired);
  if (!plan) return fail(plan.error());
  session.view->show_rollback(rollback_text(current_targets(file.targets, state)));
  session.view->show_plan_to_apply(*plan, Approval::given);
  return session.execute(std::move(*plan), flags.execution);
}

Result<Exit> run_reassign(Context& context, const ReassignFlags& flags) {
  if (auto usage = check_reassign_usage(flags); !usage) return fail(usage.error());
  auto session = open_command_session(context, flags.cluster);
  if (!session) return fail(session.error());
  if (!flags.cluster.output.is_default() && !flags.execute)
    return fail("--output goes with --execute");
  Settings& settings = session->options.settings;
  if (auto set = apply_throttle_flag(flags.throttle, settings); !set) return fail(set.error());
  if (auto allowed = apply_allow_flag(flags.allow, settings); !allowed)
    return fail(allowed.error());
  if (flags.generate) return generate_reassignment(*session, flags);
  if (!flags.list) return use_reassignment_file(*session, flags);
  context.printer.result(reassignment_list_text(session->state));
  return Exit::ok;
}

}  // namespace

Command reassign_command() {
  const auto given = std::make_shared<ReassignFlags>();
  Flags flags = {
      {"--generate", "", "Propose a reassignment of some topics over some brokers",
       &given->generate},
      {"--execute", "", "Carry out a reassignment file", &given->execute},
      {"--verify", "", "Say how far a reassignment file has got, and carry it on", &given->verify},
      {"--cancel", "", "Cancel the running moves in a reassignment file", &given->cancel},
      {"--list", "", "List the reassignments under way", &given->list},
      {"--topics-to-move-json-file", "FILE", "The topics for --generate", &given->topics_file},
      {"--broker-list", "ID,ID", "The brokers for --generate", &given->broker_list},
      {"--disable-rack-aware", "", "Ignore racks in --generate", &given->disable_rack_aware},
      {"--reassignment-json-file", "FILE", "The file for --execute, --verify and --cancel",
       &given->reassignment_file},
      {"--throttle", "RATE", "Bytes a second for each broker, or unlimited (default: 50MiB)",
       &given->throttle},
      {"--preserve-throttles", "", "Make --verify only report", &given->preserve_throttles},
      {"--additional", "", "As in Kafka's tool; moves of other topics never need it here",
       &given->additional},
      allow_flag(given->allow),
  };
  given->cluster.declare(flags);
  given->execution.declare(flags);
  return {"reassign", "Move replicas, with the files and flags of kafka-reassign-partitions", flags,
          [given](Context& context) { return run_reassign(context, *given); }};
}

}  // namespace topickeeper
