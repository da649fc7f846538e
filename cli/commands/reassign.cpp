#include "planner/commands/reassign.h"

#include <algorithm>
#include <array>
#include <memory>

#include "base/text.h"
#include "cli/session.h"
#include "planner/commands/cancel.h"
#include "planner/commands/generate.h"
#include "report/listing/reassignments.h"
#include "report/text/diagnostics.h"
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
  bool resume = false;
  bool disable_rack_aware = false;
  bool preserve_throttles = false;
  bool additional = false;
  bool keeps_replication_factor = false;
  std::string topics_file;
  std::string broker_list;
  std::string reassignment_file;
  std::string topic;
  std::string throttle;
  std::vector<std::string> allow;
};

// Whether it is --resume, --cancel without a file, or --throttle alone.
bool controls_recorded_moves(const ReassignFlags& flags) {
  return !flags.generate && !flags.list && flags.reassignment_file.empty();
}

Result<void> check_reassign_usage(const ReassignFlags& flags) {
  const auto actions = std::ranges::count(std::array{flags.generate, flags.execute, flags.verify,
                                                     flags.cancel, flags.list, flags.resume},
                                          true);
  if (actions > 1 || (actions == 0 && flags.throttle.empty())) {
    return fail(
        "reassign needs exactly one of --generate, --execute, --verify, --cancel, --list and "
        "--resume, or --throttle alone");
  }
  if (flags.generate == flags.topics_file.empty() || flags.generate == flags.broker_list.empty()) {
    return fail("--generate, --topics-to-move-json-file and --broker-list go together");
  }
  if (!flags.cancel && (flags.execute || flags.verify) == flags.reassignment_file.empty()) {
    return fail(
        "--reassignment-json-file goes with --execute or --verify, which need it, or with "
        "--cancel");
  }
  if (!flags.throttle.empty() && actions == 1 && !flags.execute && !flags.resume)
    return fail("--throttle goes with --execute or --resume, or alone");
  if (!flags.topic.empty() && !controls_recorded_moves(flags))
    return fail("--topic goes with --resume, --throttle alone, or --cancel without a file");
  return {};
}

// Until its last action has run, a cancel or a new rate has not reached the brokers.
ExecutionFlags always_waiting(ExecutionFlags flags) {
  flags.no_wait = false;
  return flags;
}

Result<Exit> generate_reassignment(const Session& session, const ReassignFlags& flags) {
  const auto brokers = parse_broker_ids("--broker-list", flags.broker_list);
  if (!brokers) return fail(brokers.error());
  Diagnostics diagnostics;
  const auto topics = load_topics_to_move(flags.topics_file, diagnostics);
  State state = flags.disable_rack_aware ? without_racks(session.state) : session.state;
  const Backend& backend = session.connection.backend;
  const auto read = read_required_facts(*backend.reader, *backend.inspector,
                                        facts_to_generate(state, session.options), state);
  if (!read) return fail(read.error());
  const ReassignmentTargets proposed =
      generate_targets(topics, *brokers, state, session.options, diagnostics);
  if (auto valid = report_diagnostics(*session.view, diagnostics); !valid)
    return fail(valid.error());
  session.context.printer.result(proposal_text(current_targets(proposed, state), proposed));
  return Exit::ok;
}

// Starts the next of these topics' queued moves, or removes their throttles if none is left.
Result<Exit> resume_reassignment(Session& session, const ReassignFlags& flags,
                                 const ReassignmentTargets& targets) {
  if (flags.preserve_throttles || !has_recorded_moves(targets, session.state)) return Exit::ok;
  // With nothing declared, the plan only resumes the stored moves of the topics in its scope.
  auto plan = session.plan({});
  if (!plan) return fail(plan.error());
  const Printer& printer = session.context.printer;
  for (const Warning& warning : plan->warnings) printer.warning(warning.message);
  for (const Refusal& refusal : plan->refusals)
    printer.message(refusal_text(refusal, printer.message_style()));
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
    session.view->show_outcomes(plan, {},
                                "None of the specified partition reassignments are active.\n");
    return Exit::ok;
  }
  return session.approve_and_execute(std::move(plan), always_waiting(flags.execution),
                                     Approval::given);
}

