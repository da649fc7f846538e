#include "base/text.h"
#include "cluster/resources/entity_format.h"
#include "kafka/admin/entity_conversion.h"
#include "kafka/admin/read/entities.h"
#include "kafka/admin/write/requests.h"
#include "kafka/wire/messages/configs.h"

namespace topickeeper::kafka {
namespace {

wire::Status status_of(const wire::CreateAcls::CreationResult& result) { return result.status; }

wire::Status status_of(const wire::DeleteAcls::FilterResult& result) {
  for (const auto& match : result.matches) {
    if (!match.status.ok()) return match.status;
  }
  return result.status;
}

// Sends the writes after which the binding's config is `wanted`, which is `acl_granted` or empty.
template <typename Request>
Result<void> send_acls(Client& client, WritesOf<AlterConfig> writes, const ConfigMap& wanted,
                       ByName<wire::Status>& statuses) {
  Request request;
  std::vector<std::string> names;
  for (const AlterConfig* alter : writes) {
    const auto acl = to_wire_acl(alter->resource);
    if (!acl || with_changes(acl_granted, alter->changes) != wanted) continue;
    request.acls.push_back(*acl);
    names.push_back(alter->resource.name);
  }
  if (names.empty()) return {};
  const auto reply = client.send(client.controller(), std::move(request));
  if (!reply) return fail(reply.error());
  if (reply->results.size() != names.size()) return fail("the broker's reply left out some ACLs");
  for (size_t i = 0; i < names.size(); ++i) statuses[names[i]] = status_of(reply->results[i]);
  return {};
}

Result<wire::AlterClientQuotas::Entry> quota_entry(const AlterConfig& alter) {
  wire::AlterClientQuotas::Entry entry{to_wire_entity(alter.resource)};
  for (const auto& [key, from, to] : alter.changes) {
    const auto number = entity_format::quota_number(to.value_or("0"));
    if (!number) return fail(ErrorCode::invalid_input, "the value of {} is not a number", key);
    entry.changes.push_back({.value = {key, *number}, .remove = !to});
  }
  return entry;
}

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

Statuses alter_quotas(Client& client, WritesOf<AlterConfig> writes) {
  ByName<wire::Status> statuses;
  wire::AlterClientQuotas request;
  for (const AlterConfig* alter : writes) {
    if (auto entry = quota_entry(*alter)) {
      request.entries.push_back(std::move(*entry));
    } else {
      statuses[alter->resource.name] = {wire::code::invalid_request, entry.error().message};
    }
  }
  if (request.entries.empty()) return statuses;
  const auto reply = client.send(client.controller(), std::move(request));
  if (!reply) return fail(reply.error());
  for (const auto& [status, entity] : reply->results) {
    if (const auto key = quota_key(entity)) statuses[key->name] = status;
  }
  return statuses;
}

// Creates before it deletes, so that replacing one binding with another leaves no gap in access.
Statuses alter_acls(Client& client, WritesOf<AlterConfig> writes) {
  ByName<wire::Status> statuses;
  // This status stays only for a binding that neither request includes.
  for (const AlterConfig* alter : writes)
    statuses[alter->resource.name] = {wire::code::invalid_request, "Kafka has no such ACL"};
  Result<void> sent = send_acls<wire::CreateAcls>(client, writes, acl_granted, statuses);
  if (sent) sent = send_acls<wire::DeleteAcls>(client, writes, {}, statuses);
  if (!sent) return fail(sent.error());
  return statuses;
}

}  // namespace

Statuses send_writes(Client& client, WritesOf<AlterConfig> writes) {
  const ResourceKind kind = writes.front()->resource.kind;
  if (kind == ResourceKind::broker) return alter_broker_config(client, *writes.front());
  if (kind == ResourceKind::quota) return alter_quotas(client, writes);
  if (kind == ResourceKind::acl) return alter_acls(client, writes);
  return alter_topic_configs(client, writes);
}

}  // namespace topickeeper::kafka
