#include "zk/write/writer.h"

#include <algorithm>
#include <array>
#include <set>
#include <unordered_map>

#include "base/lookup.h"
#include "cluster/config/catalogue.h"
#include "cluster/expectation.h"
#include "cluster/resources/topic_name.h"
#include "zk/read/cluster_read.h"
#include "zk/write/entity_edits.h"
#include "zk/write/transactions.h"

namespace topickeeper::zk {
namespace {

using enum WriteOutcome::Kind;

template <typename Type>
bool is(const Write& write) {
  return std::holds_alternative<Type>(write);
}

class Batch {
 public:
  Batch(Client& client, ClusterRead cluster) : client_(client), cluster_(std::move(cluster)) {}

  Result<void> read(std::span<const Write> writes) {
    std::vector<ResourceKey> resources = resources_to_check(writes);
    if (std::ranges::any_of(writes, is<CreateTopic>)) {
      const auto topics = list_required(client_, paths::topics);
      if (!topics) return fail(topics.error());
      for (const std::string& name : *topics) by_collision_key_.emplace(collision_key(name), name);
      // A config can outlive its topic.
      const auto configured = list_required(client_, paths::topic_configs);
      if (!configured) return fail(configured.error());
      // Most new topics have no nodes yet, and the listing already shows that.
      std::erase_if(resources, [&](const ResourceKey& resource) {
        return resource.kind == ResourceKind::topic &&
               !by_collision_key_.contains(collision_key(resource.name)) &&
               !std::ranges::binary_search(*configured, resource.name) &&
               !std::ranges::binary_search(cluster_.deletions, resource.name);
      });
    }
    return read_resources_into(cluster_, client_, resources);
  }

  PreparedWrite prepare(const Write& write) {
    if (const ResourceKey resource = resource_of(write); is_entity(resource.kind)) {
      if (const auto config = cluster_.state.config_of(resource); !config)
        return not_sent(rejected, config.error().message);
    }
    if (auto difference = mismatch(write, cluster_.state)) return not_sent(stale, *difference);
    PreparedWrite ops = std::visit([&](const auto& held) { return ops_for(held); }, write);
    if (const StoreEntryValue* guard = guard_of(write); guard && ops && !ops->empty()) {
      ops->push_back({Op::Kind::check, paths::store_entry(guard->store_entry.name), "",
                      cluster_.other_nodes[guard->store_entry].version});
    }
    return ops ? with_node_acls(std::move(*ops)) : ops;
  }

  // The ops for a node that several writes share. Call it after preparing each of those writes.
  PreparedWrite ops_for_shared(const std::string& path) {
    if (path == paths::reassignment)
      return with_node_acls({{Op::Kind::create, path, encode_reassignment(moves_)}});
    if (path == paths::election)
      return with_node_acls({{Op::Kind::create, path, encode_election(elections_)}});
    PreparedWrite ops = entities_.acl_ops(path);
    return ops ? with_node_acls(std::move(*ops)) : ops;
  }

 private:
  PreparedWrite ops_for(const CreateTopic& create) {
    if (auto valid = check_topic_name(create.topic); !valid) {
      return not_sent(rejected, valid.error().message);
    }
    const std::string& holder =
        by_collision_key_.emplace(collision_key(create.topic), create.topic).first->second;
    if (holder != create.topic)
      return not_sent(rejected, fmt::format("its name collides with '{}'", holder));
    if (auto problem = config_problem(create.config)) return not_sent(rejected, *problem);
    // The config is written first, because brokers read it as soon as they learn of the topic. It
    // replaces any config that an earlier topic of the same name left behind.
    return with_assignment({put(paths::child(paths::topic_configs, create.topic),
                                cluster_.topic_nodes[create.topic].config,
                                with_config_changed("", diff_configs({}, create.config)))},
                           create.topic, create.assignment);
  }

  PreparedWrite ops_for(const AddPartitions& add) {
    // The controller overwrites the topic's node from memory in two cases: when it assigns a new
    // topic its id and, before Kafka 2.4, during any reassignment. Either would drop the new
    // partitions.
    if (cluster_.state.reassignment_requested && !cluster_.topic_nodes[add.topic].tracks_moves) {
      return not_sent(retry,
                      "a reassignment is running, and this Kafka cannot add partitions meanwhile");
    }
    if (cluster_.state.topics.at(add.topic).identity.id.empty()) {
      const auto state = client_.get(std::array{paths::partition_state(add.topic, 0)});
      if (!state || state->front().found == Found::no) {
        return not_sent(retry, "the controller has not yet brought the topic online");
      }
    }
    return with_assignment({}, add.topic, add.added);
  }

  PreparedWrite ops_for(const AlterConfig& alter) {
    // The throttles already have these values, as the fresh read has just confirmed.
    if (alter.only_while && std::ranges::all_of(alter.changes, &ConfigChange::is_unchanged))
      return {};
    return is_entity(alter.resource.kind) ? entities_.ops_for(alter) : ops_for_topic(alter);
  }

