

#include <array>
#include <memory>

#include "base/text.h"
#include "base/units.h"
#include "cli/session.h"
#include "planner/pauses.h"

namespace topickeeper {
namespace {

constexpr size_t max_reason_bytes = 500;

struct PauseFlags {
  ClusterFlags cluster;
  std::string glob;
  std::string duration;
  std::string reason;
  bool list = false;
};

// Runs over the Admin API look for pauses only in the store topic. So if `session` uses ZooKeeper
// and that topic exists, this opens a second session through the brokers.
Result<std::optional<Session>> open_store_topic_session(const Session& session,
                                                        ClusterFlags flags) {
  const kafka::BackendOptions& brokers = session.connection.brokers;
  if (session.connection.uses_admin_api() || !session.state.topics.contains(brokers.store_topic))
    return std::nullopt;
  // Try the inspector first, because it gives up much sooner on brokers that are unreachable.
  State probed = {.cluster_id = session.state.cluster_id, .brokers = session.state.brokers};
  session.connection.backend.inspector->read_store_topic(probed);
  if (!probed.store_topic_entries) return fail(probed.store_topic_entries.error());

  flags.connection.zookeeper.clear();
  flags.connection.bootstrap_server = kafka::bootstrap_servers_for(brokers, session.state);
  // Only the first session may print a document to standard output.
  flags.output = OutputFlags();
  auto second = open_command_session(session.context, flags);
  if (!second) return fail(second.error());
  if (auto same = check_cluster_id(second->state, std::array{session.state.cluster_id}); !same)
    return fail(same.error());
  return std::optional(std::move(*second));
}

Result<Exit> write_pause(const Session& session, const PauseEntry& pause, int64_t now,
                         const std::string& success) {
  return session.execute(plan_pause(pause, session.state, now), {}, success);
}

// The session's own store is written even if the store topic fails, so that the pause takes effect
// wherever it can.
Result<Exit> write_pause_everywhere(const Session& session,
                                    const Result<std::optional<Session>>& via_brokers,
                                    const PauseEntry& pause, int64_t now,
                                    const std::string& success) {
  const Result<Exit> in_topic = via_brokers.and_then([&](const std::optional<Session>& second) {
    return second ? write_pause(*second, pause, now, "") : Result<Exit>(Exit::ok);
  });
  const bool topic_done = in_topic == Exit::ok;
  auto in_own_store = write_pause(session, pause, now, topic_done ? success : "");
  if (topic_done || in_own_store != Exit::ok) return in_own_store;
  return fail(Error{
      fmt::format("'{}' is {} in ZooKeeper, but not for runs over the Admin API: {}",
                  printable(pause.glob), pause.until != 0 ? "paused" : "resumed",
                  in_topic ? "the store topic could not be written" : in_topic.error().message),
      "run the same command with --bootstrap-server"});
}

// Resumes if there is no duration.
Result<Exit> set_pause(Context& context, const PauseFlags& flags,
                       std::optional<Duration> duration) {
  if (flags.glob.empty()) return fail("name the topics, as in: orders, 'billing.*' or '*'");
  if (flags.glob.size() > 255) return fail("the glob is longer than any topic name");
  if (flags.reason.size() > max_reason_bytes)
    return fail("--reason is longer than the limit of {} bytes", max_reason_bytes);
  const auto session = open_command_session(context, flags.cluster);
  if (!session) return fail(session.error());
  const auto via_brokers = open_store_topic_session(*session, flags.cluster);
  const int64_t now = epoch_ms(std::chrono::system_clock::now());
  const State* second_state = via_brokers && *via_brokers ? &(*via_brokers)->state : nullptr;
  const PauseStatus status = pause_status(flags.glob, session->state, second_state, now);

  std::string notes;
  if (!status.other_globs.empty())
    notes = "Still paused: " + printable(join(status.other_globs, ", ")) + "\n";
  if (!duration && session->connection.uses_admin_api() &&
      session->state.capabilities.uses_zookeeper)
    notes += "A pause made through ZooKeeper is lifted only there: resume with --zookeeper.\n";
  if (!duration && !status.is_paused && via_brokers) {
    context.printer.message(fmt::format("'{}' is not paused.\n{}", printable(flags.glob), notes));
    return status.other_globs.empty() ? Exit::ok : Exit::error;
  }

  const PauseEntry pause{flags.glob, duration ? now + duration->count() : 0, flags.reason};
  const std::string success =
      fmt::format("{} '{}' ({} today){}.\n{}", duration ? "Paused" : "Resumed",
                  printable(flags.glob), counted(status.matching_topics, "topic"),
                  duration ? " for " + exact_duration(duration->count()) : "", notes);
  return write_pause_everywhere(*session, via_brokers, pause, now, success);
}

Result<Exit> list_pauses(Context& context, const PauseFlags& flags) {
  auto session = open_command_session(context, flags.cluster);
  if (!session) return fail(session.error());
  const State& state = session->state;
  if (auto read = session->read_facts(
          {.store_topic_entries = state.topics.contains(session->options.settings.store_topic)});
      !read)
    return fail(read.error());
  if (state.store_denied) return fail("the pauses cannot be read: {}", *state.store_denied);
  if (!state.store_topic_entries)
    context.printer.warning("pauses made through the Admin API are unknown: " +
                            state.store_topic_entries.error().message);
  if (session->options.settings.paused) context.printer.warning("the settings pause everything");
  session->view->list_pauses(active_pauses(state, epoch_ms(std::chrono::system_clock::now())));
  return Exit::ok;
}

Flags pause_flags(PauseFlags& given) {
  Flags flags = {{"glob", "GLOB", "The topics, such as orders, 'billing.*' or '*'", &given.glob}};
  given.cluster.declare(flags);
  return flags;
}

}  // namespace

Command pause_command() {
  const auto given = std::make_shared<PauseFlags>();
  Flags flags = pause_flags(*given);
  flags.push_back(
      {"--for", "DURATION", "How long, such as 4h; it then expires by itself", &given->duration});
  flags.push_back({"--reason", "TEXT", "Why, for whoever meets the pause", &given->reason});
  flags.push_back(excluding({"--list", "", "Show the pauses that are in force", &given->list},
                            {"glob", "--for", "--reason"}));
  return {"pause", "Keep apply and the daemon from changing some topics for a while", flags,
          [given](Context& context) {
            if (given->list) return list_pauses(context, *given);
            return parse_duration_flag("--for", given->duration).and_then([&](Duration duration) {
              return set_pause(context, *given, duration);
            });
          }};
}

Command resume_command() {
  const auto given = std::make_shared<PauseFlags>();
  return {"resume", "Lift a pause", pause_flags(*given),
          [given](Context& context) { return set_pause(context, *given, std::nullopt); }};
}

}  // namespace topickeeper
