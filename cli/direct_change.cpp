#include "cli/direct_change.h"

#include <algorithm>

#include "cli/execution.h"
#include "cli/terminal.h"
#include "cluster/config/catalogue.h"
#include "report/text/diagnostics.h"

namespace topickeeper {
namespace {

// Removing a misspelt key would otherwise look like a success.
Result<void> check_removed_keys(const TopicSpec& topic, const State& state) {
  const auto live = state.config_of(key_of(topic));
  for (const std::string& key : topic.config.removals) {
    if (!live || live->contains(key)) continue;
    if (auto mistake = mistaken_config_key(key)) return fail(*mistake);
  }
  return {};
}

}  // namespace

void DirectChangeFlags::declare(Flags& flags) {
  cluster.declare(flags);
  offer_only_text_and_json(flags);
  flags.push_back(allow_flag(allow));
  flags.push_back({"--no-wait", "", "Return once the writes are accepted", &no_wait, true});
}

Result<Session> DirectChangeFlags::read_cluster(
    const std::optional<ListingRequest>& listing) const {
  if (cluster.output.name != "text" && cluster.output.name != "json") {
    return fail("--output must be text or json, not '{}'", cluster.output.name);
  }
  return read_for_command(cluster, listing).and_then([&](Session job) {
    return apply_allow_flag(allow, job.options.settings).map([&] { return std::move(job); });
  });
}

void print_warning(const Error& warning) {
  print_diagnostics({{Severity::warning, {}, warning.message, warning.hint}});
}

Result<void> plan_direct_change(const Desired& desired, Session& job) {
  for (const TopicSpec& topic : desired.topics) {
    if (auto checked = check_removed_keys(topic, job.state); !checked) return checked;
  }
  job.options.scope = scope_of(desired);
  return job.make(desired);
}

Result<Exit> execute_direct_change(Session job, const DirectChangeFlags& flags,
                                   std::string success) {
  for (const Warning& warning : job.plan.warnings) print_warning({warning.message});
  for (const Refusal& refusal : job.plan.refusals)
    print_message(refusal_text(refusal, message_style()));
  return execute(std::move(job), {.no_wait = flags.no_wait}, std::move(success));
}

}  // namespace topickeeper
