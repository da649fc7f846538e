#include "cluster/config/entity_catalogue.h"
#include "zk/entities/handler.h"
#include "zk/format/znodes.h"

namespace topickeeper::zk {

const ConfigNodeHandler broker_handler{
    .kind = ResourceKind::broker,
    .patterns = {paths::broker_configs + "/*"},
    .entities_at =
        [](const std::string& path) {
          return std::vector<ResourceKey>{{ResourceKind::broker, path.substr(path.rfind('/') + 1)}};
        },
    .path_of =
        [](const ResourceKey& broker) { return paths::child(paths::broker_configs, broker.name); },
    .decode =
        [](const ResourceKey& /*broker*/, const ConfigMap& stored) {
          ConfigMap safe = stored;
          std::erase_if(safe,
                        [](const auto& item) { return !is_harmless_broker_config(item.first); });
          return safe;
        },
    .encode = checked_changes};

}  // namespace topickeeper::zk
