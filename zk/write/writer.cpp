#include "zk/write/writer.h"

#include <algorithm>
#include <set>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/expectation.h"
#include "cluster/resources/topic_name.h"
#include "zk/read/cluster_read.h"
#include "zk/store.h"
#include "zk/write/entity_edits.h"
#include "zk/write/transactions.h"

namespace topickeeper::zk {
namespace {

using enum WriteOutcome::Kind;

template <typename Type>
bool is(const Write& write) {
  return std::holds_alternative<Type>(write);
}

// One batch of writes, with the fresh read that they are checked against.
class Batch {
 public:
  Batch(Client& client, TopicNames& names, ClusterRead tree)
      : client_(client), names_(names), tree_(std::move(tree)) {}

  Result<void> read(std::span<const Write> writes) {
    std::vector<ResourceKey> resources = resources_to_check(writes);
    if (std::ranges::any_of(writes, is<CreateTopic>)) {
      if (auto listed = names_.refresh(client_); !listed) return listed;
      std::erase_if(resources, [&](const ResourceKey& resource) {
        return resource.kind == ResourceKind::topic && !names_.may_have_nodes(resource.name) &&
               !std::ranges::binary_search(tree_.deletions, resource.name);
      });
    }
    return read_resources_into(tree_, client_, resources);
  }

  Prepared prepare(const Write& write) {
    if (const ResourceKey resource = resource_of(write); is_entity(resource.kind)) {
      if (const auto config = tree_.state.config_of(resource); !config)
        return unsent(rejected, config.error().message);
    }
    if (auto difference = mismatch(write, tree_.state)) return unsent(stale, *difference);
    Prepared ops = std::visit([&](const auto& held) { return ops_for(held); }, write);
    return ops ? with_acls(std::move(*ops)) : ops;
  }

  // The ops on a node that several writes share, once each of those is prepared.
  Prepared ops_for_shared(const std::string& path) {
    if (path == paths::reassignment)
      return with_acls({{Op::Kind::create, path, encode_reassignment(moves_)}});
    if (path == paths::election)
      return with_acls({{Op::Kind::create, path, encode_election(elections_)}});
    Prepared ops = entities_.acl_ops(path);
    return ops ? with_acls(std::move(*ops)) : ops;
  }

 private:
  Prepared ops_for(const CreateTopic& create) {
    if (auto valid = check_topic_name(create.topic); !valid) {
      return unsent(rejected, valid.error().message);
    }
    if (const auto other = names_.take(create.topic))
      return unsent(rejected, fmt::format("its name collides with '{}'", *other));
    if (auto problem = config_problem(create.config)) return unsent(rejected, *problem);
    // The config comes first, since brokers read it when they hear of the topic. It replaces any
    // left over from an earlier topic of this name.
    std::vector<Op> ops;
    ops.reserve(2);
    ops.push_back(put(paths::child(paths::topic_configs, create.topic),
                      nodes_of(create.topic).config, encode_new_config(create.config)));
    return with_assignment(std::move(ops), create.topic, create.assignment);
  }

  Prepared ops_for(const AddPartitions& add) {
    // The controller rewrites the node from memory, unconditionally, when it gives a new topic its
    // id and, before 2.4, during any move. That would drop the new partitions.
    if (tree_.state.reassignment_requested && !tree_.nodes[add.topic].tracks_moves) {
      return unsent(retry,
                    "a reassignment is running, and this Kafka cannot add partitions meanwhile");
    }
    if (tree_.state.topics.at(add.topic).identity.id.empty()) {
      const auto state = client_.get(std::array{paths::partition_state(add.topic, 0)});
      if (!state || state->front().found == Found::no) {
        return unsent(retry, "the controller has not yet brought the topic online");
      }
    }
    return with_assignment({}, add.topic, add.added);
  }

  Prepared ops_for(const AlterConfig& alter) {
    // Throttles that are already as they were found: the fresh read was all that they needed.
    if (alter.only_while && std::ranges::all_of(alter.changes, &ConfigChange::is_unchanged))
      return {};
    Prepared ops = is_entity(alter.resource.kind) ? entities_.ops_for(alter) : ops_for_topic(alter);
    if (const auto& held = alter.only_while; ops && held) {
      ops->push_back({Op::Kind::check, store_entry_path(held->store_entry.name), "",
                      tree_.others[held->store_entry].version});
    }
    return ops;
  }

