#include "base/encoding.h"
#include "base/lookup.h"
#include "cluster/resources/scram_user.h"
#include "zk/entities/handler.h"
#include "zk/format/znodes.h"

// A credential is one key, named after its mechanism, in the node that also has the user's quota.
namespace topickeeper::zk {
namespace {

std::vector<ResourceKey> scram_users_at(const std::string& path) {
  const std::string name = desanitise(path.substr(path.rfind('/') + 1));
  return transformed(scram_mechanisms, [&](std::string_view mechanism) {
    return key_of(ScramUser{name, std::string(mechanism)});
  });
}

std::string scram_user_path(const ResourceKey& key) {
  return paths::child(paths::user_configs, sanitise(scram_user(key).value_or(ScramUser()).name));
}

ConfigMap decode_scram_user(const ResourceKey& key, const ConfigMap& stored) {
  const auto user = scram_user(key);
  return user && stored.contains(user->mechanism) ? scram_credential_set : ConfigMap();
}

Result<std::vector<ConfigChange>> encode_scram_user(const AlterConfig& alter) {
  const auto user = scram_user(alter.resource);
  if (!user) return fail("Kafka has no such SCRAM mechanism");
  if (!alter.password) return std::vector<ConfigChange>{{user->mechanism}};
  return derive_keys(*user, *alter.password).map([&](const ScramKeys& keys) {
    return std::vector<ConfigChange>{
        {.key = user->mechanism,
         .to = fmt::format("salt={},stored_key={},server_key={},iterations={}",
                           to_base64(keys.salt), to_base64(keys.stored_key),
                           to_base64(keys.server_key), scram_iterations)}};
  });
}

}  // namespace

const ConfigNodeHandler scram_user_handler{ResourceKind::scram_user, {paths::user_configs + "/*"},
                                           scram_users_at,           scram_user_path,
                                           decode_scram_user,        encode_scram_user};

}  // namespace topickeeper::zk
