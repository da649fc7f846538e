#include "tests/simulation/scenario.h"

#include "cluster/records.h"

namespace topickeeper::testing {
namespace {

void add_first_topic(World& world, const std::string& name) {
  Dice& dice = world.dice;
  const int partitions = dice.between(1, 2);
  CreateTopic create{.topic = name,
                     .assignment = any_assignment(dice, partitions, dice.between(1, 2))};
  if (dice.one_in(2)) create.config["retention.ms"] = "2000000";
  world.store(create, "setup");
  if (dice.one_in(4)) rival_throttles(world, topic_key(name));
  if (dice.one_in(4)) client_acts(world, topic_key(name));
}

Settings any_settings(Dice& dice) {
  Settings settings{.owner = our_owner,
                    .prune = !dice.one_in(3),
                    .delete_after = round_length * dice.between(0, 4),
                    .protect = {protected_topic},
                    .allow = {Rule::mass_delete}};
  for (const Rule rule :
       {Rule::data_loss, Rule::reduce_replication, Rule::delete_nonempty, Rule::delete_in_use}) {
    if (dice.one_in(2)) settings.allow.insert(rule);
  }
  return settings;
}

// Starts from the topic as it is, so that most edits ask for little.
TopicSpec first_declaration(const World& world, const std::string& name) {
  TopicSpec spec{.name = name, .partitions = {{1}}, .replication_factor = {{2}}};
  if (const TopicState* live = find_in(world.cluster.state.topics, name)) {
    spec.partitions->value = count_of(live->assignment);
    spec.replication_factor->value = count_of(live->settled_assignment().front());
    if (const auto retention = value_in(live->config, "retention.ms"))
      spec.config.values["retention.ms"] = {*retention};
  }
  return spec;
}

void edit(TopicSpec& spec, Dice& dice) {
  int& partitions = spec.partitions->value;
  int& factor = spec.replication_factor->value;
  spec.presence = Presence::present;
  bool pinned = spec.assignment.has_value();
  switch (dice.between(0, 9)) {
    case 0:
      spec.presence = dice.one_in(4) ? Presence::unmanaged : Presence::absent;
      return;
    case 1:
      spec.config.values["retention.ms"] = {std::to_string(dice.between(1, 3) * 1000000)};
      return;
    case 2:
      spec.config.values["segment.ms"] = {std::to_string(dice.between(1, 3) * 1000000)};
      return;
    case 3:
      spec.config.values.erase(dice.one_in(2) ? "segment.ms" : "retention.ms");
      return;
    case 4:
    case 5:
      partitions = std::clamp(partitions + (dice.one_in(5) ? -1 : 1), 1, 3);
      break;
    case 6:
    case 7:
      factor = dice.between(1, 3);
      pinned = false;
      break;
    default:
      pinned = true;
  }
  spec.assignment.reset();
  if (pinned) spec.assignment = {any_assignment(dice, partitions, factor)};
}

void edit_one_topic(World& world, std::vector<TopicSpec>& topics) {
  Dice& dice = world.dice;
  const std::string name =
      dice.one_in(6) ? dice.pick<std::string>({internal_topic, protected_topic, foreign_topic})
                     : any_ordinary_topic(dice);
  auto spec = std::ranges::lower_bound(topics, name, {}, &TopicSpec::name);
  if (spec == topics.end() || spec->name != name) {
    spec = topics.insert(spec, first_declaration(world, name));
  } else if (dice.one_in(4)) {
    topics.erase(spec);
    return;
  }
  edit(*spec, dice);
}

void trace_head(const World& world) {
  const Settings& settings = world.head->settings;
  world.trace("commit {}: drain {}, throttle {}", world.head->id,
              to_string(Replicas(settings.drain.begin(), settings.drain.end())), settings.throttle);
  for (const TopicSpec& spec : world.head->desired.topics) {
    std::string text =
        fmt::format("{} x {}", spec.partitions->value, spec.replication_factor->value);
    for (const Replicas& replicas : spec.assignment ? spec.assignment->value : Assignment())
      text += " " + to_string(replicas);
    for (const auto& [key, value] : spec.config.values)
      text += fmt::format(" {}={}", key, value.value);
    if (spec.presence != Presence::present)
      text = spec.presence == Presence::absent ? "absent" : "unmanaged";
    world.trace("  declares {}: {}", spec.name, text);
  }
}

}  // namespace

std::string any_ordinary_topic(Dice& dice) { return {static_cast<char>('a' + dice.between(0, 2))}; }

Assignment any_assignment(Dice& dice, int partitions, int replication_factor) {
  Assignment assignment(partitions);
  for (Replicas& replicas : assignment) {
    while (count_of(replicas) < replication_factor) {
      const BrokerId id = dice.between(1, broker_count);
      if (!contains(replicas, id)) replicas.push_back(id);
    }
  }
  return assignment;
}

void set_the_scene(World& world) {
  Dice& dice = world.dice;
  for (BrokerId id = 1; id <= broker_count; ++id) {
    world.cluster.state.brokers[id].rack = {static_cast<char>('a' + id % 3)};
    world.cluster.broker_configs[std::to_string(id)] = {};
    if (dice.one_in(6)) rival_throttles(world, broker_key(id));
  }
  for (const std::string& name : {internal_topic, protected_topic, foreign_topic}) {
    if (dice.one_in(3)) add_first_topic(world, name);
  }
  for (const char* name : {"a", "b", "c"}) {
    if (!dice.one_in(3)) add_first_topic(world, name);
  }
  if (const TopicState* topic = find_in(world.cluster.state.topics, foreign_topic)) {
    const OwnerRecord record{"them", topic->identity};
    world.store(PutRecord{owner_record_key(foreign_topic), {}, encode(record)}, "setup");
  }
  world.cluster.tick();
  world.history.record(world.cluster, world.now);
  world.agreed = world.now += 2 * longest_read_lag;

  world.head = std::make_shared<const Revision>(Revision{"0", "", {}, any_settings(dice)});
  world.trace("prune {}", world.head->settings.prune);
  for (const Rule rule : world.head->settings.allow) world.trace("allow {}", to_string(rule));
  commit(world);
}

void commit(World& world) {
  Dice& dice = world.dice;
  Revision next = *world.head;
  next.id = std::to_string(std::stoi(next.id) + 1);
  for (int edits = dice.between(1, 3); edits > 0; --edits)
    edit_one_topic(world, next.desired.topics);
  if (dice.one_in(8)) next.settings.drain = {dice.between(1, broker_count)};
  if (dice.one_in(8)) next.settings.drain.clear();
  if (dice.one_in(4)) next.settings.throttle = int64_t{1000000} * dice.between(0, 3);
  world.head = std::make_shared<const Revision>(std::move(next));

  const auto moves = [](const auto& entry) { return !entry.second.moving.empty(); };
  if (std::ranges::any_of(world.cluster.state.topics, moves))
    ++world.tally.situations["commit in mid-move"];
  if (world.schedule.traced) trace_head(world);
}

}  // namespace topickeeper::testing