  Prepared ops_for_topic(const AlterConfig& alter) {
    const std::string& topic = alter.resource.name;
    const ConfigMap& before = tree_.state.topics.at(topic).config;
    if (auto problem = config_problem(with_changes(before, alter.changes))) {
      return unsent(rejected, *problem);
    }
    const Node& node = tree_.nodes[topic].config;
    return std::vector<Op>{
        {Op::Kind::check, paths::child(paths::topics, topic)},
        put(paths::config(alter.resource), node, with_config_changed(node.data, alter.changes)),
        {Op::Kind::create_sequential, paths::child(paths::config_changes, "config_change_"),
         encode_config_notification(alter.resource)}};
  }

  // The controller checks nothing in the request: an empty list would delete every replica.
  Prepared ops_for(const Reassign& reassign) {
    if (tree_.state.reassignment_requested) return unsent(retry, "another reassignment is running");
    std::map<int, Replicas> targets;
    for (const Move& move : reassign.moves) {
      if (!is_replica_list(move.to))
        return unsent(rejected, to_string(move.to) + " is not a replica list");
      targets[move.partition] = move.to;
    }
    if (targets.empty()) return unsent(rejected, "it moves nothing");
    moves_[reassign.topic] = std::move(targets);
    return std::vector<Op>{{Op::Kind::check, paths::child(paths::topics, reassign.topic), "",
                            tree_.nodes[reassign.topic].topic.version}};
  }

  static Prepared ops_for(const CancelMoves& /*cancel*/) {
    return unsent(rejected, "a move cannot be cancelled through ZooKeeper");
  }

  Prepared ops_for(const ElectLeaders& elect) {
    if (tree_.election_requested) return unsent(retry, "another election is pending");
    elections_[elect.topic] = elect.partitions;
    // Naming a partition that has no state yet would stop every broker from becoming controller.
    std::vector<Op> checks;
    checks.reserve(elect.partitions.size());
    for (const int partition : elect.partitions)
      checks.push_back({Op::Kind::check, paths::partition_state(elect.topic, partition)});
    return checks;
  }

  Prepared ops_for(const PutStoreEntry& change) {
    const std::string& name = change.resource.name;
    const Node& node = tree_.others[change.resource];
    if (!change.to) {
      if (node.found == Found::no) return {};
      return std::vector<Op>{{Op::Kind::remove, store_entry_path(name), "", node.version}};
    }
    if (const std::string group = name.substr(0, name.find('/')); groups_.insert(group).second) {
      if (auto made = create_store_group(client_, group); !made)
        return unsent(rejected, made.error().message);
    }
    return std::vector<Op>{put(store_entry_path(name), node, *change.to)};
  }

  static bool is_replica_list(const Replicas& replicas) {
    const auto repeats = [&](BrokerId id) { return std::ranges::count(replicas, id) > 1; };
    return !replicas.empty() && std::ranges::none_of(replicas, repeats);
  }

  Prepared ops_for(const DeleteTopic& deletion) {
    // Only the marker: removing the topic's own nodes would orphan its data on the brokers.
    return std::vector<Op>{{Op::Kind::check, paths::child(paths::topics, deletion.topic), "",
                            tree_.nodes[deletion.topic].topic.version},
                           {Op::Kind::create, paths::child(paths::deletions, deletion.topic)}};
  }

  const TopicNodes& nodes_of(const std::string& topic) const {
    static const TopicNodes none;
    const TopicNodes* nodes = find_in(tree_.nodes, topic);
    return nodes ? *nodes : none;
  }

  static Op put(std::string path, const Node& seen, std::string data) {
    return {seen.found == Found::no ? Op::Kind::create : Op::Kind::set, std::move(path),
            std::move(data), seen.version};
  }

  Prepared with_assignment(std::vector<Op> ops, const std::string& topic, const Assignment& added) {
    // A malformed topic node stops every broker from becoming controller.
    if (added.empty()) return unsent(rejected, "it lists no partitions");
    for (const Replicas& replicas : added) {
      if (!is_replica_list(replicas))
        return unsent(rejected, to_string(replicas) + " is not a replica list");
    }
    const Node& node = nodes_of(topic).topic;
    ops.push_back(put(paths::child(paths::topics, topic), node,
                      node.found == Found::no ? encode_new_topic(added)
                                              : with_partitions_added(node.data, added)));
    return ops;
  }

