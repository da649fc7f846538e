#include "zk/writer.h"

#include <algorithm>
#include <set>

#include "base/lookup.h"
#include "cluster/expectation.h"
#include "cluster/topic_name.h"
#include "zk/transactions.h"
#include "zk/tree.h"

namespace topickeeper::zk {
namespace {

using enum WriteOutcome::Kind;

// One batch of writes, with the fresh read that they are checked against.
class Batch {
 public:
  Batch(Client& client, std::optional<KafkaVersion> kafka_version, Tree tree)
      : client_(client), kafka_version_(kafka_version), tree_(std::move(tree)) {}

  Result<void> read(std::span<const Write> writes) {
    std::vector<std::string> names;
    for (const Write& write : writes) names.push_back(resource_of(write).name);
    const auto creates = [](const Write& w) { return std::holds_alternative<CreateTopic>(w); };
    if (std::ranges::any_of(writes, creates)) {
      const auto topics = list_required(client_, paths::topics);
      const auto configs = topics ? list_required(client_, paths::topic_configs) : topics;
      if (!configs) return fail(configs.error());
      for (const std::string& name : *topics) collision_forms_.emplace(collision_form(name), name);
      // The listings already say that most new topics have no node to read.
      std::erase_if(names, [&](const std::string& name) {
        return !std::ranges::binary_search(*topics, name) &&
               !std::ranges::binary_search(*configs, name) && !contains(tree_.deletions, name);
      });
    }
    return read_topics_into(tree_, client_, names, KeepNodes::yes);
  }

  Prepared prepare(const Write& write) {
    if (auto difference = mismatch(write, tree_.state)) return unsent(stale, *difference);
    Prepared ops = std::visit([&](const auto& held) { return ops_for(held); }, write);
    return ops ? with_acls(std::move(*ops)) : ops;
  }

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
    if (tree_.reassignment_requested && !tree_.nodes[add.topic].tracks_moves) {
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
    const std::string& name = alter.resource.name;
    const ConfigMap& before = tree_.state.topics.at(name).config;
    if (auto problem = config_problem(before, with_changes(before, alter.changes))) {
      return unsent(rejected, *problem);
    }
    const Node& node = tree_.nodes[name].config;
    return std::vector<Op>{
        {Op::Kind::check, paths::child(paths::topics, name)},
        put(paths::child(paths::topic_configs, name), node,
            with_config_changed(node.data, alter.changes)),
        {Op::Kind::create_sequential, paths::child(paths::config_changes, "config_change_"),
         encode_config_notification(alter.resource)}};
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
    const Node& node = tree_.nodes[topic].topic;
    std::string data = with_partitions_added(node.data, added);
    // A malformed topic node stops every broker from becoming controller.
    if (auto valid = decode_topic(data); !valid) return unsent(rejected, valid.error().message);
    for (const Replicas& replicas : added) {
      if (std::set(replicas.begin(), replicas.end()).size() != replicas.size()) {
        return unsent(rejected, fmt::format("{} names a broker twice", to_string(replicas)));
      }
    }
    ops.push_back(put(paths::child(paths::topics, topic), node, std::move(data)));
    return ops;
  }

  // No broker checks what is written here, and an invalid config stops them at their next start.
  std::optional<std::string> config_problem(const ConfigMap& before, const ConfigMap& after) const {
    const auto problems = check_unvalidated_write(before, after, kafka_version_);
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
    }
    return ops;
  }

  Client& client_;
  std::optional<KafkaVersion> kafka_version_;
  Tree tree_;
  ByName<std::string> collision_forms_;
  ByName<Result<std::shared_ptr<const Acl>>> acls_;
};

}  // namespace

std::vector<WriteOutcome> ZooKeeperWriter::write(std::span<const Write> writes) {
  auto tree = read_overview(client_);
  if (!tree) return {writes.size(), {retry, tree.error().message}};
  if (const auto& block = tree->state.write_block) {
    return {writes.size(), {tree->block_is_lasting ? rejected : retry, block->message}};
  }
  // Each election, and a KRaft takeover, rewrites this node.
  const std::vector<Op> guards = {
      {Op::Kind::check, paths::controller_epoch, "", tree->epoch_version}};

  Batch batch(client_, kafka_version_, std::move(*tree));
  if (auto read = batch.read(writes); !read) return {writes.size(), {retry, read.error().message}};
  std::vector<Prepared> prepared;
  prepared.reserve(writes.size());
  for (const Write& write : writes) prepared.push_back(batch.prepare(write));
  return commit(client_, guards, std::move(prepared));
}

}  // namespace topickeeper::zk
