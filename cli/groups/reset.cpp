#include "cli/groups/reset.h"

#include <algorithm>
#include <thread>

#include "base/lookup.h"
#include "base/os/files.h"
#include "base/text.h"
#include "cluster/resources/topic_name.h"

namespace topickeeper {
namespace {

using OffsetTargets = std::map<TopicPartition, OffsetTarget>;

std::string partition_label(const TopicPartition& where) {
  return fmt::format("{}-{}", printable(where.topic), where.partition);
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
      if (partition < 0 || partition > INT32_MAX) {
        return fail("--topic needs TOPIC or TOPIC:0,1,2, not '{}'", printable(value));
      }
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
  const bool shifts = !flags.shift_by.empty();
  const auto amount = parse_integer(shifts ? flags.shift_by : flags.to_offset);
  if (!amount) return fail("{} needs a whole number", shifts ? "--shift-by" : "--to-offset");
  return OffsetTarget{shifts ? Kind::shift : Kind::offset, *amount};
}

Result<std::vector<SavedOffset>> load_offset_file(const std::string& path) {
  const auto text = read_file(path, largest_stored_file);
  if (!text) return fail(text.error());
  auto saved = parse_offset_file(*text);
  if (!saved) return fail("{}:{}", path, saved.error().message);
  if (saved->empty()) return fail("{} holds no offsets", path);
  return saved;
}

Result<OffsetTargets> saved_targets(const ResetRequest& request, const std::string& group) {
  OffsetTargets targets;
  for (const SavedOffset& saved : request.saved) {
    const auto* only = find_in(request.topics, saved.where.topic);
    const bool chosen =
        only ? only->empty() || only->contains(saved.where.partition) : request.topics.empty();
    if (!chosen || (!saved.group.empty() && saved.group != group)) continue;
    const OffsetTarget target{OffsetTarget::Kind::offset, saved.offset};
    if (targets.emplace(saved.where, target).first->second.amount != saved.offset) {
      return fail("the file gives {} two offsets", partition_label(saved.where));
    }
  }
  return targets;
}

Result<OffsetTargets> flag_targets(const GroupDirectory& directory, const ResetRequest& request,
                                   const ConsumerGroup& group) {
  OffsetTargets targets;
  for (const auto& [where, offset] : group.offsets) {
    const auto* only = find_in(request.topics, where.topic);
    if (request.topics.empty() || (only && only->empty() && !directory.brokers)) {
      targets[where] = request.target;
    }
  }
  for (const auto& [topic, partitions] : request.topics) {
    for (const int partition : partitions) targets[{topic, partition}] = request.target;
    if (!partitions.empty() || !directory.brokers) continue;
    const auto count = directory.brokers->offset_reader->count_partitions(topic, Duration());
    if (!count) return fail(count.error());
    for (int partition = 0; partition < *count; ++partition) {
      targets[{topic, partition}] = request.target;
    }
  }
  return targets;
}

Result<std::map<TopicPartition, OffsetFacts>> read_log_facts(OffsetReader& logs,
                                                             const OffsetTargets& targets) {
  std::vector<TopicPartition> partitions;
  for (const auto& [where, target] : targets) partitions.push_back(where);
  const OffsetTarget& shared = targets.begin()->second;
  const bool by_time = shared.kind == OffsetTarget::Kind::time;
  const LogOffsets starts = logs.offsets_at(partitions, OffsetReader::start);
  const LogOffsets ends = logs.offsets_at(partitions, OffsetReader::end);
  const LogOffsets timed = by_time ? logs.offsets_at(partitions, shared.amount) : ends;
  std::map<TopicPartition, OffsetFacts> facts;
  for (const TopicPartition& where : partitions) {
    for (const LogOffsets* offsets : {&starts, &ends, &timed}) {
      const Result<int64_t>& offset = offsets->at(where);
      if (!offset) return fail("{}: {}", partition_label(where), offset.error().message);
    }
    facts[where].log = LogRange{*starts.at(where), *ends.at(where)};
    if (*timed.at(where) != OffsetReader::no_later_record) facts[where].at_time = *timed.at(where);
  }
  return facts;
}

}  // namespace

void ResetFlags::declare(Flags& flags) {
  flags.insert(
      flags.end(),
      {
          {"--topic", "TOPIC[:0,1]", "Reset this topic or these partitions (repeatable)", &topics},
          {"--all-topics", "", "Reset every partition that has an offset", &all_topics},
          {"--to-earliest", "", "Reset to the start of the log", &to_earliest},
          {"--to-latest", "", "Reset to the end of the log", &to_latest},
          {"--to-current", "", "Reset to the committed offset", &to_current},
          {"--to-datetime", "TIME",
           "Reset to YYYY-MM-DDTHH:mm:SS.sss, in UTC unless a zone follows", &to_datetime},
          {"--to-offset", "OFFSET", "Reset to this offset", &to_offset},
          {"--shift-by", "N", "Move by this many records; negative is back", &shift_by},
          {"--from-file", "FILE", "Reset to the offsets that --export printed", &from_file},
      });
}

int ResetFlags::count_targets() const {
  const std::array given{to_earliest,          to_latest,          to_current,
                         !to_datetime.empty(), !to_offset.empty(), !shift_by.empty(),
                         !from_file.empty()};
  return static_cast<int>(std::ranges::count(given, true));
}

Result<ResetRequest> parse_reset(const ResetFlags& flags) {
  if (flags.count_targets() != 1) {
    return fail(
        "--reset-offsets needs exactly one of --to-earliest, --to-latest, --to-current, "
        "--to-datetime, --to-offset, --shift-by and --from-file");
  }
  if (flags.all_topics ? !flags.topics.empty() : flags.topics.empty() && flags.from_file.empty()) {
    return fail("--reset-offsets needs either --topic or --all-topics");
  }
  const auto topics = parse_reset_topics(flags.topics);
  if (!topics) return fail(topics.error());
  if (!flags.from_file.empty()) {
    return load_offset_file(flags.from_file).map([&](std::vector<SavedOffset> saved) {
      return ResetRequest{*topics, {}, std::move(saved)};
    });
  }
  return parse_reset_target(flags).map([&](OffsetTarget target) {
    return ResetRequest{*topics, target};
  });
}

Result<ConsumerGroup> group_to_reset(const GroupDirectory& directory, const ResetRequest& request,
                                     const std::string& name) {
  const bool in_zookeeper = std::ranges::any_of(request.saved, [&](const SavedOffset& saved) {
    return saved.in_zookeeper && saved.group == name;
  });
  const ConsumerGroup fresh{name, in_zookeeper};
  const auto found = in_zookeeper
                         ? directory.offset_store_for(fresh).and_then(
                               [&](ConsumerGroups* groups) { return groups->describe(name); })
                         : directory.find(name);
  if (!found) return fail(found.error());
  if (!*found) print_group_warning(fmt::format("group {} does not exist yet", printable(name)));
  return found->value_or(fresh);
}

Result<GroupOffsets> plan_reset(const GroupDirectory& directory, const ResetRequest& request,
                                const ConsumerGroup& group) {
  const auto targets = request.saved.empty() ? flag_targets(directory, request, group)
                                             : saved_targets(request, group.name);
  if (!targets) return fail(targets.error());
  if (targets->empty()) return fail("there is no offset to reset");
  Result<std::map<TopicPartition, OffsetFacts>> facts;
  if (directory.brokers) {
    facts = read_log_facts(*directory.brokers->offset_reader, *targets);
    if (!facts) return fail(facts.error());
  } else {
    print_group_warning("offsets are not checked against the logs: " +
                        directory.brokers.error().message);
  }
  GroupOffsets offsets;
  for (const auto& [where, target] : *targets) {
    OffsetFacts& known = (*facts)[where];
    known.committed = value_in(group.offsets, where);
    const auto next = new_offset(target, known);
    if (!next) return fail("{}: {}", partition_label(where), next.error().message);
    if (next->clamped) {
      print_group_warning(fmt::format("{}: the offset is outside the log, so it becomes {}",
                                      partition_label(where), next->offset));
    }
    offsets[where] = next->offset;
  }
  return offsets;
}

Result<void> store_offsets(const GroupDirectory& directory, const ConsumerGroup& group) {
  const auto keeper = directory.offset_store_for(group);
  if (!keeper) return fail(keeper.error());
  if (auto stored = (*keeper)->commit(group.name, group.offsets); !stored) return stored;
  for (int attempt = 0; attempt < 10; ++attempt) {
    const auto seen = (*keeper)->describe(group.name);
    if (!seen) return fail("the offsets were sent, but not read back: {}", seen.error().message);
    if (*seen && std::ranges::includes((*seen)->offsets, group.offsets)) return {};
    std::this_thread::sleep_for(Duration(100));
  }
  return fail({"the offsets were sent, but others were read back", "a consumer may have started"});
}

}  // namespace topickeeper
