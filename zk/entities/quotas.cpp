#include "base/lookup.h"
#include "cluster/resources/entity_format.h"
#include "zk/entities/handler.h"
#include "zk/format/znodes.h"

namespace topickeeper::zk {
namespace {

constexpr std::string_view config_root = "/config/";

ConfigMap decode_quota(const ResourceKey& /*quota*/, const ConfigMap& stored) {
  ConfigMap config;
  for (const auto& [key, value] : stored) {
    if (!contains(entity_format::quota_keys, key)) continue;
    const auto number = entity_format::quota_number(value);
    config[key] = number ? entity_format::quota_text(*number) : value;
  }
  return config;
}

}  // namespace

const ConfigNodeHandler quota_handler{
    .kind = ResourceKind::quota,
    .patterns = {paths::user_configs + "/*", paths::user_configs + "/*/clients/*",
                 paths::client_configs + "/*", paths::ip_configs + "/*"},
    .entities_at =
        [](const std::string& path) {
          return std::vector<ResourceKey>{{ResourceKind::quota, path.substr(config_root.size())}};
        },
    .path_of = [](const ResourceKey& quota) { return std::string(config_root) + quota.name; },
    .decode = decode_quota,
    .encode = checked_changes};

}  // namespace topickeeper::zk
