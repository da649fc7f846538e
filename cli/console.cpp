#include "cli/console.h"

#include <array>

#include "base/lookup.h"
#include "base/text.h"
#include "cli/line_properties.h"

namespace topickeeper {

void ConsoleFlags::declare(Flags& flags, const std::string& example) {
  flags.push_back({"--topic", "TOPIC", "The topic, which must exist", &topic});
  flags.push_back({"--property", "KEY=VALUE",
                   "The format of a line, such as " + example + " (repeatable)", &properties});
  flags.push_back({"--command-property", "KEY=VALUE", "A property of the client (repeatable)",
                   &client_properties});
  workspace.declare_settings(flags);
  connection.declare(flags);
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
      .stores_headers = ports->stores_headers,
      .warn = [&context](std::string_view text) { context.printer.plain_warning(text); }};
}

}  // namespace topickeeper
