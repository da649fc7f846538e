#include "report/listing/groups.h"

#include <algorithm>
#include <array>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/common_flags.h"
#include "cluster/resources/topic_name.h"
#include "planner/commands/delete_offsets.h"
#include "reconciler/executor/offset_reset.h"
#include "spec/offset_file.h"

namespace topickeeper {
namespace {

struct ResetFlags {
  std::vector<std::string> topics;
  bool all_topics = false;
  bool to_earliest = false;
  bool to_latest = false;
  bool to_current = false;
  std::string to_datetime;
  std::string by_duration;
  std::string to_offset;
  std::string shift_by;
  std::string from_file;

  int count_targets() const {
    const std::array given{to_earliest,          to_latest,           to_current,
                           !to_datetime.empty(), !to_offset.empty(),  !shift_by.empty(),
                           !from_file.empty(),   !by_duration.empty()};
    return static_cast<int>(std::ranges::count(given, true));
  }
};

struct GroupsFlags {
  ClusterFlags cluster{.output = {.needs_listings = true}};
  ResetFlags reset;
  std::vector<std::string> groups;
  std::string in_state;
  bool all_groups = false;
  bool list = false;
  bool describe = false;
  bool reset_offsets = false;
  bool remove = false;
  bool remove_offsets = false;
  bool verbose = false;
  bool exports = false;
  bool offsets = false;
  bool members = false;
  bool state = false;
  bool dry_run = false;
  bool execute = false;
};

bool only_exports(const GroupsFlags& flags) { return flags.exports && !flags.reset_offsets; }

Result<void> check_group_choice(const GroupsFlags& flags) {
  const int choices = (flags.groups.empty() ? 0 : 1) + (flags.all_groups ? 1 : 0);
  if (flags.list && choices > 0) return fail("--list takes neither --group nor --all-groups");
  const bool needs_choice = !flags.list && !only_exports(flags) && flags.reset.from_file.empty();
  if (choices > 1 || (needs_choice && choices == 0))
    return fail("give either --group or --all-groups");
  return {};
}

Result<void> check_groups_usage(const GroupsFlags& flags,
                                const Result<std::shared_ptr<View>>& view) {
  if (std::ranges::count(std::array{flags.list, flags.describe, flags.reset_offsets, flags.remove,
                                    flags.remove_offsets, only_exports(flags)},
                         true) != 1) {
    return fail(
        "groups needs exactly one of --list, --describe, --reset-offsets, --delete, "
        "--delete-offsets and --export");
  }
  if (!view) return fail("--output must be text or json");
  if (!flags.cluster.output.is_default() && flags.exports)
    return fail("--export has a format of its own, not JSON");
  if (!flags.cluster.output.is_default() && (flags.remove || flags.remove_offsets))
    return fail("--delete and --delete-offsets have no JSON output");
  if (flags.remove_offsets && (flags.groups.size() != 1 || flags.reset.topics.empty()))
    return fail("--delete-offsets needs one --group, and --topic");
  if (flags.remove && !flags.reset.topics.empty())
    return fail(
        {"--delete deletes whole groups", "for one topic, use --delete-offsets with --group"});
  if (!flags.in_state.empty() && !flags.list) return fail("only --list selects groups by state");
  if (flags.verbose && !flags.describe) return fail("--verbose goes with --describe");
  if (std::ranges::count(std::array{flags.offsets, flags.members, flags.state && !flags.list},
                         true) > (flags.describe ? 1 : 0)) {
    return fail("--offsets, --members and --state go with --describe, one at a time");
  }
  if (!flags.reset_offsets &&
      (flags.reset.count_targets() > 0 || flags.reset.all_topics ||
       (!flags.reset.topics.empty() && !flags.remove_offsets) || flags.dry_run || flags.execute)) {
    return fail("a topic, a new offset, --dry-run and --execute go with --reset-offsets");
  }
  if (flags.dry_run && flags.execute) return fail("give either --dry-run or --execute");
  return check_group_choice(flags);
}

// In lower case. A misspelt state is an error, because it would look like "no such groups".
Result<std::set<std::string>> parse_group_states(std::string_view list) {
  constexpr auto known = std::to_array<std::string_view>({"stable", "empty", "preparingrebalance",
                                                          "completingrebalance", "assigning",
                                                          "reconciling", "dead", "unknown"});
  std::set<std::string> states;
  if (list.empty()) return states;
  for (const std::string_view written : split(list, ',')) {
    const std::string state = lower_case(trim(written));
    if (!contains(known, state))
      return fail({fmt::format("'{}' is not a state of a group", printable(written)),
                   suggest(state, known)});
    states.insert(state);
  }
  return states;
}

Result<ByName<std::set<int>>> parse_reset_topics(const std::vector<std::string>& values) {
  ByName<std::set<int>> topics;
  std::vector<std::string> whole;
  for (const std::string& value : values) {
    const size_t colon = value.find(':');
    const std::string name = value.substr(0, colon);
    if (auto valid = check_topic_name(name); !valid) return fail(valid.error());
    if (colon == std::string::npos) {
      whole.push_back(name);
      continue;
    }
    for (const std::string_view piece : split(std::string_view(value).substr(colon + 1), ',')) {
      const int64_t partition = parse_integer(piece).value_or(-1);
      if (partition < 0 || partition > INT32_MAX)
        return fail("--topic needs TOPIC or TOPIC:0,1,2, not '{}'", printable(value));
      topics[name].insert(static_cast<int>(partition));
    }
  }
  for (const std::string& name : whole) topics[name].clear();
  return topics;
}

Result<OffsetTarget> parse_reset_target(const ResetFlags& flags) {
  using Kind = OffsetTarget::Kind;
  if (flags.to_earliest) return OffsetTarget{Kind::earliest};
  if (flags.to_latest) return OffsetTarget{Kind::latest};
  if (flags.to_current) return OffsetTarget{Kind::shift};
  if (!flags.to_datetime.empty()) {
    return parse_datetime(flags.to_datetime).map([](int64_t ms) {
      return OffsetTarget{Kind::time, ms};
    });
  }
  if (!flags.by_duration.empty()) {
    const int64_t now = epoch_ms(std::chrono::system_clock::now());
    return parse_iso_duration(flags.by_duration).map([&](int64_t ms) {
      return OffsetTarget{Kind::time, std::max<int64_t>(now - ms, 0)};
    });
  }
  const bool shifts = !flags.shift_by.empty();
  const auto amount = parse_integer(shifts ? flags.shift_by : flags.to_offset);
  if (!amount) return fail("{} needs a whole number", shifts ? "--shift-by" : "--to-offset");
  return OffsetTarget{shifts ? Kind::shift : Kind::offset, *amount};
}

Result<OffsetResetRequest> parse_reset_flags(const ResetFlags& flags) {
  if (flags.count_targets() != 1) {
    return fail(
        "--reset-offsets needs exactly one of --to-earliest, --to-latest, --to-current, "
        "--to-datetime, --by-duration, --to-offset, --shift-by and --from-file");
  }
  if (flags.all_topics ? !flags.topics.empty() : flags.topics.empty() && flags.from_file.empty())
    return fail("--reset-offsets needs either --topic or --all-topics");
  const auto topics = parse_reset_topics(flags.topics);
  if (!topics) return fail(topics.error());
  if (!flags.from_file.empty()) {
    return load_offset_file(flags.from_file).map([&](std::vector<SavedOffset> saved) {
      return OffsetResetRequest{.topics = *topics, .saved = std::move(saved)};
    });
  }
  return parse_reset_target(flags).map(
      [&](OffsetTarget target) { return OffsetResetRequest{.topics = *topics, .target = target}; });
}

Result<GroupDirectory> open_group_directory(const Context& context, const ClusterFlags& flags) {
  const auto settings = flags.workspace.read_settings(context.printer);
  if (!settings) return fail(settings.error());
  const auto connection = flags.connection.open(context, *settings);
  if (!connection) return fail(connection.error());
  GroupDirectory directory{
      .old_consumers = connection->old_consumers,
      .warn = [&context](std::string_view text) { context.printer.plain_warning(text); }};
  const auto connected = directory.connect(*connection->backend.reader, settings->cluster_ids,
                                           connection->open_broker_ports);
  if (!connected) return fail(connected.error());
  return directory;
}

struct GroupsRun {
  const GroupsFlags& flags;
  Printer& printer;
  View& view;
  const GroupDirectory& directory;

