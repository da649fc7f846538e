#include "kafka/admin/write/entity_requests.h"

#include "base/text.h"
#include "cluster/resources/entity_format.h"
#include "kafka/admin/entity_conversion.h"
#include "kafka/wire/messages/configs.h"

namespace topickeeper::kafka {
namespace {

wire::Status status_in(const wire::CreateAcls::Created& created) { return created.status; }

wire::Status status_in(const wire::DeleteAcls::Deleted& deleted) {
  for (const auto& match : deleted.matches) {
    if (!match.status.ok()) return match.status;
  }
  return deleted.status;
}

// Sends those of `changes` that leave their binding's config as `wanted`.
template <typename Request>
Result<void> send_acls(Client& client, Changes<AlterConfig> changes, const ConfigMap& wanted,
                       ByName<wire::Status>& statuses) {
  Request request;
  std::vector<std::string> names;
  for (const AlterConfig* alter : changes) {
    const auto acl = acl_fields(alter->resource);
    if (!acl || with_changes(acl_granted, alter->changes) != wanted) continue;
    request.acls.push_back(*acl);
    names.push_back(alter->resource.name);
  }
  if (names.empty()) return {};
  const auto reply = client.ask(client.controller(), std::move(request));
  if (!reply) return fail(reply.error());
  if (reply->results.size() != names.size()) return fail("the broker's reply left out some ACLs");
  for (size_t i = 0; i < names.size(); ++i) statuses[names[i]] = status_in(reply->results[i]);
  return {};
}

Result<wire::AlterClientQuotas::Entry> quota_entry(const AlterConfig& alter) {
  wire::AlterClientQuotas::Entry entry{quota_parts(alter.resource)};
  for (const auto& [key, from, to] : alter.changes) {
    const auto number = entity_format::quota_number(to.value_or("0"));
    if (!number) return fail("the value of {} is not a number", key);
    entry.changes.push_back({{key, *number}, !to});
  }
  return entry;
}

}  // namespace

Statuses send_broker_change(Client& client, const AlterConfig& alter) {
  using Request = wire::IncrementalAlterConfigs;
  const std::string& name = alter.resource.name;
  const bool is_default = name == default_entity;
  Request::Resource resource{wire::broker_resource, is_default ? "" : name};
  for (const auto& [key, from, to] : alter.changes)
    resource.changes.push_back({key, to ? Request::set : Request::remove, to});
  const BrokerId broker =
      is_default ? client.controller() : static_cast<BrokerId>(parse_integer(name).value_or(-1));
  const auto reply = client.ask(broker, Request{{resource}});
  if (!reply) return fail(reply.error());
  ByName<wire::Status> statuses;
  if (!reply->resources.empty()) statuses[name] = reply->resources.front().status;
  return statuses;
}

Statuses send_quota_changes(Client& client, Changes<AlterConfig> changes) {
  ByName<wire::Status> statuses;
  wire::AlterClientQuotas request;
  for (const AlterConfig* alter : changes) {
    if (auto entry = quota_entry(*alter)) {
      request.entries.push_back(std::move(*entry));
    } else {
      statuses[alter->resource.name] = {wire::code::invalid_request, entry.error().message};
    }
  }
  if (request.entries.empty()) return statuses;
  const auto reply = client.ask(client.controller(), std::move(request));
  if (!reply) return fail(reply.error());
  for (const auto& [status, entity] : reply->entries) {
    if (const auto key = quota_key(entity)) statuses[key->name] = status;
  }
  return statuses;
}

Statuses send_acl_changes(Client& client, Changes<AlterConfig> changes) {
  ByName<wire::Status> statuses;
  // This stands for those that neither request takes.
  for (const AlterConfig* alter : changes)
    statuses[alter->resource.name] = {wire::code::invalid_request, "Kafka has no such ACL"};
  Result<void> sent = send_acls<wire::CreateAcls>(client, changes, acl_granted, statuses);
  if (sent) sent = send_acls<wire::DeleteAcls>(client, changes, {}, statuses);
  if (!sent) return fail(sent.error());
  return statuses;
}

}  // namespace topickeeper::kafka
