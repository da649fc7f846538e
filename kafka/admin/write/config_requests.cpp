#include "base/text.h"
#include "kafka/admin/read/entities.h"
#include "kafka/admin/write/requests.h"
#include "kafka/wire/messages/configs.h"

namespace topickeeper::kafka {
namespace {

wire::IncrementalAlterConfigs::Resource resource_to_alter(wire::ConfigResource type,
                                                          std::string name,
                                                          const AlterConfig& alter) {
  using Request = wire::IncrementalAlterConfigs;
  Request::Resource resource{type, std::move(name)};
  for (const auto& [key, from, to] : alter.changes)
    resource.changes.push_back({key, to ? Request::set : Request::remove, to});
  return resource;
}

Statuses alter_topic_configs(Client& client, WritesOf<AlterConfig> writes) {
  wire::IncrementalAlterConfigs request;
  for (const AlterConfig* alter : writes)
    request.resources.push_back(
        resource_to_alter(wire::ConfigResource::topic, alter->resource.name, *alter));
  return send_to_controller(client, std::move(request));
}

Statuses alter_broker_config(Client& client, const AlterConfig& alter) {
  const std::string& name = alter.resource.name;
  const BrokerId broker = alter.resource == default_broker_key()
                              ? client.controller()
                              : static_cast<BrokerId>(parse_integer(name).value_or(-1));
  const auto resource =
      resource_to_alter(wire::ConfigResource::broker, broker_resource_name(alter.resource), alter);
  const auto reply = client.send(broker, wire::IncrementalAlterConfigs{{resource}});
  if (!reply) return fail(reply.error());
  ByName<wire::Status> statuses;
  if (!reply->results.empty()) statuses[name] = reply->results.front().status;
  return statuses;
}

}  // namespace

Statuses send_writes(Client& client, WritesOf<AlterConfig> writes) {
  const ResourceKind kind = writes.front()->resource.kind;
  if (kind == ResourceKind::broker) return alter_broker_config(client, *writes.front());
  if (const EntityHandler* handler = find_handler(kind)) return handler->alter(client, writes);
  return alter_topic_configs(client, writes);
}

}  // namespace topickeeper::kafka