  Result<std::set<std::string>> chosen_groups(const OffsetResetRequest& request) const {
    std::set<std::string> names(flags.groups.begin(), flags.groups.end());
    if (!names.empty()) return names;
    for (const SavedOffset& saved : request.saved) names.insert(saved.group);
    if (names.contains("")) return fail("the file names no group, so it needs --group");
    if (!names.empty()) return names;
    return directory.names();
  }

  void print_error(const std::string& name, const Error& error) const {
    printer.error({fmt::format("group {}: {}", printable(name), error.message), error.hint});
  }

  void print_export(const std::vector<ConsumerGroup>& groups) const {
    const auto column = flags.groups.size() == 1 ? GroupColumn::omit : GroupColumn::include;
    for (const ConsumerGroup& group : groups) printer.result(to_offset_file(group, column));
  }

  Result<Exit> list_by_state(const std::set<std::string>& names) const {
    const auto states = parse_group_states(flags.in_state);
    if (!states) return fail(states.error());
    ByName<std::string> listed;
    Exit exit = Exit::ok;
    for (const std::string& name : names) {
      const auto found = directory.find(name);
      if (!found) {
        print_error(name, found.error());
        exit = Exit::error;
      } else if (*found && (states->empty() || states->contains(lower_case((*found)->state)))) {
        listed[name] = (*found)->state;
      }
    }
    if (flags.state && flags.cluster.output.is_default()) {
      printer.result(group_states_text(listed));
    } else {
      const std::vector<std::string> kept = keys_of(listed);
      view.list_groups({kept.begin(), kept.end()});
    }
    return exit;
  }

