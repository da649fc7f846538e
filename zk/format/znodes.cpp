#include "zk/format/znodes.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <nlohmann/json.hpp>

#include "base/json_limits.h"
#include "base/lookup.h"
#include "base/text.h"
#include "zk/entities/handler.h"

namespace topickeeper::zk {
namespace {

using Json = nlohmann::json;

// Parses the data and passes it to `read`. A missing field or a wrong type becomes an error.
template <typename Read>
auto decode(std::string_view data, Read read) -> Result<decltype(read(Json()))> {
  if (auto within = check_json_limits(data); !within) return fail(within.error());
  const Json json = Json::parse(data, nullptr, false);
  if (!json.is_object()) return fail("it is not a JSON object");
  try {
    return read(json);
  } catch (const std::invalid_argument& problem) {
    return fail("{}", problem.what());
  } catch (const Json::exception&) {
    return fail("it lacks a field, or has one of the wrong type");
  }
}

const Json* optional_field(const Json& json, std::string_view key) {
  const auto found = json.find(key);
  return found == json.end() || found->is_null() ? nullptr : &*found;
}

int32_t int_of(const Json& json) {
  if (!json.is_number_integer() || json.get<int64_t>() != json.get<int32_t>())
    throw std::invalid_argument("an id is not a whole number");
  return json.get<int32_t>();
}

Replicas replicas_of(const Json& json) {
  if (!json.is_array()) throw std::invalid_argument("a replica list is not a list");
  return transformed(json, int_of);
}

int partition_of(const std::string& key, size_t count) {
  const auto partition = parse_integer(key);
  if (!partition || *partition < 0 || static_cast<size_t>(*partition) >= count)
    throw std::invalid_argument("its partitions are not numbered from 0 without gaps");
  return static_cast<int>(*partition);
}

void read_moves(const Json& json, TopicNode& node) {
  for (const std::string_view field : {"adding_replicas", "removing_replicas"}) {
    const Json* moves = optional_field(json, field);
    if (!moves) continue;
    node.tracks_moves = true;
    for (const auto& [key, list] : moves->get_ref<const Json::object_t&>()) {
      const int partition = partition_of(key, node.assignment.size());
      const Replicas listed = replicas_of(list);
      if (listed.empty()) continue;
      Replicas& target =
          node.moving.try_emplace(partition, node.assignment[partition]).first->second;
      if (field == "removing_replicas") {
        std::erase_if(target, [&](BrokerId id) { return contains(listed, id); });
      } else {
        node.adding[partition] = listed;
      }
    }
  }
}

}  // namespace

std::string paths::child(std::string_view parent, std::string_view name) {
  return std::string(parent).append("/").append(name);
}

std::string paths::config(const ResourceKey& resource) {
  if (resource.kind == ResourceKind::topic) return child(topic_configs, resource.name);
  return handler_for(resource.kind).path_of(resource);
}

std::string paths::partition_state(std::string_view topic, int partition) {
  return fmt::format("{}/{}/partitions/{}/state", topics, topic, partition);
}

std::string paths::store_entry(std::string_view name) {
  if (name.ends_with('/')) name.remove_suffix(1);
  return name.empty() ? store : child(store, name);
}

Result<std::string> decode_cluster_id(std::string_view data) {
  return decode(data, [](const Json& json) { return json.at("id").get<std::string>(); });
}

Result<ControllerNode> decode_controller(std::string_view data) {
  return decode(data, [](const Json& json) {
    const Json* epoch = optional_field(json, "kraftControllerEpoch");
    return ControllerNode{.broker = int_of(json.at("brokerid")),
                          .is_kraft = epoch && int_of(*epoch) > 0};
  });
}

Result<Broker> decode_broker(std::string_view data) {
  return decode(data, [](const Json& json) {
    Broker broker;
    if (const Json* rack = optional_field(json, "rack")) broker.rack = rack->get<std::string>();
    const Json* endpoints = optional_field(json, "endpoints");
    if (!endpoints) {
      if (const Json* host = optional_field(json, "host")) {
        broker.endpoints.push_back(
            {"PLAINTEXT", fmt::format("{}:{}", host->get<std::string>(), int_of(json.at("port")))});
      }
      return broker;
    }
    const Json* protocols = optional_field(json, "listener_security_protocol_map");
    for (const std::string& endpoint : endpoints->get<std::vector<std::string>>()) {
      const size_t scheme = endpoint.find("://");
      if (scheme == std::string::npos) continue;
      const std::string listener = endpoint.substr(0, scheme);
      broker.endpoints.push_back({protocols ? protocols->value(listener, listener) : listener,
                                  endpoint.substr(scheme + 3)});
    }
    return broker;
  });
}

ReleaseBounds release_of_registration(std::string_view data) {
  const int version =
      decode(data, [](const Json& json) { return int_of(json.at("version")); }).value_or(0);
  // Versions 2 and 4 give no upper bound, because any later release writes them if its
  // inter.broker.protocol.version is low.
  if (version >= 5) return {.at_least = KafkaVersion{2, 7}};
  if (version == 4) return {.at_least = KafkaVersion{0, 10, 2}};
  if (version == 3) return {KafkaVersion{0, 10, 0}, KafkaVersion{0, 10, 1}};
  if (version == 2) return {.at_least = KafkaVersion{0, 9, 0}};
  if (version == 1) return {.at_most = KafkaVersion{0, 8, 2}};
  return {};
}

Result<OldSubscription> decode_old_subscription(std::string_view data) {
  return decode(data, [](const Json& json) {
    using enum OldSubscription::Kind;
    static const ByName<OldSubscription::Kind> kinds = {
        {"static", names}, {"white_list", include_pattern}, {"black_list", exclude_pattern}};
    const auto kind = value_in(kinds, json.at("pattern").get<std::string>());
    if (!kind) throw std::invalid_argument("its subscription is of an unknown kind");
    OldSubscription subscription{*kind};
    for (const auto& [topic_or_pattern, threads] :
         json.at("subscription").get_ref<const Json::object_t&>())
      subscription.topics_or_patterns.push_back(topic_or_pattern);
    return subscription;
  });
}

Result<TopicNode> decode_topic(std::string_view data) {
  return decode(data, [](const Json& json) {
    TopicNode node;
    if (const Json* id = optional_field(json, "topic_id")) node.id = id->get<std::string>();
    const auto& partitions = json.at("partitions").get_ref<const Json::object_t&>();
    node.assignment.resize(partitions.size());
    for (const auto& [key, replicas] : partitions)
      node.assignment[partition_of(key, partitions.size())] = replicas_of(replicas);
    if (partitions.empty()) throw std::invalid_argument("it lists no partitions");
    if (std::ranges::any_of(node.assignment, &Replicas::empty))
      throw std::invalid_argument("a partition has no replicas");
    read_moves(json, node);
    return node;
  });
}

Result<ConfigMap> decode_config(std::string_view data) {
  if (data.empty()) return {};
  return decode(data, [](const Json& json) {
    ConfigMap config;
    for (const auto& [key, value] : json.at("config").get_ref<const Json::object_t&>()) {
      if (!value.is_string())
        throw std::invalid_argument("the value of " + key + " is not a string");
      config.emplace(key, value.get<std::string>());
    }
    return config;
  });
}

Result<PartitionHealth> decode_partition_state(std::string_view data) {
  return decode(data, [](const Json& json) {
    return PartitionHealth{int_of(json.at("leader")), replicas_of(json.at("isr"))};
  });
}

Result<RequestedMoves> decode_reassignment(std::string_view data) {
  return decode(data, [](const Json& json) {
    RequestedMoves moves;
    for (const Json& move : json.at("partitions")) {
      moves[move.at("topic").get<std::string>()][int_of(move.at("partition"))] =
          replicas_of(move.at("replicas"));
    }
    return moves;
  });
}

std::string encode_new_topic(const Assignment& assignment) {
  // An ordered object keeps the partitions in numeric order. It is built from a list because
  // inserting each key takes linear time.
  std::vector<std::pair<std::string, Replicas>> partitions;
  partitions.reserve(assignment.size());
  for (const Replicas& replicas : assignment)
    partitions.emplace_back(std::to_string(partitions.size()), replicas);
  nlohmann::ordered_json json = {{"version", 1}};
  json["partitions"] = nlohmann::ordered_json::object_t(partitions.begin(), partitions.end());
  return json.dump();
}

std::string with_partitions_added(std::string_view data, const Assignment& added) {
  Json json = Json::parse(data);
  Json& partitions = json["partitions"];
  for (const Replicas& replicas : added) {
    const std::string next = std::to_string(partitions.size());
    partitions[next] = replicas;
  }
  return json.dump();
}

std::string with_config_changed(std::string_view data, const std::vector<ConfigChange>& changes) {
  Json json = data.empty() ? Json::object() : Json::parse(data);
  json.emplace("version", 1);
  Json& config = *json.emplace("config", Json::object()).first;
  for (const ConfigChange& change : changes) {
    if (change.to) {
      config[change.key] = *change.to;
    } else {
      config.erase(change.key);
    }
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string encode_config_notification(const ResourceKey& resource) {
  const std::string path = paths::config(resource).substr(std::string_view("/config/").size());
  const std::string type = path.substr(0, path.find('/'));
  if (type != "topics" && type != "clients")
    return Json{{"version", 2}, {"entity_path", path}}.dump();
  // Every release reads version 1. Before Kafka 2.0, a notification that a broker cannot read
  // blocks all later ones.
  return Json{{"version", 1}, {"entity_type", type}, {"entity_name", path.substr(type.size() + 1)}}
      .dump();
}

std::string encode_reassignment(const RequestedMoves& moves) {
  // Any other field, even log_dirs, would make the controller ignore the request permanently.
  Json partitions = Json::array();
  for (const auto& [topic, targets] : moves) {
    for (const auto& [partition, replicas] : targets)
      partitions.push_back({{"topic", topic}, {"partition", partition}, {"replicas", replicas}});
  }
  return Json{{"version", 1}, {"partitions", partitions}}.dump();
}

std::string encode_election(const ByName<std::vector<int>>& partitions) {
  Json listed = Json::array();
  for (const auto& [topic, numbers] : partitions) {
    for (const int partition : numbers)
      listed.push_back({{"topic", topic}, {"partition", partition}});
  }
  return Json{{"version", 1}, {"partitions", listed}}.dump();
}

}  // namespace topickeeper::zk
