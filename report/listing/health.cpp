#include "report/listing/health.h"

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "report/json/brokers.h"
#include "report/text/table.h"

namespace topickeeper {
namespace {

template <typename Figure, typename Text>
std::string or_unknown(const std::optional<Figure>& figure, Text text) {
  return figure ? std::string(text(*figure)) : "unknown";
}

std::string whole_number(int64_t number) { return std::to_string(number); }

std::vector<std::string> broker_row(const BrokerSummary& broker) {
  const auto use = broker.bytes ? Disk{*broker.bytes, broker.capacity}.use() : std::nullopt;
  return {whole_number(broker.id),
          broker.rack,
          std::string(to_string(broker.state)),
          whole_number(broker.replicas),
          or_unknown(broker.leaders, whole_number),
          whole_number(broker.preferred_leaders),
          or_unknown(broker.bytes, rough_size),
          or_unknown(broker.capacity, rough_size),
          or_unknown(use, rough_percentage)};
}

OutputJson broker_fields(const BrokerSummary& broker) {
  const auto replica_fields = [](const ReplicaSize& replica) -> OutputJson {
    return {{"topic", replica.topic}, {"partition", replica.partition}, {"bytes", replica.bytes}};
  };
  return {{"id", broker.id},
          {"rack", string_or_null(broker.rack)},
          {"state", to_string(broker.state)},
          {"replicas", broker.replicas},
          {"leaders", value_or_null(broker.leaders)},
          {"preferredLeaders", broker.preferred_leaders},
          {"bytes", value_or_null(broker.bytes)},
          {"capacityBytes", value_or_null(broker.capacity)},
          {"largest", transformed(broker.largest, replica_fields)}};
}

std::string health_verdict(std::span<const Finding> findings, const std::set<BrokerId>& stopping) {
  const auto errors = std::ranges::count(findings, Severity::error, &Finding::severity);
  std::string verdict = errors == 0 ? "The cluster is healthy" : "The cluster is not healthy";
  if (!stopping.empty()) {
    verdict = fmt::format("Broker{} {} {} stop now", stopping.size() == 1 ? "" : "s",
                          join(std::vector(stopping.begin(), stopping.end()), ", "),
                          errors == 0 ? "can" : "cannot");
  }
  if (findings.empty()) return verdict + ".";
  return fmt::format("{}: {}, {}.", verdict, counted(errors, "error"),
                     counted(std::ssize(findings) - errors, "warning"));
}

}  // namespace

std::string brokers_text(std::span<const BrokerSummary> brokers) {
  Table table = {{"BROKER", "RACK", "STATE", "REPLICAS", "LEADERS", "PREFERRED-LEADERS", "BYTES",
                  "CAPACITY", "DISK-USE"}};
  Table largest = {{"BROKER", "TOPIC", "PARTITION", "BYTES"}};
  for (const BrokerSummary& broker : brokers) {
    table.push_back(broker_row(broker));
    for (const auto& [topic, partition, bytes] : broker.largest)
      largest.push_back(
          {whole_number(broker.id), topic, whole_number(partition), rough_size(bytes)});
  }
  return table_text(table) + (largest.size() > 1 ? "\n" + table_text(largest) : "");
}

std::string brokers_json(std::span<const BrokerSummary> brokers) {
  return json_document({{"brokers", transformed(brokers, broker_fields)}});
}

std::string findings_text(std::span<const Finding> findings, const std::set<BrokerId>& stopping,
                          Style style) {
  std::string text;
  for (const Finding& finding : findings) {
    text += fmt::format(
        "{} {} [{}]\n  {} {}\n\n",
        finding.severity == Severity::error ? style.red("error:") : style.yellow("warning:"),
        printable(finding.message), to_string(finding.check), style.cyan("next:"),
        printable(finding.next));
  }
  return text + style.bold(health_verdict(findings, stopping)) + "\n";
}

std::string findings_json(std::span<const Finding> findings) {
  return json_document(health_fields(findings));
}

std::string inventory_text(const Inventory& inventory) {
  Table table = {{"TOPIC", "OWNER", "BYTES", "RECORDS", "GROUPS"}};
  for (const auto& [name, owner, bytes, records, groups] : inventory.topics) {
    table.push_back({name, owner.value_or("(unknown)"), or_unknown(bytes, rough_size),
                     or_unknown(records, whole_number), groups ? join_some(*groups) : "(unknown)"});
  }
  return table_text(std::move(table));
}

std::string inventory_json(const Inventory& inventory) {
  const auto topic_fields = [](const TopicSummary& topic) -> OutputJson {
    return {{"name", topic.name},
            {"owner", string_or_null(topic.owner.value_or(""))},
            {"ownerKnown", topic.owner.has_value()},
            {"bytes", value_or_null(topic.bytes)},
            {"records", value_or_null(topic.records)},
            {"groups", value_or_null(topic.groups)}};
  };
  return json_document({{"topics", transformed(inventory.topics, topic_fields)},
                        {"undecided", inventory.undecided}});
}

}  // namespace topickeeper
