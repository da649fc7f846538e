#include "spec/load_file.h"

#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.h"
#include "spec/reading/keys.h"
#include "spec/reading/topic_values.h"

namespace topickeeper::spec {
namespace {

// Far above any real figure, and low enough for sums over a cluster not to overflow.
constexpr double max_capacity = 1e16;
constexpr double max_rate = 1e12;

struct LoadEntry {
  std::optional<int> number;  // the broker's id, or the partition
  std::optional<std::string> topic;
  std::optional<int64_t> capacity;
  PartitionTraffic traffic;
};

// Monitoring gives fractions, and null where it has no figure.
std::optional<int64_t> read_figure(const Node& value, double least, double most,
                                   ReadContext& context) {
  if (value.kind() == Kind::null) return std::nullopt;
  const auto given = read_text(value, "a number", context);
  if (!given) return std::nullopt;
  const std::string_view text = trim(*given);
  double number = 0;
  const auto [rest, problem] = std::from_chars(text.begin(), text.end(), number);
  if (problem == std::errc() && rest == text.end() && number >= least && number <= most)
    return std::llround(number);
  return context.reject(
      value, {fmt::format("expected a number from {:g} to {:g}, found '{}'", least, most, text)});
}

void read_entry_number(const Node& value, LoadEntry& entry, ReadContext& context) {
  entry.number = read_number(value, "a number", 0, std::numeric_limits<int>::max(), context);
}

constexpr auto broker_figure_keys = std::to_array<KeyDefinition<LoadEntry>>({
    {"id", ValueType::integer, "", read_entry_number},
    {"capacityBytes", ValueType::integer, "",
     [](const Node& value, LoadEntry& entry, ReadContext& context) {
       entry.capacity = read_figure(value, 1, max_capacity, context);
     }},
});

constexpr auto partition_figure_keys = std::to_array<KeyDefinition<LoadEntry>>({
    {"topic", ValueType::string, "",
     [](const Node& value, LoadEntry& entry, ReadContext& context) {
       entry.topic = read_topic_name(value, context);
     }},
    {"partition", ValueType::integer, "", read_entry_number},
    {"bytesInPerSecond", ValueType::integer, "",
     [](const Node& value, LoadEntry& entry, ReadContext& context) {
       entry.traffic.in = read_figure(value, 0, max_rate, context);
     }},
    {"bytesOutPerSecond", ValueType::integer, "",
     [](const Node& value, LoadEntry& entry, ReadContext& context) {
       entry.traffic.out = read_figure(value, 0, max_rate, context);
     }},
});

void read_broker_figures(const Node& list, LoadFigures& figures, ReadContext& context) {
  for (const Node& node : read_list(list, "a list of brokers", context)) {
    LoadEntry entry;
    if (!read_keys(node, broker_figure_keys, "a broker", entry, context)) continue;
    require_keys(node, {"id"}, context);
    if (entry.number && entry.capacity &&
        !figures.capacities.emplace(*entry.number, *entry.capacity).second)
      context.error(node, {fmt::format("broker {} is listed twice", *entry.number)});
  }
}

void read_partition_figures(const Node& list, LoadFigures& figures, ReadContext& context) {
  for (const Node& node : read_list(list, "a list of partitions", context)) {
    LoadEntry entry;
    if (!read_keys(node, partition_figure_keys, "a partition", entry, context)) continue;
    require_keys(node, {"topic", "partition"}, context);
    if (entry.topic && entry.number &&
        !figures.traffic[*entry.topic].emplace(*entry.number, entry.traffic).second)
      context.error(node, {fmt::format("{}-{} is listed twice", *entry.topic, *entry.number)});
  }
}

constexpr auto load_file_keys = std::to_array<KeyDefinition<LoadFigures>>({
    {"version", ValueType::integer, "",
     [](const Node& value, LoadFigures&, ReadContext& context) {
       read_format_version(value, context);
     }},
    {"brokers", ValueType::array, "", read_broker_figures},
    {"partitions", ValueType::array, "", read_partition_figures},
});

}  // namespace
}  // namespace topickeeper::spec

namespace topickeeper {

LoadFigures read_load_file(const std::string& path, Diagnostics& diagnostics) {
  LoadFigures figures;
  spec::read_document_file(
      path, diagnostics, [&](const spec::Node& document, spec::ReadContext& context) {
        spec::read_keys(document, spec::load_file_keys, "a JSON object", figures, context);
      });
  return figures;
}

}  // namespace topickeeper
