#pragma once

#include <memory>

#include "cluster/groups.h"
#include "kafka/admin/client.h"

namespace topickeeper::kafka {

std::shared_ptr<OffsetReader> make_offset_reader(std::shared_ptr<Client> client);

}  // namespace topickeeper::kafka
