#include "base/lookup.h"
#include "cluster/resources/entity_format.h"
#include "kafka/admin/entities/handler.h"
#include "kafka/admin/entity_conversion.h"

namespace topickeeper::kafka {
namespace {

Result<EntityConfigs> to_quotas(const wire::DescribeClientQuotas::Response& reply) {
  if (!reply.status.ok()) return fail(reply.status.error("DescribeConfigs on the cluster"));
  EntityConfigs quotas;
  for (const auto& entry : reply.results) {
    const auto resource = quota_key(entry.entity);
    for (const auto& [key, number] : entry.values) {
      if (resource && contains(entity_format::quota_keys, key))
        quotas[*resource][key] = entity_format::quota_text(number);
    }
  }
  return quotas;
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

size_t quota_batch_size(const AlterConfig& alter) { return 2000 / (1 + alter.changes.size()); }

}  // namespace

const EntityHandler quota_handler{ResourceKind::quota,
                                  describe_with<wire::DescribeClientQuotas, to_quotas>,
                                  alter_quotas, quota_batch_size, "AlterConfigs on the cluster"};

}  // namespace topickeeper::kafka
