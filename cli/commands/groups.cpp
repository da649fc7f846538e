#include "report/listing/groups.h"

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "cli/groups/reset.h"
#include "cli/planning.h"
#include "cli/terminal.h"

namespace topickeeper {
namespace {

struct GroupsFlags {
  ClusterFlags cluster;
  ResetFlags reset;
  std::vector<std::string> groups;
  bool all_groups = false;
  bool list = false;
  bool describe = false;
  bool reset_offsets = false;
  bool exports = false;
  bool offsets = false;
  bool members = false;
  bool state = false;
  bool dry_run = false;
  bool execute = false;

  bool json() const { return cluster.output.name == "json"; }
};

Result<void> check_groups_usage(const GroupsFlags& flags) {
  const bool only_exports = flags.exports && !flags.reset_offsets;
  if (std::ranges::count(std::array{flags.list, flags.describe, flags.reset_offsets, only_exports},
                         true) != 1) {
    return fail("groups needs exactly one of --list, --describe, --reset-offsets and --export");
  }
  if (!flags.json() && flags.cluster.output.name != "text") {
    return fail("--output must be text or json");
  }
  if (flags.json() && flags.exports) return fail("--export has a format of its own, not JSON");
  if (std::ranges::count(std::array{flags.offsets, flags.members, flags.state}, true) >
      (flags.describe ? 1 : 0)) {
    return fail("--offsets, --members and --state go with --describe, one at a time");
  }
  if (!flags.reset_offsets && (flags.reset.count_targets() > 0 || flags.reset.all_topics ||
                               !flags.reset.topics.empty() || flags.dry_run || flags.execute)) {
    return fail("a topic, a new offset, --dry-run and --execute go with --reset-offsets");
  }
  if (flags.dry_run && flags.execute) return fail("give either --dry-run or --execute");
  const int choices = (flags.groups.empty() ? 0 : 1) + (flags.all_groups ? 1 : 0);
  if (flags.list && choices > 0) return fail("--list takes neither --group nor --all-groups");
  const bool needs_choice = !flags.list && !only_exports && flags.reset.from_file.empty();
  if (choices > 1 || (needs_choice && choices == 0)) {
    return fail("give either --group or --all-groups");
  }
  return {};
}

Result<std::set<std::string>> chosen_groups(const GroupsFlags& flags, const ResetRequest& request,
                                            const GroupDirectory& directory) {
  std::set<std::string> names(flags.groups.begin(), flags.groups.end());
  if (!names.empty()) return names;
  for (const SavedOffset& saved : request.saved) names.insert(saved.group);
  if (names.contains("")) return fail("the file names no group, so it needs --group");
  if (!names.empty()) return names;
  return directory.names();
}

void print_group_error(const std::string& name, const Error& error) {
  print_error({fmt::format("group {}: {}", printable(name), error.message), error.hint});
}

void print_exported(const GroupsFlags& flags, const std::vector<ConsumerGroup>& groups) {
  for (const ConsumerGroup& group : groups) {
    print_result(to_offset_file(group, flags.groups.size() != 1));
  }
}

LogOffsets read_log_ends(const GroupDirectory& directory,
                         const std::vector<ConsumerGroup>& groups) {
  if (!directory.brokers) {
    print_group_warning("log ends are not known: " + directory.brokers.error().message);
    return {};
  }
  std::vector<TopicPartition> partitions;
  for (const ConsumerGroup& group : groups) {
    for (const auto& [where, offset] : group.offsets) partitions.push_back(where);
    for (const GroupMember& member : group.members) {
      partitions.insert(partitions.end(), member.assigned.begin(), member.assigned.end());
    }
  }
  LogOffsets ends = directory.brokers->offset_reader->offsets_at(partitions, OffsetReader::end);
  for (const auto& [where, end] : ends) {
    if (end) continue;
    print_group_warning(fmt::format("the log end of {}-{} is not known: {}", printable(where.topic),
                                    where.partition, end.error().message));
  }
  return ends;
}

void print_described(const GroupsFlags& flags, const GroupDirectory& directory,
                     const std::vector<ConsumerGroup>& groups) {
  const bool shows_lag = flags.json() || (!flags.members && !flags.state);
  const LogOffsets ends = shows_lag ? read_log_ends(directory, groups) : LogOffsets();
  if (flags.json()) return print_result(groups_json(groups, ends));
  for (const ConsumerGroup& group : groups) {
    if (group.members.empty()) {
      print_message(
          fmt::format("\nConsumer group '{}' has no active members.\n", printable(group.name)));
    }
    if (shows_lag) print_result(group_offsets_text(group, ends));
    if (flags.members) print_result(group_members_text(group));
    if (flags.state) print_result(group_state_text(group));
  }
}

Exit show_groups(const GroupsFlags& flags, const GroupDirectory& directory,
                 const std::set<std::string>& names) {
  std::vector<ConsumerGroup> groups;
  for (const std::string& name : names) {
    auto found = directory.find(name);
    if (!found) {
      print_group_error(name, found.error());
    } else if (!*found) {
      print_error({fmt::format("Consumer group '{}' does not exist.", printable(name))});
    } else {
      groups.push_back(std::move(**found));
    }
  }
  if (flags.exports) {
    print_exported(flags, groups);
  } else {
    print_described(flags, directory, groups);
  }
  return groups.size() == names.size() ? Exit::ok : Exit::error;
}

// The group with its new offsets, or nothing if the reset is refused.
Result<std::optional<ConsumerGroup>> reset_group(const GroupDirectory& directory,
                                                 const ResetRequest& request,
                                                 const std::string& name, bool execute) {
  auto group = group_to_reset(directory, request, name);
  if (!group) return fail(group.error());
  if (!group->members.empty()) {
    print_group_error(
        name, {fmt::format("refused, since it is active: {} with {}", printable(group->state),
                           counted(std::ssize(group->members), "member")),
               "stop its consumers first"});
    return std::nullopt;
  }
  auto offsets = plan_reset(directory, request, *group);
  if (!offsets) return fail(offsets.error());
  group->offsets = std::move(*offsets);
  if (execute) {
    if (auto stored = store_offsets(directory, *group); !stored) return fail(stored.error());
  }
  return std::move(*group);
}

Exit reset_groups(const GroupsFlags& flags, const GroupDirectory& directory,
                  const ResetRequest& request, const std::set<std::string>& names) {
  std::vector<ConsumerGroup> done;
  bool failed = false;
  for (const std::string& name : names) {
    auto group = reset_group(directory, request, name, flags.execute);
    if (!group) print_group_error(name, group.error());
    failed = failed || !group;
    if (group && *group) done.push_back(std::move(**group));
  }
  if (flags.exports) {
    print_exported(flags, done);
  } else if (flags.json()) {
    print_result(new_offsets_json(done, flags.execute && !done.empty()));
  } else if (!done.empty()) {
    print_result(new_offsets_text(done));
  }
  if (!flags.execute && !flags.dry_run && !done.empty()) {
    print_message("Nothing was changed. Add --execute to store these offsets.\n");
  }
  if (failed) return Exit::error;
  return done.size() == names.size() ? Exit::ok : Exit::refused;
}

Result<Exit> run_groups(const GroupsFlags& flags) {
  if (auto usage = check_groups_usage(flags); !usage) return fail(usage.error());
  const auto request = flags.reset_offsets ? parse_reset(flags.reset) : ResetRequest();
  if (!request) return fail(request.error());
  const auto settings = settings_alone(flags.cluster.workspace);
  if (!settings) return fail(settings.error());
  const auto directory = GroupDirectory::open(flags.cluster.connection, *settings);
  if (!directory) return fail(directory.error());
  const auto names = chosen_groups(flags, *request, *directory);
  if (!names) return fail(names.error());
  if (flags.reset_offsets) return reset_groups(flags, *directory, *request, *names);
  if (!flags.list) return show_groups(flags, *directory, *names);
  print_result(flags.json() ? group_names_json(*names) : group_names_text(*names));
  return Exit::ok;
}

}  // namespace

Command groups_command() {
  const auto given = std::make_shared<GroupsFlags>();
  Flags flags = {
      {"--list", "", "List the consumer groups", &given->list},
      {"--describe", "", "Show a group's offsets, lag and owners", &given->describe},
      {"--reset-offsets", "", "Give an idle group new offsets", &given->reset_offsets},
      {"--export", "", "Print the offsets, or a reset's new ones, for --from-file",
       &given->exports},
      {"--group", "NAME", "The group (repeatable)", &given->groups},
      {"--all-groups", "", "Every group", &given->all_groups},
      {"--offsets", "", "Describe the offsets (default)", &given->offsets},
      {"--members", "", "Describe the members", &given->members},
      {"--state", "", "Describe the state", &given->state},
      {"--dry-run", "", "Only show the new offsets (default)", &given->dry_run},
      {"--execute", "", "Store the new offsets", &given->execute},
  };
  given->reset.declare(flags);
  given->cluster.declare(flags);
  offer_only_text_and_json(flags);
  return {"groups", "Inspect and reset consumer groups, with the flags of kafka-consumer-groups",
          flags, [given] { return run_groups(*given); }};
}

}  // namespace topickeeper
