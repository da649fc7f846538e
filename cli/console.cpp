#include "cli/console.h"

#include "base/text.h"

namespace topickeeper {

void ConsoleFlags::declare(Flags& flags, const std::string& role, const std::string& key_property) {
  flags.push_back({"--topic", "TOPIC", "The topic, which must exist", &topic});
  flags.push_back({"--property", "KEY=VALUE",
                   key_property + "=true or key.separator=TEXT (repeatable)", &properties});
  workspace.declare_settings(flags);
  connection.declare(flags);
  flags.push_back({.name = "--" + role + ".config",
                   .value_name = "FILE",
                   .help = "Kafka's older name for --command-config",
                   .target = &client_config,
                   .excludes = {"--command-config"}});
}

Result<KeyFormat> ConsoleFlags::key_format(const std::string& key_property) const {
  KeyFormat format;
  for (const std::string& property : properties) {
    const size_t equals = property.find('=');
    const std::string key = property.substr(0, equals);
    const std::string value = equals == std::string::npos ? "" : property.substr(equals + 1);
    if (key == key_property) {
      format.has_key = lower_case(value) == "true";
      if (!format.has_key && lower_case(value) != "false")
        return fail("{} must be true or false", key);
    } else if (key == "key.separator") {
      if (value.empty()) return fail("key.separator is empty");
      format.separator = value;
    } else {
      return fail({fmt::format("the property {} is not supported", printable(key)),
                   fmt::format("there are {} and key.separator", key_property)});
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
      .security = opened->brokers.security,
      .timeout = opened->timeout,
      .topic = topic,
      .partitions = *partitions,
      .allows_idempotence = ports->allows_idempotence,
      .warn = [&context](std::string_view text) { context.printer.plain_warning(text); }};
}

}  // namespace topickeeper
