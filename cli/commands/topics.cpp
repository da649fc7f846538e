#include "report/listing/topics.h"

#include <algorithm>
#include <array>
#include <memory>

#include "base/lookup.h"
#include "base/pattern.h"
#include "base/text.h"
#include "cli/direct_change.h"
#include "cli/terminal.h"
#include "cluster/resources/topic_name.h"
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
  const bool shapes = !partitions.empty() || !assignment.empty() || !config.set.empty();
  const std::array actions = {flags.list, flags.describe, flags.create, flags.alter, flags.remove};
  const auto mistakes = std::to_array<std::pair<bool, std::string_view>>({
      {std::ranges::count(actions, true) != 1,
       "topics needs exactly one of --list, --describe, --create, --alter and --delete"},
      {!reads && flags.topic.empty(), "--create, --alter and --delete need --topic"},
      {!reads && flags.exclude_internal, "--exclude-internal goes with --list or --describe"},
      {!flags.describe && (flags.filters.with_overrides || flags.filters.picks_partitions()),
       "--topics-with-overrides and the filters on partitions go with --describe"},
      {flags.filters.with_overrides && flags.filters.picks_partitions(),
       "--topics-with-overrides shows no partitions, so it takes no filter on them"},
      {shapes && !flags.create && !flags.alter,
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
      {flags.alter && !shapes && config.removed.empty(),
       "--alter needs --partitions, --config or --delete-config"},
  });
  for (const auto& [made, message] : mistakes) {
    if (made) return fail("{}", message);
  }
  return {};
}

// Kafka reads a comma as "or", and drops spaces and quotes.
std::string without_kafka_punctuation(std::string text) {
  std::ranges::replace(text, ',', '|');
  std::erase_if(text, [](char c) { return c == ' ' || c == '"' || c == '\''; });
  return text;
}

Result<Pattern> topic_flag_pattern(const std::string& text) {
  return Pattern::compile(text.empty() ? ".*" : without_kafka_punctuation(text));
}

bool is_bare_delete_marker(const TopicState& topic) {
  return topic.deleting && topic.assignment.empty() && !topic.unreadable;
}

void warn_of_leftovers(const Pattern& pattern, const Session& job) {
  for (const auto& [name, topic] : job.state.topics) {
    if (!is_bare_delete_marker(topic) || !pattern.matches_whole(name)) continue;
    print_warning(
        {fmt::format(
             "the topic '{0}' is gone, but its delete marker /admin/delete_topics/{0} is left",
             name),
         "if it stays, remove that znode and restart the controller; until then the name cannot be "
         "used"});
  }
  for (const std::string& name : job.connection.backend.reader->list_configured_topics()) {
    if (job.state.topics.contains(name) || !pattern.matches_whole(name)) continue;
    print_warning(
        {fmt::format("the topic '{0}' is gone, but its config /config/topics/{0} is left", name),
         "remove that znode; if the topic was deleted by hand, also restart the controller "
         "and remove the topic's folders from each broker while it is stopped"});
  }
}

Result<std::vector<std::string>> matching_topics(const TopicsFlags& flags, const Session& job) {
  constexpr auto internal_to_kafka = std::to_array<std::string_view>(
      {"__consumer_offsets", "__transaction_state", "__share_group_state"});
  const auto pattern = topic_flag_pattern(flags.topic);
  if (!pattern) return fail(Error{"--topic: " + pattern.error().message, pattern.error().hint});
  warn_of_leftovers(*pattern, job);
  std::vector<std::string> names;
  std::vector<std::string_view> others;
  for (const auto& [name, topic] : job.state.topics) {
    if (is_bare_delete_marker(topic) ||
        (flags.exclude_internal && contains(internal_to_kafka, name)))
      continue;
    if (flags.topic.empty() || pattern->matches_whole(name)) {
      names.push_back(name);
    } else {
      others.push_back(name);
    }
  }
  if (!names.empty() || flags.topic.empty() || flags.list || flags.if_exists) return names;
  const auto guess = nearest(flags.topic, others);
  return fail(Error{fmt::format("Topic '{}' does not exist as expected", flags.topic),
                    guess ? fmt::format("did you mean '{}'?", *guess) : ""});
}

Result<Exit> describe_matching_topics(const TopicFilters& filters,
                                      const std::vector<std::string>& names, Session& job) {
  State& state = job.state;
  std::vector<std::string> readable;
  for (const std::string& name : names) {
    const auto& problem = state.topics.at(name).unreadable;
    if (!problem) {
      readable.push_back(name);
    } else {
      print_error({fmt::format("'{}' cannot be read: {}", name, *problem)});
    }
  }
  RequiredFacts wanted{.defaults = filters.needs_min_isr()};
  if (!filters.with_overrides) {
    std::ranges::copy_if(readable, std::back_inserter(wanted.health),
                         [&](const std::string& name) { return !state.health.contains(name); });
  }
  const Backend& backend = job.connection.backend;
  if (auto read = read_required_facts(*backend.reader, *backend.inspector, wanted, state); !read)
    return fail(read.error());
  const auto knows_min_isr = [&](const auto& broker) {
    return state.defaults.value_on(broker.first, "min.insync.replicas").has_value();
  };
  if (wanted.defaults && !std::ranges::all_of(state.brokers, knows_min_isr)) {
    print_warning(
        {"the brokers' min.insync.replicas is not known, so 1 is assumed for topics that do not "
         "set it"});
  }
  print_result(job.format == Format::json ? topic_description_json(readable, state, filters)
                                          : topic_description_text(readable, state, filters));
  return readable.size() == names.size() ? Exit::ok : Exit::error;
}