  // The planner knows which keys suit the release. A value that no release can parse stops brokers
  // at their next start, so it is never written, whatever the plan.
  static std::optional<std::string> config_problem(const ConfigMap& config) {
    const auto problems = check_parsable(config);
    if (problems.empty()) return std::nullopt;
    return problems.front().error.message;
  }

  Prepared with_acls(std::vector<Op> ops) {
    for (Op& op : ops) {
      if (op.kind != Op::Kind::create && op.kind != Op::Kind::create_sequential) continue;
      const std::string_view parent(op.path.data(), op.path.rfind('/'));
      auto known = acls_.find(parent);
      if (known == acls_.end())
        known = acls_.emplace(parent, acl_for_children_of(client_, std::string(parent))).first;
      if (!known->second) return unsent(rejected, known->second.error().message);
      op.acl = *known->second;
      // It may get children before it exists to be asked for its ACL.
      if (entities_.creates(op.path)) acls_.emplace(op.path, op.acl);
    }
    return ops;
  }

  Client& client_;
  TopicNames& names_;
  ClusterRead tree_;
  EntityEdits entities_{client_, tree_};
  RequestedMoves moves_;
  ByName<std::vector<int>> elections_;
  std::set<std::string> groups_;
  ByName<Result<std::shared_ptr<const Acl>>> acls_;
};

// The controller takes all the moves in one node and all the elections in another, and a
// resource's ACLs share a third.
std::optional<std::string> shared_node_of(const Write& write) {
  if (is<Reassign>(write)) return paths::reassignment;
  if (is<ElectLeaders>(write)) return paths::election;
  if (!is<AlterConfig>(write)) return std::nullopt;
  const auto binding = acl_binding(resource_of(write));
  if (!binding) return std::nullopt;
  const auto path = paths::acl(*binding);
  return path ? std::optional(*path) : std::nullopt;
}

// Writes that share a node, and so an outcome.
struct Sharers {
  std::vector<size_t> writes;
  std::vector<Op> ops;
};

std::vector<WriteOutcome> commit(std::span<const Write> writes, Batch& batch,
                                 Transactions&& transactions) {
  ByName<Sharers> shared;
  for (size_t i = 0; i < writes.size(); ++i) {
    Prepared ops = batch.prepare(writes[i]);
    if (const auto node = shared_node_of(writes[i]); node && ops) {
      shared[*node].writes.push_back(i);
      std::ranges::move(*ops, std::back_inserter(shared[*node].ops));
    } else {
      transactions.add(i, std::move(ops));
    }
  }
  for (const auto& [node, sharers] : shared) {
    Prepared ops = batch.ops_for_shared(node);
    if (ops) ops->insert(ops->begin(), sharers.ops.begin(), sharers.ops.end());
    transactions.add(sharers.writes.front(), std::move(ops));
  }
  std::vector<WriteOutcome> outcomes = std::move(transactions).finish();
  for (const auto& [node, sharers] : shared) {
    for (const size_t i : sharers.writes) outcomes[i] = outcomes[sharers.writes.front()];
  }
  return outcomes;
}

}  // namespace

std::vector<WriteOutcome> ZooKeeperWriter::write(std::span<const Write> writes) {
  auto tree = read_overview(*client_);
  if (!tree) return {writes.size(), {retry, tree.error().message}};
  if (const auto& block = tree->state.write_block) {
    return {writes.size(), {tree->block_is_lasting ? rejected : retry, block->message}};
  }
  // Each election, and a KRaft takeover, rewrites this node.
  std::vector<Op> guards = {{Op::Kind::check, paths::controller_epoch, "", tree->epoch_version}};
  if (fence_) {
    const auto node = fence_();
    if (!node) return {writes.size(), {retry, "this replica no longer leads"}};
    guards.push_back({Op::Kind::check, *node});
  }

  Batch batch(*client_, names_, std::move(*tree));
  if (auto read = batch.read(writes); !read) return {writes.size(), {retry, read.error().message}};
  std::vector<WriteOutcome> outcomes =
      commit(writes, batch, Transactions(*client_, std::move(guards), writes.size()));
  for (size_t i = 0; i < writes.size(); ++i) {
    if (is<CreateTopic>(writes[i]) && outcomes[i].kind != accepted) names_.forget();
  }
  return outcomes;
}

}  // namespace topickeeper::zk