  PreparedWrite ops_for_topic(const AlterConfig& alter) {
    const std::string& topic = alter.resource.name;
    const ConfigMap& before = cluster_.state.topics.at(topic).config;
    if (auto problem = config_problem(with_changes(before, alter.changes))) {
      return not_sent(rejected, *problem);
    }
    const Node& node = cluster_.topic_nodes[topic].config;
    return std::vector<Op>{
        {Op::Kind::check, paths::child(paths::topics, topic)},
        put(paths::config(alter.resource), node, with_config_changed(node.data, alter.changes)),
        {Op::Kind::create_sequential, paths::child(paths::config_changes, "config_change_"),
         encode_config_notification(alter.resource)}};
  }

  // The controller does not validate the request. An empty replica list would delete every replica.
  PreparedWrite ops_for(const Reassign& reassign) {
    std::map<int, Replicas> targets;
    for (const Move& move : reassign.moves) {
      if (!is_replica_list(move.to))
        return not_sent(rejected, to_string(move.to) + " is not a replica list");
      targets[move.partition] = move.to;
    }
    if (targets.empty()) return not_sent(rejected, "it moves nothing");
    moves_[reassign.topic] = std::move(targets);
    return std::vector<Op>{{Op::Kind::check, paths::child(paths::topics, reassign.topic), "",
                            cluster_.topic_nodes[reassign.topic].topic.version}};
  }

  static PreparedWrite ops_for(const CancelMoves& /*cancel*/) {
    return not_sent(rejected, "a move cannot be cancelled through ZooKeeper");
  }

  PreparedWrite ops_for(const ElectLeaders& elect) {
    if (cluster_.election_requested) return not_sent(retry, "another election is pending");
    size_t requested = 0;
    for (const auto& [topic, partitions] : elections_) requested += partitions.size();
    if (requested >= max_elections_at_once) return not_sent(retry, "other elections go first");
    elections_[elect.topic] = elect.partitions;
    // A request that names a partition without a state node stops every broker from becoming
    // controller.
    return transformed(elect.partitions, [&](int partition) {
      return Op{Op::Kind::check, paths::partition_state(elect.topic, partition)};
    });
  }

  PreparedWrite ops_for(const PutStoreEntry& change) {
    const std::string& name = change.resource.name;
    const Node& node = cluster_.other_nodes[change.resource];
    if (!change.to) {
      if (node.found == Found::no) return {};
      return std::vector<Op>{{Op::Kind::remove, paths::store_entry(name), "", node.version}};
    }
    if (const std::string group = name.substr(0, name.find('/'));
        store_groups_.insert(group).second) {
      if (auto made = create_store_group(group); !made)
        return not_sent(rejected, made.error().message);
    }
    return std::vector<Op>{put(paths::store_entry(name), node, *change.to)};
  }

  PreparedWrite ops_for(const DeleteTopic& deletion) {
    // Write only the delete marker. Removing the topic's nodes would orphan its data on the
    // brokers.
    return std::vector<Op>{{Op::Kind::check, paths::child(paths::topics, deletion.topic), "",
                            cluster_.topic_nodes[deletion.topic].topic.version},
                           {Op::Kind::create, paths::child(paths::deletions, deletion.topic)}};
  }

  // Creates the parent nodes of a group's store entries, if they are missing.
  Result<void> create_store_group(std::string_view group) {
    const std::array wanted = {paths::store, paths::store_entry(group)};
    const auto nodes = client_.get(wanted);
    if (!nodes) return fail(nodes.error());
    for (size_t i = 0; i < wanted.size(); ++i) {
      if ((*nodes)[i].found != Found::no) continue;
      // Store entries decide what is written to topics, so they get the same ACL as the topics.
      const auto acl = client_.acl_for_children_of(i == 0 ? paths::topics : paths::store);
      if (!acl) return fail(acl.error());
      if (auto made = client_.create_empty_node(wanted[i], *acl); !made) return made;
    }
    return {};
  }

  static bool is_replica_list(const Replicas& replicas) {
    const auto repeats = [&](BrokerId id) { return std::ranges::count(replicas, id) > 1; };
    return !replicas.empty() && std::ranges::none_of(replicas, repeats);
  }

  // Creates or replaces a node, provided that it is still as `seen`.
  static Op put(std::string path, const Node& seen, std::string data) {
    return {seen.found == Found::no ? Op::Kind::create : Op::Kind::set, std::move(path),
            std::move(data), seen.version};
  }

  PreparedWrite with_assignment(std::vector<Op> ops, const std::string& topic,
                                const Assignment& added) {
    // A malformed topic node stops every broker from becoming controller.
    if (added.empty()) return not_sent(rejected, "it lists no partitions");
    for (const Replicas& replicas : added) {
      if (!is_replica_list(replicas))
        return not_sent(rejected, to_string(replicas) + " is not a replica list");
    }
    const Node& node = cluster_.topic_nodes[topic].topic;
    ops.push_back(put(paths::child(paths::topics, topic), node,
                      node.found == Found::no ? encode_new_topic(added)
                                              : with_partitions_added(node.data, added)));
    return ops;
  }

