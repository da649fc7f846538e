#include "cli/console.h"

#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {

namespace {

std::pair<std::string, std::string> key_and_value(const std::string& property) {
  const size_t equals = property.find('=');
  return {property.substr(0, equals),
          equals == std::string::npos ? "" : property.substr(equals + 1)};
}

}  // namespace

void ConsoleFlags::declare(Flags& flags, const std::string& role,
                           std::span<const std::string_view> switches) {
  flags.push_back({"--topic", "TOPIC", "The topic, which must exist", &topic});
  flags.push_back({"--property", "KEY=VALUE",
                   fmt::format("{} or key.separator (repeatable)", fmt::join(switches, ", ")),
                   &properties});
  add_alias(flags, "--property", role == "producer" ? "--reader-property" : "--formatter-property");
  flags.push_back({"--command-property", "KEY=VALUE", "A property of the client (repeatable)",
                   &client_properties});
  add_alias(flags, "--command-property", "--" + role + "-property");
  workspace.declare_settings(flags);
  connection.declare(flags);
  flags.push_back({.name = "--" + role + ".config",
                   .value_name = "FILE",
                   .help = "Kafka's older name for --command-config",
                   .target = &client_config,
                   .excludes = {"--command-config"}});
}

Result<LineFormat> ConsoleFlags::line_format(std::span<const std::string_view> switches) const {
  LineFormat format;
  for (const std::string& property : properties) {
    const auto [key, value] = key_and_value(property);
    if (const auto known = std::ranges::find(switches, key); known != switches.end()) {
      format.switched_on.erase(*known);
      if (lower_case(value) == "true") {
        format.switched_on.insert(*known);
      } else if (lower_case(value) != "false") {
        return fail("{} must be true or false", key);
      }
    } else if (key == "key.separator") {
      if (value.empty()) return fail("key.separator is empty");
      format.separator = value;
    } else {
      return fail({fmt::format("the property {} is not supported", printable(key)),
                   fmt::format("there are {} and key.separator", fmt::join(switches, ", "))});
    }
  }
  return format;
}

Result<kafka::ConsoleOptions> ConsoleFlags::locate_topic(const Context& context,
                                                         TopicAccess access) const {
  if (topic.empty()) return fail("--topic is required");
  if (auto valid = check_topic_name(topic); !valid) return fail(valid.error());
  const auto settings = workspace.read_settings(context.printer);
  if (!settings) return fail(settings.error());
  if (access == TopicAccess::write && is_internal_topic(topic, settings->store_topic))
    return fail("produce does not write to internal topics");
  ConnectionFlags chosen = connection;
  if (!client_config.empty()) chosen.command_config = client_config;
  if (chosen.command_config.empty()) chosen.command_config = settings->command_config;
  const auto opened = chosen.open(context, *settings);
  if (!opened) return fail(opened.error());
  const auto state = opened->backend.reader->read_resources(std::array{topic_key(topic)});
  if (!state) return fail(state.error());
  if (auto same = check_cluster_id(*state, settings->cluster_ids); !same) return fail(same.error());
  const auto ports = opened->open_broker_ports(*state);
  if (!ports) return fail(ports.error());
  // ZooKeeper shows a new topic a moment before the brokers do.
  const Duration wait = state->topics.contains(topic) ? opened->timeout : Duration();
  const auto partitions = ports->offset_reader->count_partitions(topic, wait);
  if (!partitions) return fail(partitions.error());
  return kafka::ConsoleOptions{
      .brokers = kafka::bootstrap_servers_for(opened->brokers, *state),
      .properties_file = chosen.command_config,
      .properties = transformed(client_properties, key_and_value),
      .security = opened->brokers.security,
      .timeout = opened->timeout,
      .topic = topic,
      .partitions = *partitions,
      .allows_idempotence = ports->allows_idempotence,
      .warn = [&context](std::string_view text) { context.printer.plain_warning(text); }};
}

}  // namespace topickeeper
