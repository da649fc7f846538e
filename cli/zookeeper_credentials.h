#pragma once

#include <memory>

#include "base/environment.h"
#include "base/os/reloaded.h"
#include "cli/connection.h"
#include "zk/types.h"

namespace topickeeper {

// Reads the files, and fails if this build cannot use them. It contacts no server.
Result<std::shared_ptr<Reloaded<zk::Credentials>>> load_zookeeper_credentials(
    const ZooKeeperFiles& paths, const Environment& environment);

}  // namespace topickeeper
