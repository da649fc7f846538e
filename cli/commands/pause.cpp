#include <memory>
#include <set>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/execution.h"
#include "cli/terminal.h"
#include "planner/pauses.h"

namespace topickeeper {
namespace {

struct PauseFlags {
  ClusterFlags cluster;
  std::string glob;
  std::string duration;
};

// Over ZooKeeper, the same cluster through its brokers, if it has the store topic: runs over the
// Admin API look for pauses only there.
Result<std::optional<Session>> read_for_store_topic(ClusterFlags flags, const Session& job) {
  const kafka::BackendOptions& brokers = job.connection.brokers;
  if (!brokers.bootstrap_servers.empty() || !job.state.topics.contains(brokers.store_topic))
    return std::nullopt;
  // This gives up much sooner on brokers that are out of reach.
  State probed = {.cluster_id = job.state.cluster_id, .brokers = job.state.brokers};
  job.connection.backend.inspector->read_store_topic(probed);
  if (!probed.store_topic_entries) return fail(probed.store_topic_entries.error());

  flags.connection.zookeeper.clear();
  flags.connection.bootstrap_server = kafka::bootstrap_servers_for(brokers, job.state);
  auto other = read_for_command(flags);
  if (!other) return fail(other.error());
  other->format = Format::text;
  return check_cluster_id(other->state, std::array{job.state.cluster_id}).map([&] {
    return std::optional(std::move(*other));
  });
}

std::set<std::string> paused_globs(const State& state, int64_t now) {
  std::set<std::string> globs;
  for (const PauseEntry& pause : active_pauses(state, now)) globs.insert(pause.glob);
  return globs;
}

Result<Exit> record_pause(Session job, const PauseEntry& pause, int64_t now, std::string success) {
  job.plan = plan_pause(pause, job.state, now);
  return execute(std::move(job), {}, std::move(success));
}

// ZooKeeper comes last whatever became of the store topic, so that a pause holds where it can.
Result<Exit> record_in_both_stores(Session job, Result<Session> other, const PauseEntry& pause,
                                   int64_t now, std::string success) {
  const Result<Exit> in_topic =
      other ? record_pause(std::move(*other), pause, now, "") : fail(other.error());
  const bool done = in_topic == Exit::ok;
  auto in_zookeeper = record_pause(std::move(job), pause, now, done ? std::move(success) : "");
  if (done || in_zookeeper != Exit::ok) return in_zookeeper;
  return fail(Error{
      fmt::format("'{}' is {} in ZooKeeper, but not for runs over the Admin API: {}",
                  printable(pause.glob), pause.until != 0 ? "paused" : "resumed",
                  in_topic ? "the store topic could not be written" : in_topic.error().message),
      "run the same command with --bootstrap-server"});
}

// With no duration, resumes.
Result<Exit> set_pause(const PauseFlags& flags, std::optional<Duration> duration) {
  if (flags.glob.empty()) return fail("name the topics, as in: orders, 'billing.*' or '*'");
  if (flags.glob.size() > 255) return fail("the glob is longer than any topic name");
  auto job = read_for_command(flags.cluster);
  if (!job) return fail(job.error());
  auto other = read_for_store_topic(flags.cluster, *job);
  const int64_t now = epoch_ms(std::chrono::system_clock::now());
  std::set<std::string> paused = paused_globs(job->state, now);
  if (other && *other) paused.merge(paused_globs((*other)->state, now));
  const bool was_paused = paused.erase(flags.glob) > 0;
  const std::vector others(paused.begin(), paused.end());
  std::string rest = others.empty() ? "" : "Still paused: " + printable(join(others, ", ")) + "\n";
  const bool over_admin_api = !job->connection.brokers.bootstrap_servers.empty();
  if (!duration && over_admin_api && job->state.capabilities.uses_zookeeper)
    rest += "A pause made through ZooKeeper is lifted only there: resume with --zookeeper.\n";
  if (!duration && !was_paused && other) {
    print_message(fmt::format("'{}' is not paused.\n{}", printable(flags.glob), rest));
    return others.empty() ? Exit::ok : Exit::error;
  }

  const auto matching = std::ranges::count_if(
      job->state.topics, [&](const auto& topic) { return matches_glob(flags.glob, topic.first); });
  const PauseEntry pause{flags.glob, duration ? now + duration->count() : 0};
  const std::string success =
      fmt::format("{} '{}' ({} today){}.\n{}", duration ? "Paused" : "Resumed",
                  printable(flags.glob), counted(matching, "topic"),
                  duration ? " for " + exact_duration(duration->count()) : "", rest);
  if (other && !*other) return record_pause(std::move(*job), pause, now, success);
  return record_in_both_stores(std::move(*job),
                               other ? Result<Session>(std::move(**other)) : fail(other.error()),
                               pause, now, success);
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
  return {"pause", "Keep apply and the daemon from changing some topics for a while", flags,
          [given] {
            return parse_duration_flag("--for", given->duration).and_then([&](Duration duration) {
              return set_pause(*given, duration);
            });
          }};
}

Command resume_command() {
  const auto given = std::make_shared<PauseFlags>();
  return {"resume", "Lift a pause", pause_flags(*given),
          [given] { return set_pause(*given, std::nullopt); }};
}

}  // namespace topickeeper
