#pragma once

#include <string>
#include <vector>

#include "kafka/admin/client.h"

namespace topickeeper::kafka {

// Implements `Reader::list_undeclarable`.
std::vector<std::string> find_undeclarable(Client& client);

}  // namespace topickeeper::kafka
