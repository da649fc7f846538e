#include "tests/simulation/scenario.h"

#include "cluster/resources/entities.h"
#include "cluster/store/entries.h"
#include "tests/simulation/invariants.h"

namespace topickeeper::testing {
namespace {

AclBinding acl_of(const std::string& user) {
  return {.type = "topic", .name = "a", .principal = "User:" + user, .operation = "read"};
}

void add_first_topic(Simulation& sim, const std::string& name) {
  SeededRandom& rng = sim.rng;
  const int partitions = rng.between(1, 3);
  CreateTopic create{.topic = name,
                     .assignment = any_assignment(rng, partitions, rng.between(1, 2))};
  if (rng.one_in(2)) create.config["retention.ms"] = "2000000";
  sim.store(create, "setup");
  if (rng.one_in(4)) throttle_concurrently(sim, topic_key(name));
  if (rng.one_in(4)) run_client(sim, topic_key(name));
}

Settings any_settings(SeededRandom& rng) {
  Settings settings{.owner = our_owner,
                    .prune = !rng.one_in(3),
                    .delete_after = round_length * rng.between(0, 4),
                    .protect = {protected_topic},
                    .allow = {Rule::mass_delete, Rule::lockout}};
  settings.kafka_version = KafkaVersion{3, 9};
  for (const Rule rule :
       {Rule::data_loss, Rule::reduce_replication, Rule::delete_nonempty, Rule::delete_in_use}) {
    if (rng.one_in(2)) settings.allow.insert(rule);
  }
  return settings;
}

// Starts from the live topic, so that most edits are small.
TopicSpec first_declaration(const Simulation& sim, const std::string& name) {
  TopicSpec spec{.name = name, .partitions = {{1}}, .replication_factor = {{2}}};
  if (const TopicState* live = find_in(sim.cluster.state.topics, name)) {
    spec.partitions->value = count_of(live->assignment);
    spec.replication_factor->value = count_of(live->target_assignment().front());
    if (const auto retention = value_in(live->config, "retention.ms"))
      spec.config.values["retention.ms"] = {*retention};
  }
  return spec;
}

// Sometimes adds a waiver for losing the value that was declared until now, as an author would.
void maybe_add_waiver(const DesiredConfig& config, const std::string& key,
                      std::vector<RuleWaiver>& allow, SeededRandom& rng) {
  const auto* declared = find_in(config.values, key);
  allow.clear();
  if (rng.one_in(2))
    allow.push_back({Rule::data_loss, key, declared ? declared->value : "default"});
}

void edit(TopicSpec& spec, SeededRandom& rng) {
  int& partitions = spec.partitions->value;
  int& factor = spec.replication_factor->value;
  spec.presence = Presence::present;
  bool pinned = spec.assignment.has_value();
  switch (rng.between(0, 9)) {
    case 0:
      spec.presence = rng.one_in(4) ? Presence::unmanaged : Presence::absent;
      return;
    case 1:
      maybe_add_waiver(spec.config, "retention.ms", spec.allow, rng);
      spec.config.values["retention.ms"] = {any_retention(rng)};
      return;
    case 2:
      spec.config.values["segment.ms"] = {std::to_string(rng.between(1, 3) * 1000000)};
      return;
    case 3:
      spec.config.values.erase(rng.one_in(2) ? "segment.ms" : "retention.ms");
      return;
    case 4:
    case 5:
      partitions = std::clamp(partitions + (rng.one_in(5) ? -1 : 1), 1, 3);
      break;
    case 6:
    case 7:
      factor = rng.between(1, 3);
      pinned = false;
      break;
    default:
      pinned = true;
  }
  spec.assignment.reset();
  if (pinned) spec.assignment = {any_assignment(rng, partitions, factor)};
}

void edit_one_topic(Simulation& sim, std::vector<TopicSpec>& topics) {
  SeededRandom& rng = sim.rng;
  const std::string name =
      rng.one_in(6) ? rng.pick<std::string>({internal_topic, protected_topic, foreign_topic})
                    : any_ordinary_topic(rng);
  auto spec = std::ranges::lower_bound(topics, name, {}, &TopicSpec::name);
  if (spec == topics.end() || spec->name != name) {
    spec = topics.insert(spec, first_declaration(sim, name));
  } else if (rng.one_in(4)) {
    topics.erase(spec);
    return;
  }
  edit(*spec, rng);
}

void edit_one_entity(Simulation& sim, Desired& desired) {
  SeededRandom& rng = sim.rng;
  ResourceKey resource = rng.one_in(2) ? any_broker_or_default(rng) : any_quota_or_acl(rng);
  if (rng.one_in(10)) resource = foreign_quota;
  std::vector<EntitySpec>& entities = desired.entities;
  auto spec = std::ranges::lower_bound(entities, resource, std::less(), &EntitySpec::resource);
  if (spec == entities.end() || spec->resource != resource) {
    spec = entities.insert(spec, {resource});
  } else if (rng.one_in(3)) {
    entities.erase(spec);
    return;
  }
  spec->presence = rng.one_in(5) ? Presence::absent : Presence::present;
  auto& values = spec->config.values;
  if (resource.kind == ResourceKind::acl) {
    values["granted"] = {"true"};
  } else if (resource.kind == ResourceKind::quota) {
    values["producer_byte_rate"] = {std::to_string(rng.between(1, 3))};
  } else {
    maybe_add_waiver(spec->config, "log.retention.ms", spec->allow, rng);
    values["log.retention.ms"] = {any_retention(rng)};
    if (rng.one_in(4)) values.clear();
    // Those who change a default often adjust their topics in the same commit.
    for (TopicSpec& topic : desired.topics) {
      if (rng.one_in(2) && topic.config.values.erase("retention.ms") == 0)
        topic.config.values["retention.ms"] = {"3000000"};
    }
  }
}

std::string to_text(const DesiredConfig& config, const std::vector<RuleWaiver>& allow) {
  std::string text;
  for (const auto& [key, value] : config.values) text += fmt::format(" {}={}", key, value.value);
  for (const RuleWaiver& waiver : allow) text += " allowed from " + waiver.from;
  return text;
}

void trace_head(const Simulation& sim) {
  const Settings& settings = sim.head->settings;
  sim.trace("commit {}: drain {}, throttle {}", sim.head->id,
            to_string(Replicas(settings.drain.begin(), settings.drain.end())), settings.throttle);
  for (const TopicSpec& spec : sim.head->desired.topics) {
    std::string text =
        fmt::format("{} x {}", spec.partitions->value, spec.replication_factor->value);
    for (const Replicas& replicas : spec.assignment ? spec.assignment->value : Assignment())
      text += " " + to_string(replicas);
    text += to_text(spec.config, spec.allow);
    if (spec.presence != Presence::present)
      text = spec.presence == Presence::absent ? "absent" : "unmanaged";
    sim.trace("  declares {}: {}", spec.name, text);
  }
  for (const EntitySpec& spec : sim.head->desired.entities) {
    sim.trace("  declares {}:{}{}", to_string(spec.resource), to_text(spec.config, spec.allow),
              spec.presence == Presence::absent ? " absent" : "");
  }
}

}  // namespace

ResourceKey any_quota_or_acl(SeededRandom& rng) {
  const std::string name = rng.one_in(2) ? "x" : "y";
  if (rng.one_in(2)) return key_of(QuotaEntity{name});
  return key_of(acl_of(name));
}

ResourceKey any_broker_or_default(SeededRandom& rng) {
  if (rng.one_in(2)) return {ResourceKind::broker, std::string(default_entity)};
  return broker_key(rng.between(1, broker_count));
}

std::string any_retention(SeededRandom& rng) { return std::to_string(rng.between(1, 3) * 1000000); }

std::string any_ordinary_topic(SeededRandom& rng) {
  return {static_cast<char>('a' + rng.between(0, 2))};
}

Assignment any_assignment(SeededRandom& rng, int partitions, int replication_factor) {
  Assignment assignment(partitions);
  for (Replicas& replicas : assignment) {
    while (count_of(replicas) < replication_factor) {
      const BrokerId id = rng.between(1, broker_count);
      if (!contains(replicas, id)) replicas.push_back(id);
    }
  }
  return assignment;
}

void set_up(Simulation& sim) {
  SeededRandom& rng = sim.rng;
  sim.cluster.broker_configs[std::string(default_entity)] = {};
  for (const char* name : {"x", "y"}) {
    sim.cluster.entity_configs[key_of(QuotaEntity{name})] = {};
    sim.cluster.entity_configs[key_of(acl_of(name))] = {};
  }
  sim.cluster.entity_configs[foreign_quota] = {{"producer_byte_rate", "9"}};
  sim.store(PutStoreEntry{owner_entry_key(foreign_quota), {}, encode(OwnerEntry{second_owner})},
            "setup");
  for (BrokerId id = 1; id <= broker_count; ++id) {
    sim.cluster.static_configs[id]["log.retention.ms"] =
        rng.one_in(8) ? any_retention(rng) : "2000000";
    sim.cluster.state.brokers[id].rack = {static_cast<char>('a' + id % 3)};
    sim.cluster.broker_configs[std::to_string(id)] = {};
    if (rng.one_in(6)) throttle_concurrently(sim, broker_key(id));
  }
  for (const std::string& name : {internal_topic, protected_topic, foreign_topic}) {
    if (rng.one_in(3)) add_first_topic(sim, name);
  }
  for (const char* name : {"a", "b", "c"}) {
    if (!rng.one_in(3)) add_first_topic(sim, name);
  }
  if (const TopicState* topic = find_in(sim.cluster.state.topics, foreign_topic)) {
    const OwnerEntry entry{second_owner, topic->identity};
    sim.store(PutStoreEntry{owner_entry_key(foreign_topic), {}, encode(entry)}, "setup");
  }
  sim.cluster.tick();
  sim.history.update(sim.cluster, sim.now);
  sim.propagated_until = sim.now += 2 * longest_read_lag;

  sim.head = std::make_shared<const Revision>(Revision{"0", "", {}, any_settings(rng)});
  sim.trace("prune {}", sim.head->settings.prune);
  for (const Rule rule : sim.head->settings.allow) sim.trace("allow {}", to_string(rule));
  commit(sim);
  commit_as_second_owner(sim);
}

void commit_as_second_owner(Simulation& sim) {
  SeededRandom& rng = sim.rng;
  Revision revision{
      .id = "theirs",
      .settings = {.owner = second_owner, .prune = true, .allow = {Rule::mass_delete}}};
  Settings& settings = revision.settings;
  // None of its rates is one of the first owner's.
  settings.throttle = rng.pick<int64_t>({0, 500000, 1500000, 4500000});
  if (!rng.one_in(4)) settings.drain = {rng.between(1, broker_count)};
  if (rng.one_in(2)) settings.allow.insert(Rule::data_loss);
  const std::string value = std::to_string(rng.between(5, 9));
  revision.desired.entities.push_back(
      {.resource = foreign_quota, .config = {.values = {{"producer_byte_rate", {value}}}}});
  if (is_recorded_for(sim, topic_key(foreign_topic), second_owner)) {
    revision.desired.topics.push_back(
        {.name = foreign_topic,
         .replication_factor = {{rng.between(2, 3)}},
         .config = {.values = {{"segment.ms", {value}}}, .ignored = {"retention.ms"}}});
  }
  sim.trace("the second owner commits: drain {}, throttle {}, replication factor {}",
            to_string(Replicas(settings.drain.begin(), settings.drain.end())), settings.throttle,
            revision.desired.topics.empty()
                ? 0
                : revision.desired.topics.front().replication_factor->value);
  sim.second_head = std::make_shared<const Revision>(std::move(revision));
}

void end_second_owners_drain(Simulation& sim) {
  Revision revision = *sim.second_head;
  revision.settings.drain.clear();
  sim.second_head = std::make_shared<const Revision>(std::move(revision));
}

void commit(Simulation& sim) {
  SeededRandom& rng = sim.rng;
  Revision next = *sim.head;
  next.id = std::to_string(std::stoi(next.id) + 1);
  for (int edits = rng.between(1, 3); edits > 0; --edits) edit_one_topic(sim, next.desired.topics);
  if (rng.one_in(2)) edit_one_entity(sim, next.desired);
  if (rng.one_in(8)) next.settings.drain = {rng.between(1, broker_count)};
  if (rng.one_in(8)) next.settings.drain.clear();
  next.settings.declared_drain = {.brokers = next.settings.drain, .is_complete = true};
  if (rng.one_in(4)) next.settings.throttle = int64_t{1000000} * rng.between(0, 3);
  sim.head = std::make_shared<const Revision>(std::move(next));

  const auto moves = [](const auto& entry) { return !entry.second.moving.empty(); };
  if (std::ranges::any_of(sim.cluster.state.topics, moves))
    ++sim.coverage.situations["commit in mid-move"];
  if (sim.schedule.traced) trace_head(sim);
}

}  // namespace topickeeper::testing
