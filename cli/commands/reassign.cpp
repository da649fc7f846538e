#include <algorithm>
#include <memory>

#include "base/lookup.h"
#include "base/text.h"
#include "cli/execution.h"
#include "cli/terminal.h"
#include "cluster/store/entries.h"
#include "planner/commands/cancel.h"
#include "planner/commands/generate.h"
#include "report/listing/reassignments.h"
#include "report/text/plan.h"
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

Result<Exit> generate_reassignment(const ReassignFlags& flags, Session& job) {
  const auto brokers = parse_broker_ids("--broker-list", flags.broker_list);
  if (!brokers) return fail(brokers.error());
  Diagnostics diagnostics;
  const auto topics = load_topics_to_move(flags.topics_file, diagnostics);
  if (flags.disable_rack_aware) {
    for (auto& [id, broker] : job.state.brokers) broker.rack.clear();
  }
  const ReassignmentTargets proposed = generate_targets(topics, *brokers, job.state, diagnostics);
  if (auto clean = report_diagnostics(diagnostics, Format::text); !clean)
    return fail(clean.error());
  print_result(fmt::format(
      "Current partition replica assignment\n{}\nProposed partition reassignment configuration\n{}",
      to_reassignment_file(current_targets(proposed, job.state)), to_reassignment_file(proposed)));
  return Exit::ok;
}

// With no declarations, a plan that is narrowed to these topics only resumes their recorded moves.
Result<Exit> carry_on(const ReassignFlags& flags, const ReassignmentTargets& targets, Session job) {
  std::optional<MoveEntry> record;
  for (const auto& [topic, partitions] : targets) {
    if (!record) record = find_move_entry(job.state.store_entries, topic);
  }
  if (flags.preserve_throttles || !record) return Exit::ok;
  job.options.settings.throttle = record->throttle;
  if (auto planned = job.make({}); !planned) return fail(planned.error());
  ExecutionFlags execution = flags.execution;
  execution.no_wait = true;
  return execute(std::move(job), execution);
}

Result<Exit> cancel_reassignment(const ReassignFlags& flags, const ReassignmentTargets& targets,
                                 Session job) {
  if (!job.state.capabilities.cancels_moves) {
    return fail(Error{"a move cannot be cancelled through ZooKeeper", "use --bootstrap-server"});
  }
  job.plan = plan_cancellation(targets, job.state);
  // The topic's other recorded moves go on, but are not waited for.
  ExecutionFlags execution = flags.execution;
  const auto moves_on = [](const Action& action) {
    const auto* rest = std::get_if<Reassign>(&action);
    return rest && !rest->moves.empty();
  };
  execution.no_wait = execution.no_wait || std::ranges::any_of(job.plan.actions(), moves_on);
  if (!job.plan.changes.empty()) return approve_and_execute(std::move(job), execution, false);
  print_result("None of the specified partition reassignments are active.\n");
  return Exit::ok;
}

Result<Exit> use_reassignment_file(const ReassignFlags& flags, Session job) {
  Diagnostics diagnostics;
  const ReassignmentFile file = load_reassignment_file(flags.reassignment_file, diagnostics);
  const ReassignmentTargets& targets = file.targets;
  if (!file.log_dirs.empty() && !flags.cancel) {
    job.connection.backend.inspector->read_sizes({}, job.state);
    check_log_dirs(file, job.state.log_dirs, diagnostics);
  }
  const Desired desired =
      declare_targets(with_queued_targets(targets, job.state), job.state.topics, diagnostics);
  if (auto clean = report_diagnostics(diagnostics, job.format); !clean) return fail(clean.error());
  job.options.scope = {.resources = scope_of(desired).resources};

  if (flags.cancel) return cancel_reassignment(flags, targets, std::move(job));
  if (flags.verify) {
    const Verification verification = verify_targets(targets, job.state);
    print_result(verification.text);
    const auto carried = carry_on(flags, targets, std::move(job));
    return carried && verification.failed ? Exit::error : carried;
  }
  if (auto planned = job.make(desired); !planned) return fail(planned.error());
  const std::string rollback = fmt::format(
      "Current partition replica assignment\n\n{}\nSave this to use as the "
      "--reassignment-json-file option during rollback\n\n",
      to_reassignment_file(current_targets(targets, job.state)));
  if (job.format != Format::text) {
    print_message(rollback);
  } else {
    print_result(rollback + plan_text(job.plan, result_style()));
  }
  return execute(std::move(job), flags.execution);
}

Result<Exit> run_reassign(const ReassignFlags& flags) {
  if (auto usage = check_reassign_usage(flags); !usage) return fail(usage.error());
  auto job = read_for_command(flags.cluster);
  if (!job) return fail(job.error());
  if (job->format != Format::text && !flags.execute) return fail("--output goes with --execute");
  if (auto set = apply_throttle_flag(flags.throttle, job->options.settings); !set)
    return fail(set.error());
  if (auto allowed = apply_allow_flag(flags.allow, job->options.settings); !allowed)
    return fail(allowed.error());
  if (flags.generate) return generate_reassignment(flags, *job);
  if (!flags.list) return use_reassignment_file(flags, std::move(*job));
  print_result(list_reassignments(job->state));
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
          [given] { return run_reassign(*given); }};
}

}  // namespace topickeeper