  // The planner checks configs against the Kafka release. This is a last check, whatever the plan
  // says: a value that no release can parse would stop the brokers at their next start.
  static std::optional<std::string> config_problem(const ConfigMap& config) {
    const auto problems = check_parsable(config);
    if (problems.empty()) return std::nullopt;
    return problems.front().error.message;
  }

  // Kafka lets anyone read a secured tree, except for the nodes that may hold passwords.
  static std::shared_ptr<const Acl> without_public_read(Acl acl) {
    constexpr int32_t read_only = 1;
    std::erase_if(acl, [](const AclEntry& entry) {
      return entry.scheme == "world" && entry.permissions == read_only;
    });
    return std::make_shared<const Acl>(std::move(acl));
  }

  // Gives each node that the ops create the ZooKeeper ACL of its parent.
  PreparedWrite with_node_acls(std::vector<Op> ops) {
    for (Op& op : ops) {
      if (op.kind != Op::Kind::create && op.kind != Op::Kind::create_sequential) continue;
      const std::string_view parent(op.path.data(), op.path.rfind('/'));
      auto known = node_acls_.find(parent);
      if (known == node_acls_.end())
        known = node_acls_.emplace(parent, client_.acl_for_children_of(std::string(parent))).first;
      if (!known->second) return not_sent(rejected, known->second.error().message);
      op.acl = *known->second;
      if (op.path == paths::user_configs || op.path == paths::broker_configs)
        op.acl = without_public_read(*op.acl);
      // A later op may create a child of this node before the node's own ACL can be read.
      if (entities_.creates(op.path)) node_acls_.emplace(op.path, op.acl);
    }
    return ops;
  }

  Client& client_;
  std::unordered_map<std::string, std::string> by_collision_key_;  // existing and new topic names
  ClusterRead cluster_;
  EntityEdits entities_{client_, cluster_};
  RequestedMoves moves_;
  ByName<std::vector<int>> elections_;
  std::set<std::string> store_groups_;
  ByName<Result<std::shared_ptr<const Acl>>> node_acls_;
};

// Some writes share a node. All moves go into one request node, all elections into another, and all
// the ACLs of a resource into one node.
std::optional<std::string> shared_node_of(const Write& write) {
  if (is<Reassign>(write)) return paths::reassignment;
  if (is<ElectLeaders>(write)) return paths::election;
  if (!is<AlterConfig>(write)) return std::nullopt;
  const auto binding = acl_binding(resource_of(write));
  if (!binding) return std::nullopt;
  const auto path = paths::acl(*binding);
  return path ? std::optional(*path) : std::nullopt;
}

// Writes that share a node succeed or fail together.
struct SharedNodeWrites {
  std::vector<size_t> writes;
  std::vector<Op> ops;
};

std::vector<WriteOutcome> commit(std::span<const Write> writes, Batch& batch,
                                 Transactions&& transactions) {
  ByName<SharedNodeWrites> shared;
  for (size_t i = 0; i < writes.size(); ++i) {
    PreparedWrite ops = batch.prepare(writes[i]);
    if (const auto node = shared_node_of(writes[i]); node && ops) {
      shared[*node].writes.push_back(i);
      std::ranges::move(*ops, std::back_inserter(shared[*node].ops));
    } else {
      transactions.add(i, std::move(ops));
    }
  }
  for (const auto& [node, group] : shared) {
    PreparedWrite ops = batch.ops_for_shared(node);
    if (ops) ops->insert(ops->begin(), group.ops.begin(), group.ops.end());
    transactions.add(group.writes.front(), std::move(ops));
  }
  std::vector<WriteOutcome> outcomes = std::move(transactions).finish();
  for (const auto& [node, group] : shared) {
    for (const size_t i : group.writes) outcomes[i] = outcomes[group.writes.front()];
  }
  return outcomes;
}

}  // namespace

std::vector<WriteOutcome> ZooKeeperWriter::write(std::span<const Write> writes) {
  auto cluster = read_overview(*client_);
  if (!cluster) return {writes.size(), {retry, cluster.error().message}};
  if (const auto& block = cluster->state.write_block) {
    return {writes.size(), {block->is_retriable() ? retry : rejected, block->message}};
  }
  // Every controller election, and a KRaft takeover, changes this node.
  std::vector<Op> guards = {{Op::Kind::check, paths::controller_epoch, "", cluster->epoch_version}};
  if (fence_) {
    const auto node = fence_();
    if (!node) return {writes.size(), {retry, "this replica no longer leads"}};
    guards.push_back({Op::Kind::check, *node});
  }

  Batch batch(*client_, std::move(*cluster));
  if (auto read = batch.read(writes); !read) return {writes.size(), {retry, read.error().message}};
  return commit(writes, batch, Transactions(*client_, std::move(guards), writes.size()));
}

}  // namespace topickeeper::zk