Result<Exit> create_flagged_topic(const TopicsFlags& flags, TopicSpec spec, Session job) {
  if (auto valid = check_topic_name(flags.topic); !valid) return fail(valid.error());
  spec.name = flags.topic;
  if (spec.assignment) {
    spec.partitions = Located<int>{count_of(spec.assignment->value)};
    spec.replication_factor = Located<int>{count_of(spec.assignment->value.front())};
  }
  const auto planned = plan_direct_change({.topics = {spec}}, job);
  // Looked at only now, since planning asks by name for a topic that the listing left out.
  const TopicState* live = find_in(job.state.topics, spec.name);
  if (live && !live->deleting && !live->unreadable) {
    if (!flags.if_not_exists) return fail("Topic '{}' already exists.", spec.name);
    if (auto nothing = plan_direct_change({}, job); !nothing) return fail(nothing.error());
    return execute_direct_change(std::move(job), flags.common, "");
  }
  if (!planned) return fail(planned.error());
  return execute_direct_change(std::move(job), flags.common,
                               fmt::format("Created topic {}.\n", spec.name));
}

// As in Kafka, what an assignment says of the partitions that exist is passed over.
Result<void> fit_growth_to_topic(TopicSpec& spec, const TopicState& live) {
  if (!spec.partitions || live.assignment.empty()) return {};
  if (spec.partitions->value == count_of(live.assignment)) {
    return fail("Topic '{}' already has {}.", spec.name,
                counted(spec.partitions->value, "partition"));
  }
  if (!spec.assignment) return {};
  Assignment& assignment = spec.assignment->value;
  const Assignment existing = live.target_assignment();
  if (count_of(assignment) != spec.partitions->value ||
      assignment.front().size() != existing.front().size()) {
    return fail("--replica-assignment must list all {} partitions of '{}', each with {}",
                spec.partitions->value, spec.name, counted(count_of(existing.front()), "replica"));
  }
  std::copy_n(existing.begin(), std::min(existing.size(), assignment.size()), assignment.begin());
  return {};
}

// What is typed like a name must not reach other topics because a dot matches any character,
// whether or not it exists. That holds for each name in a list too.
Result<void> check_pattern_is_meant(const std::string& text,
                                    const std::vector<std::string>& names) {
  const std::string plain = without_kafka_punctuation(text);
  const std::vector<std::string_view> typed = split(plain, '|');
  for (const std::string_view name : typed) {
    if (!check_topic_name(name)) continue;
    const auto pattern = Pattern::compile(name);
    std::vector<std::string> others;
    std::ranges::copy_if(names, std::back_inserter(others), [&](const std::string& other) {
      return pattern->matches_whole(other) && !contains(typed, other);
    });
    if (others.empty()) continue;
    return fail(
        Error{fmt::format("--topic {} is written like a name, but as a pattern it matches {}", name,
                          join_some(others)),
              "write each dot as [.] for that topic alone, or list every topic with commas"});
  }
  return {};
}

Result<Exit> change_matching_topics(const TopicsFlags& flags, const TopicSpec& change,
                                    const std::vector<std::string>& names, Session job) {
  if (auto meant = check_pattern_is_meant(flags.topic, names); !meant) return fail(meant.error());
  Desired desired;
  for (const std::string& name : names) {
    TopicSpec& spec = desired.topics.emplace_back(change);
    spec.name = name;
    if (flags.remove) spec.presence = Presence::absent;
    if (auto fitted = fit_growth_to_topic(spec, job.state.topics.at(name)); !fitted)
      return fail(fitted.error());
  }
  if (auto planned = plan_direct_change(desired, job); !planned) return fail(planned.error());
  std::string success;
  if (!change.config.values.empty() || !change.config.removals.empty()) {
    for (const std::string& name : names)
      success += fmt::format("Updated config for topic {}.\n", name);
  }
  for (const std::string& name : flags.remove ? names : std::vector<std::string>())
    success += fmt::format("{} topic {}.\n", flags.common.no_wait ? "Deleting" : "Deleted", name);
  return execute_direct_change(std::move(job), flags.common, success);
}

// A change is planned against the whole cluster, but a listing needs only what it shows.
std::optional<ListingRequest> listing_for(const TopicsFlags& flags) {
  auto pattern = topic_flag_pattern(flags.topic);
  if (!pattern || !(flags.list || flags.describe)) return std::nullopt;
  ListingRequest listing{.with_configs = flags.describe};
  if (flags.topic.empty()) return listing;
  listing.wanted = [pattern = std::move(*pattern)](std::string_view name) {
    return pattern.matches_whole(name);
  };
  return listing;
}

Result<Exit> run_topics(const TopicsFlags& flags) {
  if (auto usage = check_topics_usage(flags); !usage) return fail(usage.error());
  auto job = flags.common.read_cluster(listing_for(flags));
  if (!job) return fail(job.error());
  Diagnostics diagnostics;
  const TopicSpec spec =
      read_topic_arguments(flags.values, job->options.settings.extra_configs, diagnostics);
  if (auto clean = report_diagnostics(diagnostics, job->format); !clean) return fail(clean.error());
  if (flags.create) return create_flagged_topic(flags, spec, std::move(*job));

  const auto names = matching_topics(flags, *job);
  if (!names) return fail(names.error());
  if (flags.describe) return describe_matching_topics(flags.filters, *names, *job);
  if (!flags.list) return change_matching_topics(flags, spec, *names, std::move(*job));
  print_result(job->format == Format::json ? topic_list_json(*names, job->state)
                                           : topic_list_text(*names, job->state));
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
          [given] { return run_topics(*given); }};
}

}  // namespace topickeeper
