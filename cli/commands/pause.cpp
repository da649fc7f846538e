#include <memory>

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

// With no duration, resumes.
Result<Exit> set_pause(const PauseFlags& flags, std::optional<Duration> duration) {
  if (flags.glob.empty()) return fail("name the topics, as in: orders, 'billing.*' or '*'");
  if (flags.glob.size() > 255) return fail("the glob is longer than any topic name");
  auto job = read_for_command(flags.cluster);
  if (!job) return fail(job.error());
  const int64_t now = epoch_ms(std::chrono::system_clock::now());
  std::vector<std::string> others;
  for (const PauseRecord& pause : active_pauses(job->state, now)) others.push_back(pause.glob);
  const bool was_paused = std::erase(others, flags.glob) > 0;
  const std::string rest =
      others.empty() ? "" : "Still paused: " + printable(join(others, ", ")) + "\n";
  if (!duration && !was_paused) {
    print_message(fmt::format("'{}' is not paused.\n{}", printable(flags.glob), rest));
    return others.empty() ? Exit::ok : Exit::error;
  }

  const auto matching = std::ranges::count_if(
      job->state.topics, [&](const auto& topic) { return matches_glob(flags.glob, topic.first); });
  job->plan = plan_pause({flags.glob, duration ? now + duration->count() : 0}, job->state, now);
  const std::string success =
      fmt::format("{} '{}' ({} today){}.\n{}", duration ? "Paused" : "Resumed",
                  printable(flags.glob), counted(matching, "topic"),
                  duration ? " for " + exact_duration(duration->count()) : "", rest);
  return execute(std::move(*job), {}, success);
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
