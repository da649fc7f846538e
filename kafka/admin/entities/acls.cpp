#include "kafka/admin/entities/handler.h"
#include "kafka/admin/entity_conversion.h"

namespace topickeeper::kafka {
namespace {

Result<EntityConfigs> to_acls(const wire::DescribeAcls::Response& reply) {
  if (reply.status.code == wire::code::security_disabled) {
    return fail({"the cluster has no authorizer (SECURITY_DISABLED)",
                 "set authorizer.class.name on the brokers", ErrorCode::disabled});
  }
  if (!reply.status.ok()) return fail(reply.status.error("Describe on the cluster"));
  EntityConfigs acls;
  for (const wire::Acl& acl : reply.acls()) {
    if (const auto key = acl_key(acl)) acls[*key] = acl_granted;
  }
  return acls;
}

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

// The controller matches each delete against all its ACLs, and is blocked while it does.
size_t acl_batch_size(const AlterConfig& alter) {
  return with_changes(acl_granted, alter.changes).empty() ? 50 : 250;
}

}  // namespace

const EntityHandler acl_handler{ResourceKind::acl, describe_with<wire::DescribeAcls, to_acls>,
                                alter_acls, acl_batch_size, "Alter on the cluster"};

}  // namespace topickeeper::kafka