Result<void> check_replication_factors_kept(const ReassignmentTargets& targets,
                                            const State& state) {
  for (const auto& [topic, partitions] : current_targets(targets, state)) {
    for (const auto& [partition, current] : partitions) {
      const size_t wanted = targets.at(topic).at(partition).value.size();
      if (wanted == current.value.size()) continue;
      return fail(
          "the file changes the replication factor of {}-{} from {} to {}, which "
          "--disallow-replication-factor-change forbids",
          topic, partition, current.value.size(), wanted);
    }
  }
  return {};
}

Result<Exit> use_reassignment_file(Session& session, const ReassignFlags& flags) {
  State& state = session.state;
  Diagnostics diagnostics;
  const ReassignmentFile file = load_reassignment_file(flags.reassignment_file, diagnostics);
  session.options.scope = {.resources = std::set<ResourceKey>()};
  for (const auto& [name, partitions] : file.targets)
    session.options.scope.resources->insert(topic_key(name));
  const bool may_resume = flags.execute || (flags.verify && !flags.preserve_throttles);
  if (may_resume && !has_errors(diagnostics)) {
    if (auto waited = session.wait_for_runners(); !waited) return fail(waited.error());
  }
  if (!file.log_dirs.empty() && !flags.cancel) {
    session.connection.backend.inspector->read_sizes({}, state);
    check_log_dirs(file, state.log_dirs, diagnostics);
  }
  const Desired desired =
      declare_targets(with_queued_targets(file.targets, state), state.topics, diagnostics);
  if (auto valid = report_diagnostics(*session.view, diagnostics); !valid)
    return fail(valid.error());

  if (flags.execute && flags.keeps_replication_factor) {
    if (auto kept = check_replication_factors_kept(file.targets, state); !kept)
      return fail(kept.error());
  }
  if (flags.cancel) return cancel_reassignment(session, flags, file.targets);
  if (flags.verify) return verify_reassignment(session, flags, file.targets);
  if (auto opposed = refuse_opposed_moves(file.targets, state); !opposed.empty()) {
    const Plan refused{.cluster_id = state.cluster_id, .refusals = std::move(opposed)};
    session.view->show_review({.plan = &refused});
    return Exit::refused;
  }
  auto plan = session.plan(desired);
  if (!plan) return fail(plan.error());
  session.view->show_rollback(rollback_text(current_targets(file.targets, state)));
  session.view->show_plan_to_apply(*plan, Approval::given);
  return session.execute(std::move(*plan), flags.execution);
}

Result<std::vector<RecordedMoves>> recorded_moves_now(const std::optional<std::string>& topic,
                                                      const State& state) {
  return select_recorded_moves(topic, state, epoch_ms(std::chrono::system_clock::now()));
}

Result<Exit> list_reassignments(const Session& session) {
  Printer& printer = session.context.printer;
  printer.result(reassignment_list_text(session.state));
  if (const auto recorded = recorded_moves_now(std::nullopt, session.state)) {
    printer.result(recorded_moves_text(*recorded, session.state));
  } else {
    printer.warning(recorded.error().message);
  }
  return Exit::ok;
}

Result<Exit> report_no_recorded_moves(const Session& session) {
  const auto is_moving = [](const auto& topic) { return !topic.second.moving.empty(); };
  if (std::ranges::any_of(session.state.topics, is_moving)) {
    session.context.printer.warning(
        "Kafka is running reassignments that are not recorded here, and they stay as they are",
        "another tool began them, or a run that used the other of --zookeeper and "
        "--bootstrap-server");
  }
  session.view->show_outcomes({.cluster_id = session.state.cluster_id}, {},
                              "No moves are recorded.\n");
  return Exit::ok;
}

Result<Exit> resume_recorded_moves(Session& session, const ReassignFlags& flags,
                                   std::span<const RecordedMoves> selected) {
  auto plan = session.plan({});
  if (!plan) return fail(plan.error());
  session.options.now = epoch_ms(std::chrono::system_clock::now());
  refuse_unresumed_entries(selected, Pauses(session.state, session.options), *plan);
  refuse_damaged_entries(selected, *plan);
  return session.approve_and_execute(std::move(*plan), flags.execution, Approval::given);
}

