#include <algorithm>

#include "cluster/resources/scram_user.h"
#include "kafka/admin/entities/handler.h"
#include "kafka/wire/messages/scram.h"

namespace topickeeper::kafka {
namespace {

Result<EntityConfigs> to_scram_users(const wire::DescribeUserScramCredentials::Response& reply) {
  constexpr std::string_view required_acl = "Describe on the cluster";
  if (!reply.status.ok()) return fail(reply.status.error(required_acl));
  EntityConfigs users;
  for (const auto& [name, status, credentials] : reply.results) {
    if (!status.ok()) return fail(status.error(required_acl));
    for (const auto& [code] : credentials) {
      if (code >= 1 && code <= std::ssize(scram_mechanisms))
        users[key_of(ScramUser{name, std::string(scram_mechanisms.at(code - 1))})] =
            scram_credential_set;
    }
  }
  return users;
}

Statuses alter_scram_user(Client& client, WritesOf<AlterConfig> writes) {
  const AlterConfig& alter = *writes.front();
  const auto user = scram_user(alter.resource);
  if (!user) return fail(ErrorCode::invalid_input, "Kafka has no such SCRAM mechanism");
  const auto code = static_cast<int8_t>(std::ranges::find(scram_mechanisms, user->mechanism) -
                                        scram_mechanisms.begin() + 1);
  wire::AlterUserScramCredentials request;
  if (alter.password) {
    const auto keys = derive_keys(*user, *alter.password);
    if (!keys) return fail(keys.error());
    request.upsertions.push_back(
        {user->name, code, scram_iterations, {keys->salt}, {keys->salted_password}});
  } else {
    request.deletions.push_back({user->name, code});
  }
  const auto reply = client.send(client.controller(), std::move(request));
  if (!reply) return fail(reply.error());
  ByName<wire::Status> statuses;
  for (const auto& [status] : reply->results) statuses[alter.resource.name] = status;
  return statuses;
}

// Two credentials of one user cannot share a request.
size_t scram_batch_size(const AlterConfig& /*alter*/) { return 1; }

}  // namespace

const EntityHandler scram_user_handler{
    ResourceKind::scram_user, describe_with<wire::DescribeUserScramCredentials, to_scram_users>,
    alter_scram_user, scram_batch_size, "Alter on the cluster"};

}  // namespace topickeeper::kafka