  Exit describe(const std::set<std::string>& names) const {
    std::vector<ConsumerGroup> groups;
    for (const std::string& name : names) {
      auto found = directory.find(name);
      if (!found) {
        print_error(name, found.error());
      } else if (!*found) {
        printer.error({fmt::format("Consumer group '{}' does not exist.", printable(name))});
      } else {
        groups.push_back(std::move(**found));
      }
    }
    GroupDetail detail = flags.members ? GroupDetail::members : GroupDetail::offsets;
    if (flags.state) detail = GroupDetail::state;
    if (flags.members && flags.verbose) detail = GroupDetail::assignments;
    if (flags.exports) {
      print_export(groups);
    } else {
      view.describe_groups(
          groups, detail,
          view.shows_lag(detail) ? directory.log_end_offsets(groups) : LogOffsets());
    }
    return groups.size() == names.size() ? Exit::ok : Exit::error;
  }

  // With no `topics`, this deletes the whole group.
  Result<Exit> delete_group(const std::string& name, const ByName<std::set<int>>& topics) const {
    const auto found = directory.find(name);
    if (!found) return fail(found.error());
    if (!*found) return fail("it does not exist");
    if (const auto refusal = offset_deletion_refusal(**found, topics)) {
      print_error(name, *refusal);
      return Exit::refused;
    }
    const auto store = directory.offset_store_for(**found);
    if (!store) return fail(store.error());
    const auto partitions = offsets_to_delete(**found, topics);
    if (!partitions) return fail(partitions.error());
    const auto removed =
        topics.empty() ? (*store)->remove(name) : (*store)->remove_offsets(name, *partitions);
    if (!removed) return fail(removed.error());
    printer.result(
        fmt::format("Deleted {}group {}.\n",
                    topics.empty() ? "" : counted(std::ssize(*partitions), "offset") + " of ",
                    printable(name)));
    return Exit::ok;
  }

  Result<Exit> delete_groups(const std::set<std::string>& names) const {
    const auto topics = parse_reset_topics(flags.reset.topics);
    if (!topics) return fail(topics.error());
    Exit worst = Exit::ok;
    for (const std::string& name : names) {
      const Result<Exit> exit = delete_group(name, *topics);
      if (!exit) print_error(name, exit.error());
      if (exit != Exit::ok && worst != Exit::error) worst = exit.value_or(Exit::error);
    }
    return worst;
  }

  // Returns the group with its new offsets, or nothing if the reset is refused.
  Result<std::optional<ConsumerGroup>> reset_group(const OffsetResetRequest& request,
                                                   const std::string& name) const {
    auto group = read_group_to_reset(directory, request, name);
    if (!group) return fail(group.error());
    if (const auto refusal = offset_reset_refusal(*group)) {
      print_error(name, *refusal);
      return std::nullopt;
    }
    auto offsets = read_and_plan_offset_reset(directory, request, *group);
    if (!offsets) return fail(offsets.error());
    if (flags.execute) {
      if (auto applied = apply_offset_reset(directory, *group, *offsets); !applied)
        return fail(applied.error());
    }
    group->offsets = std::move(*offsets);
    return std::move(*group);
  }