Result<Exit> control_recorded_moves(Session& session, const ReassignFlags& flags) {
  const auto topic = flags.topic.empty() ? std::nullopt : std::optional(flags.topic);
  PlanOptions& options = session.options;
  if (flags.resume) {
    options.resume.any_owner = true;
    // The user has not named these moves, so only their recorded waivers and --allow count, and a
    // pause holds unless the user names its topic.
    options.consent = {.during_pause = topic.has_value()};
    if (topic) options.scope.resources = std::set{topic_key(*topic)};
    if (auto waited = session.wait_for_runners(); !waited) return fail(waited.error());
  }
  const auto selected = recorded_moves_now(topic, session.state);
  if (!selected) return fail(selected.error());
  if (selected->empty()) return report_no_recorded_moves(session);
  if (flags.resume) return resume_recorded_moves(session, flags, *selected);

  const int64_t rate = options.settings.throttle;
  Plan plan = flags.cancel ? plan_recorded_cancellation(topic, session.state)
                           : plan_rate_change(topic, rate, session.state);
  refuse_damaged_entries(*selected, plan);
  const std::string success =
      flags.cancel ? fmt::format("Cancelled the moves of {}.\n",
                                 counted(count_cancelled_partitions(plan), "partition"))
                   : fmt::format("The moves of {} now have the throttle {}.\n",
                                 counted(std::ssize(plan.changes), "topic"), throttle_text(rate));
  session.view->show_plan_to_apply(plan, Approval::given);
  return session.execute(std::move(plan), always_waiting(flags.execution), success);
}

Result<Exit> run_reassign(Context& context, const ReassignFlags& flags) {
  if (auto usage = check_reassign_usage(flags); !usage) return fail(usage.error());
  auto session = open_command_session(context, flags.cluster);
  if (!session) return fail(session.error());
  if (!flags.cluster.output.is_default() && (flags.generate || flags.verify || flags.list))
    return fail("--output goes with --execute, --cancel, --resume or --throttle");
  if (auto has = session->state.capabilities.features.check(Feature::replica_lists); !has)
    return fail(has.error());
  PlanOptions& options = session->options;
  if (auto set = apply_throttle_flag(flags.throttle, options); !set) return fail(set.error());
  if (auto allowed = apply_allow_flag(flags.allow, options.settings); !allowed)
    return fail(allowed.error());
  if (flags.generate) return generate_reassignment(*session, flags);
  if (flags.list) return list_reassignments(*session);
  return controls_recorded_moves(flags) ? control_recorded_moves(*session, flags)
                                        : use_reassignment_file(*session, flags);
}

}  // namespace

Command reassign_command() {
  const auto given = std::make_shared<ReassignFlags>();
  Flags flags = {
      {"--generate", "", "Propose a reassignment of some topics over some brokers",
       &given->generate},
      {"--execute", "", "Carry out a reassignment file", &given->execute},
      {"--verify", "", "Say how far a reassignment file has got, and carry it on", &given->verify},
      {"--cancel", "", "Cancel the recorded moves, or those in a reassignment file",
       &given->cancel},
      {"--list", "", "List the reassignments under way, and the recorded moves", &given->list},
      {"--resume", "", "Take over and finish the recorded moves whose runner has stopped",
       &given->resume},
      {"--topic", "TOPIC", "Limit --resume, --cancel or --throttle to this topic's recorded moves",
       &given->topic},
      {"--topics-to-move-json-file", "FILE", "The topics for --generate", &given->topics_file},
      {"--broker-list", "ID,ID", "The brokers for --generate", &given->broker_list},
      {"--disable-rack-aware", "", "Ignore racks in --generate", &given->disable_rack_aware},
      {"--reassignment-json-file", "FILE", "The file for --execute, --verify and --cancel",
       &given->reassignment_file},
      {"--throttle", "RATE",
       "Bytes a second for each broker, or unlimited (default: 50MiB); alone, it changes the rate "
       "of the recorded moves",
       &given->throttle},
      {"--preserve-throttles", "", "Make --verify only report", &given->preserve_throttles},
      {"--additional", "", "As in Kafka's tool; moves of other topics never need it here",
       &given->additional},
      {"--disallow-replication-factor-change", "",
       "Make --execute fail if the file changes a number of replicas",
       &given->keeps_replication_factor},
      allow_flag(given->allow),
  };
  given->cluster.declare(flags);
  given->execution.declare(flags);
  return {"reassign", "Move replicas, with the files and flags of kafka-reassign-partitions", flags,
          [given](Context& context) { return run_reassign(context, *given); }};
}

}  // namespace topickeeper
