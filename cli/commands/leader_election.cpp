#include "planner/commands/leader_election.h"

#include <limits>
#include <memory>

#include "base/lookup.h"
#include "base/text.h"
#include "cli/direct_change.h"
#include "spec/reassignment_file.h"

namespace topickeeper {
namespace {

struct ElectionFlags {
  DirectChangeFlags change;
  std::string type;
  std::string topic;
  std::string partition;
  std::string file;
  bool all = false;
};

Result<void> check_election_type(const std::string& type) {
  if (lower_case(type) == "preferred") return {};
  if (lower_case(type) != "unclean") return fail("leader-election needs --election-type preferred");
  return fail(Error{"an unclean election can lose records, so topickeeper does not run one",
                    "start a replica that was in sync; topickeeper check names the brokers"});
}

// Nothing stands for all of them.
Result<std::optional<PartitionsByTopic>> named_partitions(const Printer& printer,
                                                          const ElectionFlags& flags) {
  if (flags.all) return std::nullopt;
  if (!flags.file.empty()) {
    Diagnostics diagnostics;
    PartitionsByTopic partitions = load_election_file(flags.file, diagnostics);
    printer.diagnostics(diagnostics);
    if (has_errors(diagnostics)) return fail("the list of partitions cannot be used");
    return partitions;
  }
  if (flags.topic.empty() || flags.partition.empty())
    return fail("give --all-topic-partitions, --topic with --partition, or --path-to-json-file");
  const int64_t partition = parse_integer(flags.partition).value_or(-1);
  if (partition < 0 || partition > std::numeric_limits<int>::max())
    return fail("--partition needs a number from 0, not '{}'", flags.partition);
  return PartitionsByTopic{{flags.topic, {static_cast<int>(partition)}}};
}

std::string election_success(const Plan& plan) {
  std::vector<std::string> elected;
  for (const Action& action : plan.actions()) {
    const auto& election = std::get<ElectLeaders>(action);
    for (const int partition : election.partitions)
      elected.push_back(fmt::format("{}-{}", election.topic, partition));
  }
  if (elected.empty()) return "Every partition has its preferred leader already.\n";
  return fmt::format("Elected the preferred leader of {}: {}\n",
                     counted(std::ssize(elected), "partition"), join_some(elected, 20));
}

Result<Exit> run_leader_election(Context& context, const ElectionFlags& flags) {
  const auto named = check_election_type(flags.type).and_then([&] {
    return named_partitions(context.printer, flags);
  });
  if (!named) return fail(named.error());
  auto session = flags.change.open(context);
  if (!session) return fail(session.error());
  if (*named) {
    // A topic that we may not describe is found only by its name.
    const RequiredFacts topics{
        .resources = transformed(**named, [](const auto& one) { return topic_key(one.first); })};
    if (auto read = session->read_facts(topics); !read) return fail(read.error());
  }
  const auto partitions = select_partitions(*named, session->state);
  if (!partitions) return fail(partitions.error());
  if (auto read = session->read_facts({.health = keys_of(*partitions)}); !read)
    return fail(read.error());
  const Plan plan = plan_elections(*partitions, session->state);
  return execute_direct_change(*session, plan, flags.change, election_success(plan));
}

}  // namespace

Command leader_election_command() {
  const auto given = std::make_shared<ElectionFlags>();
  Flags flags = {
      with_choices({"--election-type", "TYPE", "preferred is the only one", &given->type},
                   {"preferred"}),
      {"--topic", "NAME", "The topic, with --partition", &given->topic},
      {"--partition", "N", "Its partition", &given->partition},
      excluding(
          {"--path-to-json-file", "FILE", "A list of partitions, in Kafka's format", &given->file},
          {"--topic", "--partition"}),
      excluding({"--all-topic-partitions", "", "Every partition of the cluster", &given->all},
                {"--topic", "--partition", "--path-to-json-file"}),
  };
  given->change.cluster.declare(flags);
  return {"leader-election", "Elect preferred leaders, like kafka-leader-election", flags,
          [given](Context& context) { return run_leader_election(context, *given); }};
}

}  // namespace topickeeper
