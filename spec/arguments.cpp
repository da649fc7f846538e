#include "spec/arguments.h"

#include "base/text.h"
#include "cluster/config/entity_catalogue.h"
#include "spec/reading/topic_values.h"

namespace topickeeper {
namespace {

spec::Node argument_node(std::string_view text) {
  return {spec::Kind::scalar, {}, text.data(), text.size()};
}

std::string_view without_brackets(std::string_view value) {
  const bool is_list = value.starts_with('[') && value.ends_with(']');
  return is_list ? value.substr(1, value.size() - 2) : value;
}

std::optional<std::string> read_argument_value(ResourceKind kind, std::string_view key,
                                               std::string_view value, spec::ReadContext& context) {
  const spec::Node node = argument_node(value);
  if (kind != ResourceKind::topic)
    return context.accept(node, normalise_entity_config(kind, key, value));
  if (!spec::check_config_key(argument_node(key), context)) return std::nullopt;
  return spec::read_config_value(key, node, context);
}

void read_removed_key(std::string_view key, DesiredConfig& config,
                      spec::DiagnosticCollector& collector) {
  if (!spec::is_well_formed_config_key(key)) {
    collector.error({}, {"--delete-config takes keys, without values"});
  } else if (is_sensitive_config(key)) {
    collector.error({}, {fmt::format("{} is a secret, which this command never touches", key),
                         sensitive_config_hint(key)});
  } else if (config.values.contains(key)) {
    collector.error({}, {fmt::format("{} is both set and deleted", key)});
  }
  config.removals.emplace(key);
}

DesiredConfig read_config_arguments(ResourceKind kind, const ConfigArguments& arguments,
                                    spec::ReadContext& context) {
  DesiredConfig config{.mode = DesiredConfig::Mode::merge};
  for (const std::string_view setting : arguments.set) {
    const size_t equals = setting.find('=');
    if (equals == std::string_view::npos) {
      // Do not repeat the text, since it may be part of a password.
      context.collector.error(
          {}, {"each config must be written as key=value", "write a list as key=[a,b]"});
      continue;
    }
    const std::string key(trim(setting.substr(0, equals)));
    const auto value =
        read_argument_value(kind, key, without_brackets(trim(setting.substr(equals + 1))), context);
    if (value) config.values[key] = {*value};
  }
  for (const std::string& keys : arguments.removed) {
    for (const std::string_view key : split(keys, ','))
      read_removed_key(trim(key), config, context.collector);
  }
  return config;
}

}  // namespace

std::vector<std::string> split_config_list(std::string_view list) {
  std::vector<std::string> settings(1);
  bool in_brackets = false;
  for (const char c : list) {
    if (c == '[' || c == ']') in_brackets = c == '[';
    if (c == ',' && !in_brackets) {
      settings.emplace_back();
    } else {
      settings.back() += c;
    }
  }
  if (settings.size() > 1 && settings.back().empty()) settings.pop_back();
  return settings;
}

TopicSpec read_topic_arguments(const TopicArguments& arguments,
                               std::span<const std::string> extra_configs,
                               Diagnostics& diagnostics) {
  spec::DiagnosticCollector collector;
  spec::ReadContext context{nullptr, collector, extra_configs};
  TopicSpec topic{.config = read_config_arguments(ResourceKind::topic, arguments.config, context)};
  if (!arguments.partitions.empty())
    topic.partitions = spec::read_partitions(argument_node(arguments.partitions), context);
  if (!arguments.replication_factor.empty()) {
    topic.replication_factor =
        spec::read_replication_factor(argument_node(arguments.replication_factor), context);
  }
  if (!arguments.assignment.empty())
    topic.assignment = spec::read_assignment(argument_node(arguments.assignment), context);
  diagnostics = std::move(collector).sorted();
  return topic;
}

DesiredConfig read_entity_arguments(ResourceKind kind, const ConfigArguments& arguments,
                                    Diagnostics& diagnostics) {
  spec::DiagnosticCollector collector;
  spec::ReadContext context{nullptr, collector};
  DesiredConfig config = read_config_arguments(kind, arguments, context);
  diagnostics = std::move(collector).sorted();
  return config;
}

}  // namespace topickeeper
