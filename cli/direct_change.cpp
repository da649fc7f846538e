#include "cli/direct_change.h"

#include <algorithm>

#include "base/text.h"
#include "cli/execution.h"
#include "cli/terminal.h"
#include "cluster/config/catalogue.h"
#include "report/diagnostics.h"

namespace topickeeper {
namespace {

// Removing a misspelt key would otherwise look like a success.
Result<void> check_removed_keys(const ResourceKey& resource, const DesiredConfig& config,
                                Planned& job) {
  const auto live = job.state.config_of(resource);
  if (!live) return {};
  std::vector<std::string_view> keys;
  for (const auto& [key, value] : *live) keys.push_back(key);
  for (const std::string& key : config.removals) {
    if (live->contains(key)) continue;
    const bool of_topic = resource.kind == ResourceKind::topic;
    if (auto mistake = of_topic ? mistaken_config_key(key) : std::nullopt) return fail(*mistake);
    const auto guess = nearest(key, keys);
    job.plan.warnings.push_back(
        {resource, fmt::format("{} is not set on {}{}", key, to_string(resource),
                               guess ? fmt::format("; did you mean '{}'?", *guess) : "")});
  }
  return {};
}

void drop_unasked_work(const std::map<ResourceKey, const DesiredConfig*>& asked, Plan& plan) {
  // New partitions are placed around a topic's unfinished move, so that has to go first.
  std::set<ResourceKey> growing;
  for (const Action& action : plan.actions) {
    if (std::holds_alternative<AddPartitions>(action)) growing.insert(resource_of(action));
  }
  std::erase_if(plan.actions, [&](const Action& action) {
    if (std::holds_alternative<Reassign>(action)) return !growing.contains(resource_of(action));
    return std::holds_alternative<RestoreThrottles>(action) || !asked.contains(resource_of(action));
  });
  const auto unasked = [&](const auto& remark) {
    return !remark.resource.name.empty() && !asked.contains(remark.resource);
  };
  std::erase_if(plan.refusals, unasked);
  std::erase_if(plan.warnings, unasked);
  if (growing.empty()) plan.loads.clear();
}

}  // namespace

void DirectChangeFlags::declare(Flags& flags) {
  cluster.declare(flags);
  offer_only_text_and_json(flags);
  flags.push_back(allow_flag(allow));
  flags.push_back({"--no-wait", "", "Return once the writes are accepted", &no_wait, true});
}

Result<Planned> DirectChangeFlags::read_cluster(const std::optional<Listing>& listing) const {
  if (cluster.output.name != "text" && cluster.output.name != "json") {
    return fail("--output must be text or json, not '{}'", cluster.output.name);
  }
  const auto consent = PlanOptionFlags{.allow = allow}.over({});
  if (!consent) return fail(consent.error());
  auto job = read_for_command(cluster, listing);
  if (job)
    job->options.settings.allow.insert(consent->settings.allow.begin(),
                                       consent->settings.allow.end());
  return job;
}

void print_warning(const Error& warning) {
  print_diagnostics({{Severity::warning, {}, warning.message, warning.hint}});
}

Result<void> plan_direct_change(const Desired& desired, Planned& job) {
  std::map<ResourceKey, const DesiredConfig*> asked;
  for (const TopicSpec& topic : desired.topics) asked[topic_key(topic.name)] = &topic.config;
  for (const EntitySpec& entity : desired.entities) asked[entity.resource] = &entity.config;
  if (auto planned = job.make(desired); !planned) return planned;
  drop_unasked_work(asked, job.plan);
  for (const auto& [resource, config] : asked) {
    if (auto checked = check_removed_keys(resource, *config, job); !checked) return checked;
  }
  return {};
}

Result<Exit> execute_direct_change(Planned job, const DirectChangeFlags& flags,
                                   std::string success) {
  for (const Warning& warning : job.plan.warnings) print_warning({warning.message});
  for (const Refusal& refusal : job.plan.refusals)
    print_message(refusal_text(refusal, message_style()));
  return execute(std::move(job), {.no_wait = flags.no_wait}, std::move(success));
}

}  // namespace topickeeper
