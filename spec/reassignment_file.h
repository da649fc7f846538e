#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "cluster/model.h"
#include "spec/desired.h"

// The JSON files of Kafka's kafka-reassign-partitions. Readers add problems to `diagnostics`.
namespace topickeeper {

using ReassignmentTargets = ByName<std::map<int, Located<Replicas>>>;  // by topic and partition

struct ReassignmentFile {
  ReassignmentTargets targets{};
  std::multimap<BrokerId, Located<std::string>> log_dirs{};  // those that are not "any"
};

ReassignmentFile load_reassignment_file(const std::string& path, Diagnostics& diagnostics);

// Moving a replica to a chosen log dir is not supported. Kafka 4's tool always names a log dir, so
// one is accepted if it is the broker's only one.
void check_log_dirs(const ReassignmentFile& file,
                    const std::map<BrokerId, std::set<std::string>>& known,
                    Diagnostics& diagnostics);

std::vector<Located<std::string>> load_topics_to_move(const std::string& path,
                                                      Diagnostics& diagnostics);

// The file of kafka-leader-election's --path-to-json-file.
ByName<std::set<int>> load_election_file(const std::string& path, Diagnostics& diagnostics);

// On one line, as Kafka's tool prints it.
std::string to_reassignment_file(const ReassignmentTargets& targets);

// Declares each topic as it is now, except for the partitions in `targets`. A topic or partition
// that does not exist is an error.
Desired declare_targets(const ReassignmentTargets& targets, const ByName<TopicState>& topics,
                        Diagnostics& diagnostics);

}  // namespace topickeeper
