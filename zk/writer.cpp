#include "zk/writer.h"

#include <algorithm>
#include <functional>
#include <set>
#include <unordered_map>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/expectation.h"
#include "cluster/topic_name.h"
#include "zk/entity_edits.h"
#include "zk/records.h"
#include "zk/transactions.h"
#include "zk/tree.h"

namespace topickeeper::zk {
namespace {

using enum WriteOutcome::Kind;

// One batch of writes, with the fresh read that they are checked against.
class Batch {
 public:
  Batch(Client& client, const ZooKeeperKafka& kafka, Tree tree)
      : client_(client), kafka_(kafka), tree_(std::move(tree)) {}

  Result<void> read(std::span<const Write> writes) {
    std::vector<ResourceKey> resources;
    std::ranges::transform(writes, std::back_inserter(resources), resource_of<Write>);
    const auto creates = [](const Write& w) { return std::holds_alternative<CreateTopic>(w); };
    if (std::ranges::any_of(writes, creates)) {
      const auto topics = list_required(client_, paths::topics);
      const auto configs = topics ? list_required(client_, paths::topic_configs) : topics;
      if (!configs) return fail(configs.error());
      collision_forms_.reserve(topics->size() + writes.size());
      for (const std::string& name : *topics) collision_forms_.emplace(collision_form(name), name);
      // The listings already say that most new topics have no node to read.
      std::erase_if(resources, [&](const ResourceKey& resource) {
        const std::string& name = resource.name;
        return resource.kind == ResourceKind::topic && !std::ranges::binary_search(*topics, name) &&
               !std::ranges::binary_search(*configs, name) && !contains(tree_.deletions, name);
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

  // The controller takes all the moves in one node, and all the elections in another.
  Prepared reassignment_request() {
    return with_acls({{Op::Kind::create, paths::reassignment, encode_reassignment(moves_)}});
  }
  Prepared election_request() {
    return with_acls({{Op::Kind::create, paths::election, encode_election(elections_)}});
  }
  Prepared acl_request(const std::string& path) { return with_acls(entities_.acl_ops(path)); }

 private:
  Prepared ops_for(const CreateTopic& create) {
    if (auto valid = check_topic_name(create.topic); !valid) {
      return unsent(rejected, valid.error().message);
    }
    const auto [taken, fresh] =
        collision_forms_.emplace(collision_form(create.topic), create.topic);
    if (!fresh && taken->second != create.topic) {
      return unsent(rejected, fmt::format("its name collides with '{}'", taken->second));
    }
    if (auto problem = config_problem({}, create.config)) return unsent(rejected, *problem);
    // The config comes first, since brokers read it when they hear of the topic. It replaces any
    // left over from an earlier topic of this name.
    return with_assignment(
        {put(paths::child(paths::topic_configs, create.topic), tree_.nodes[create.topic].config,
             with_config_changed("", diff_configs({}, create.config)))},
        create.topic, create.assignment);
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
    if (is_entity(alter.resource.kind)) return entities_.ops_for(alter);
    const std::string& topic = alter.resource.name;
    const ConfigMap& before = tree_.state.topics.at(topic).config;
    if (auto problem = config_problem(before, with_changes(before, alter.changes))) {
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

  Prepared ops_for(const PutRecord& change) {
    const std::string& name = change.resource.name;
    const Node& node = tree_.others[change.resource];
    if (!change.to) {
      if (node.found == Found::no) return {};
      return std::vector<Op>{{Op::Kind::remove, record_path(name), "", node.version}};
    }
    if (const std::string group = name.substr(0, name.find('/')); groups_.insert(group).second) {
      if (auto made = create_record_group(client_, group); !made)
        return unsent(rejected, made.error().message);
    }
    return std::vector<Op>{put(record_path(name), node, *change.to)};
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
    const Node& node = tree_.nodes[topic].topic;
    ops.push_back(put(paths::child(paths::topics, topic), node,
                      node.found == Found::no ? encode_new_topic(added)
                                              : with_partitions_added(node.data, added)));
    return ops;
  }

  // No broker checks what is written here, and an invalid config stops them at their next start.
  std::optional<std::string> config_problem(const ConfigMap& before, const ConfigMap& after) const {
    const auto problems = check_unvalidated_write(before, after, kafka_);
    if (problems.empty()) return std::nullopt;
    return problems.front().error.message;
  }

  Prepared with_acls(std::vector<Op> ops) {
    for (Op& op : ops) {
      if (op.kind != Op::Kind::create && op.kind != Op::Kind::create_sequential) continue;
      const std::string parent = op.path.substr(0, op.path.rfind('/'));
      auto known = acls_.find(parent);
      if (known == acls_.end())
        known = acls_.emplace(parent, acl_for_children_of(client_, parent)).first;
      if (!known->second) return unsent(rejected, known->second.error().message);
      op.acl = *known->second;
      // A user's node may get children before it exists to be asked for its ACL.
      if (op.path.starts_with(paths::user_configs)) acls_.emplace(op.path, op.acl);
    }
    return ops;
  }

  Client& client_;
  const ZooKeeperKafka& kafka_;
  Tree tree_;
  EntityEdits entities_{client_, tree_};
  std::unordered_map<std::string, std::string> collision_forms_;
  RequestedMoves moves_;
  ByName<std::vector<int>> elections_;
  std::set<std::string> groups_;
  ByName<Result<std::shared_ptr<const Acl>>> acls_;
};

// Gathers the ops of the writes at `members`, and the request that they share, into the first of
// them. Returns the writes that are now bound to share its outcome.
std::vector<size_t> merge(std::vector<size_t> members, std::vector<Prepared>& prepared,
                          const std::function<Prepared()>& request) {
  std::erase_if(members, [&](size_t i) { return !prepared[i]; });
  if (members.empty()) return members;
  std::vector<Op> ops;
  for (const size_t i : members)
    std::ranges::move(std::exchange(*prepared[i], {}), std::back_inserter(ops));
  Prepared& first = prepared[members.front()] = request();
  if (first) first->insert(first->begin(), ops.begin(), ops.end());
  return members;
}

template <typename Type>
std::vector<size_t> positions_of(std::span<const Write> writes) {
  std::vector<size_t> positions;
  for (size_t i = 0; i < writes.size(); ++i) {
    if (std::holds_alternative<Type>(writes[i])) positions.push_back(i);
  }
  return positions;
}

ByName<std::vector<size_t>> positions_by_acl_node(std::span<const Write> writes) {
  ByName<std::vector<size_t>> positions;
  for (const size_t i : positions_of<AlterConfig>(writes)) {
    const auto binding = acl_binding(resource_of(writes[i]));
    if (!binding) continue;
    if (const auto path = paths::acl(*binding)) positions[*path].push_back(i);
  }
  return positions;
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

  Batch batch(*client_, kafka_, std::move(*tree));
  if (auto read = batch.read(writes); !read) return {writes.size(), {retry, read.error().message}};
  std::vector<Prepared> prepared;
  prepared.reserve(writes.size());
  for (const Write& write : writes) prepared.push_back(batch.prepare(write));
  std::vector<std::vector<size_t>> merged = {
      merge(positions_of<Reassign>(writes), prepared, [&] { return batch.reassignment_request(); }),
      merge(positions_of<ElectLeaders>(writes), prepared,
            [&] { return batch.election_request(); })};
  for (const auto& node : positions_by_acl_node(writes))
    merged.push_back(merge(node.second, prepared, [&] { return batch.acl_request(node.first); }));

  std::vector<WriteOutcome> outcomes = commit(*client_, guards, std::move(prepared));
  for (const std::vector<size_t>& members : merged) {
    for (const size_t member : members) outcomes[member] = outcomes[members.front()];
  }
  return outcomes;
}

}  // namespace topickeeper::zk
