#include "planner/commands/topics.h"

#include <algorithm>
#include <array>
#include <memory>

#include "cli/direct_change.h"
#include "spec/arguments.h"

namespace topickeeper {
namespace {

struct TopicsFlags {
  DirectChangeFlags common;
  bool list = false;
  bool describe = false;
  bool create = false;
  bool alter = false;
  bool remove = false;
  bool exclude_internal = false;
  bool if_exists = false;
  bool if_not_exists = false;
  std::string topic;
  TopicFilters filters;
  TopicArguments values;
};

Result<void> check_topics_usage(const TopicsFlags& flags) {
  const auto& [partitions, replication_factor, assignment, config] = flags.values;
  const bool reads = flags.list || flags.describe;
  const bool sets_values = !partitions.empty() || !assignment.empty() || !config.set.empty();
  const std::array actions = {flags.list, flags.describe, flags.create, flags.alter, flags.remove};
  const auto mistakes = std::to_array<std::pair<bool, std::string_view>>({
      {std::ranges::count(actions, true) != 1,
       "topics needs exactly one of --list, --describe, --create, --alter and --delete"},
      {!reads && flags.topic.empty(), "--create, --alter and --delete need --topic"},
      {!reads && flags.exclude_internal, "--exclude-internal goes with --list or --describe"},
      {!flags.describe && (flags.filters.with_overrides || flags.filters.filters_partitions()),
       "--topics-with-overrides and the filters on partitions go with --describe"},
      {flags.filters.with_overrides && flags.filters.filters_partitions(),
       "--topics-with-overrides shows no partitions, so it takes no filter on them"},
      {sets_values && !flags.create && !flags.alter,
       "--partitions, --replica-assignment and --config go with --create or --alter"},
      {!flags.create && !replication_factor.empty(), "--replication-factor goes with --create"},
      {!flags.create && flags.if_not_exists, "--if-not-exists goes with --create"},
      {flags.if_exists && (flags.create || flags.list),
       "--if-exists goes with --describe, --alter or --delete"},
      {!flags.alter && !config.removed.empty(), "--delete-config goes with --alter"},
      {flags.create && !assignment.empty() && !(partitions + replication_factor).empty(),
       "--replica-assignment takes the place of --partitions and --replication-factor"},
      {flags.alter && !assignment.empty() && partitions.empty(),
       "--alter takes --replica-assignment only with --partitions"},
      {flags.alter && !sets_values && config.removed.empty(),
       "--alter needs --partitions, --config or --delete-config"},
  });
  for (const auto& [applies, message] : mistakes) {
    if (applies) return fail("{}", message);
  }
  return {};
}

Result<std::vector<std::string>> matching_topics(const Session& session, const TopicsFlags& flags) {
  const auto pattern = compile_topic_pattern(flags.topic);
  if (!pattern) return fail(Error{"--topic: " + pattern.error().message, pattern.error().hint});
  session.context.printer.diagnostics(leftover_znode_warnings(
      *pattern, session.state, session.connection.backend.reader->list_configured_topics()));
  const TopicSelection selection{.pattern = flags.topic,
                                 .exclude_internal = flags.exclude_internal,
                                 .must_match = !flags.list && !flags.if_exists};
  return select_topics(selection, *pattern, session.state);
}

Result<Exit> describe_matching_topics(Session& session, const TopicFilters& filters,
                                      const std::vector<std::string>& names) {
  const Printer& printer = session.context.printer;
  State& state = session.state;
  std::vector<std::string> readable;
  for (const std::string& name : names) {
    const auto& problem = state.topics.at(name).unreadable;
    if (!problem) {
      readable.push_back(name);
    } else {
      printer.error({fmt::format("'{}' cannot be read: {}", name, *problem)});
    }
  }
  const Backend& backend = session.connection.backend;
  const RequiredFacts facts = facts_to_describe(readable, state, filters);
  if (auto read = read_required_facts(*backend.reader, *backend.inspector, facts, state); !read)
    return fail(read.error());
  if (filters.needs_min_isr() && !knows_default_min_isr(state)) {
    printer.warning(
        "the brokers' min.insync.replicas is not known, so 1 is assumed for topics that do not "
        "set it");
  }
  session.view->describe_topics(readable, state, filters);
  return readable.size() == names.size() ? Exit::ok : Exit::error;
}

Result<Exit> create_named_topic(Session& session, const TopicsFlags& flags, const TopicSpec& spec) {
  const auto desired = declare_new_topic(flags.topic, spec);
  if (!desired) return fail(desired.error());
  auto plan = plan_direct_change(session, *desired);
  std::string success = fmt::format("Created topic {}.\n", flags.topic);
  // This is checked after planning, which asks by name for a topic that the first read left out.
  if (topic_exists(flags.topic, session.state)) {
    if (!flags.if_not_exists) return fail("Topic '{}' already exists.", flags.topic);
    plan = plan_direct_change(session, {});
    success.clear();
  }
  if (!plan) return fail(plan.error());
  return execute_direct_change(session, std::move(*plan), flags.common, success);
}

Result<Exit> change_matching_topics(Session& session, const TopicsFlags& flags, TopicSpec change,
                                    const std::vector<std::string>& names) {
  if (flags.remove) change.presence = Presence::absent;
  const auto desired = declare_topic_changes(flags.topic, names, change, session.state);
  if (!desired) return fail(desired.error());
  auto plan = plan_direct_change(session, *desired);
  if (!plan) return fail(plan.error());
  const bool changes_config = !change.config.values.empty() || !change.config.removals.empty();
  const char* deleted = flags.common.execution.no_wait ? "Deleting" : "Deleted";
  std::string success;
  for (const std::string& name : names) {
    if (changes_config) success += fmt::format("Updated config for topic {}.\n", name);
    if (flags.remove) success += fmt::format("{} topic {}.\n", deleted, name);
  }
  return execute_direct_change(session, std::move(*plan), flags.common, success);
}

// A change is planned against the whole cluster, but a listing needs only what it shows.
std::optional<ListingRequest> listing_for(const TopicsFlags& flags) {
  auto pattern = compile_topic_pattern(flags.topic);
  if (!pattern || !(flags.list || flags.describe)) return std::nullopt;
  ListingRequest listing{.with_configs = flags.describe};
  if (flags.topic.empty()) return listing;
  listing.wanted = [pattern = std::move(*pattern)](std::string_view name) {
    return pattern.matches_whole(name);
  };
  return listing;
}

Result<Exit> run_topics(Context& context, const TopicsFlags& flags) {
  if (auto usage = check_topics_usage(flags); !usage) return fail(usage.error());
  auto session = flags.common.open(context, listing_for(flags));
  if (!session) return fail(session.error());
  Diagnostics diagnostics;
  const TopicSpec spec =
      read_topic_arguments(flags.values, session->options.settings.extra_configs, diagnostics);
  if (auto valid = report_diagnostics(*session->view, diagnostics); !valid)
    return fail(valid.error());
  if (flags.create) return create_named_topic(*session, flags, spec);

  const auto names = matching_topics(*session, flags);
  if (!names) return fail(names.error());
  if (flags.describe) return describe_matching_topics(*session, flags.filters, *names);
  if (!flags.list) return change_matching_topics(*session, flags, spec, *names);
  session->view->list_topics(*names, session->state);
  return Exit::ok;
}

}  // namespace

Command topics_command() {
  const auto given = std::make_shared<TopicsFlags>();
  TopicFilters& filters = given->filters;
  TopicArguments& values = given->values;
  Flags flags = {
      {"--list", "", "List the topics", &given->list},
      {"--describe", "", "Show topics and their partitions", &given->describe},
      {"--create", "", "Create a topic", &given->create},
      {"--alter", "", "Add partitions, or change configs", &given->alter},
      {"--delete", "", "Delete topics", &given->remove},
      {"--topic", "PATTERN", "A regular expression for whole names; for --create, the name",
       &given->topic},
      {"--exclude-internal", "", "Leave out Kafka's own topics", &given->exclude_internal},
      {"--topics-with-overrides", "", "Only topics with configs of their own",
       &filters.with_overrides},
      {"--under-replicated-partitions", "", "Only partitions with a replica out of sync",
       &filters.under_replicated},
      {"--unavailable-partitions", "", "Only partitions with no live leader", &filters.unavailable},
      {"--under-min-isr-partitions", "", "Only partitions below min.insync.replicas",
       &filters.under_min_isr},
      {"--at-min-isr-partitions", "", "Only partitions at min.insync.replicas",
       &filters.at_min_isr},
      {"--partitions", "N", "The number of partitions", &values.partitions},
      {"--replication-factor", "N", "The replicas of each partition", &values.replication_factor},
      {"--replica-assignment", "1:2,2:3", "The brokers of each partition", &values.assignment},
      {"--config", "KEY=VALUE", "Set a config (repeatable)", &values.config.set},
      {"--delete-config", "KEY", "Remove a config (repeatable)", &values.config.removed},
      {"--if-exists", "", "Do nothing if no topic matches", &given->if_exists},
      {"--if-not-exists", "", "Do nothing if the topic exists", &given->if_not_exists},
  };
  given->common.declare(flags);
  return {"topics", "List, describe and change topics, with the flags of kafka-topics", flags,
          [given](Context& context) { return run_topics(context, *given); }};
}

}  // namespace topickeeper