  Exit reset(const OffsetResetRequest& request, const std::set<std::string>& names) const {
    if (const auto unused = unused_lines(request, names); !unused.empty()) {
      printer.plain_warning(
          fmt::format("{}: line {} is for another group or topic, and is not used",
                      flags.reset.from_file, join_some(unused, 20)));
    }
    std::vector<ConsumerGroup> done;
    bool failed = false;
    for (const std::string& name : names) {
      auto group = reset_group(request, name);
      if (!group) print_error(name, group.error());
      failed = failed || !group;
      if (group && *group) done.push_back(std::move(**group));
    }
    if (flags.exports) {
      print_export(done);
    } else {
      view.show_offset_reset(done, flags.execute ? ResetMode::execute : ResetMode::dry_run);
    }
    if (!flags.execute && !flags.dry_run && !done.empty())
      printer.message("Nothing was changed. Add --execute to store these offsets.\n");
    if (failed) return Exit::error;
    return done.size() == names.size() ? Exit::ok : Exit::refused;
  }
};

Result<Exit> run_groups(Context& context, const GroupsFlags& flags) {
  const auto view = flags.cluster.output.open(context);
  if (auto usage = check_groups_usage(flags, view); !usage) return fail(usage.error());
  const auto request = flags.reset_offsets ? parse_reset_flags(flags.reset) : OffsetResetRequest();
  if (!request) return fail(request.error());
  const auto directory = open_group_directory(context, flags.cluster);
  if (!directory) return fail(directory.error());
  const GroupsRun run{flags, context.printer, **view, *directory};
  const auto names = run.chosen_groups(*request);
  if (!names) return fail(names.error());
  if (flags.reset_offsets) return run.reset(*request, *names);
  if (flags.remove || flags.remove_offsets) return run.delete_groups(*names);
  if (!flags.list) return run.describe(*names);
  if (flags.state || !flags.in_state.empty()) return run.list_by_state(*names);
  run.view.list_groups(*names);
  return Exit::ok;
}

}  // namespace

Command groups_command() {
  const auto given = std::make_shared<GroupsFlags>();
  ResetFlags& reset = given->reset;
  Flags flags = {
      {"--list", "", "List the consumer groups", &given->list},
      {"--describe", "", "Show a group's offsets, lag and owners", &given->describe},
      {"--reset-offsets", "", "Give an idle group new offsets", &given->reset_offsets},
      {"--delete", "", "Delete idle groups, with their offsets", &given->remove},
      {"--delete-offsets", "", "Delete a group's offsets for --topic", &given->remove_offsets},
      {"--export", "", "Print the offsets, or a reset's new ones, for --from-file",
       &given->exports},
      {"--group", "NAME", "The group (repeatable)", &given->groups},
      {"--all-groups", "", "Every group", &given->all_groups},
      {"--offsets", "", "Describe the offsets (default)", &given->offsets},
      {"--members", "", "Describe the members", &given->members},
      {"--state", "", "Describe the state, or add it to --list", &given->state},
      {"--in-state", "STATE,STATE", "With --list, only the groups in these states",
       &given->in_state},
      {"--verbose", "", "With --members, show their partitions too", &given->verbose},
      {"--dry-run", "", "Only show the new offsets (default)", &given->dry_run},
      {"--execute", "", "Store the new offsets", &given->execute},
      {"--topic", "TOPIC[:0,1]", "This topic or these partitions (repeatable)", &reset.topics},
      {"--all-topics", "", "Reset every partition that has an offset", &reset.all_topics},
      {"--to-earliest", "", "Reset to the start of the log", &reset.to_earliest},
      {"--to-latest", "", "Reset to the end of the log", &reset.to_latest},
      {"--to-current", "", "Reset to the committed offset", &reset.to_current},
      {"--to-datetime", "TIME", "Reset to YYYY-MM-DDTHH:mm:SS.sss, in UTC unless a zone follows",
       &reset.to_datetime},
      {"--by-duration", "PnDTnHnMnS", "Reset to this long ago", &reset.by_duration},
      {"--to-offset", "OFFSET", "Reset to this offset", &reset.to_offset},
      {"--shift-by", "N", "Move by this many records; negative is back", &reset.shift_by},
      {"--from-file", "FILE", "Reset to the offsets that --export printed", &reset.from_file},
  };
  given->cluster.declare(flags);
  return {"groups", "Inspect and reset consumer groups, with the flags of kafka-consumer-groups",
          flags, [given](Context& context) { return run_groups(context, *given); }};
}

}  // namespace topickeeper
