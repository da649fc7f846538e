#pragma once

#include <string>
#include <vector>

#include "zk/client/client.h"

namespace topickeeper::zk {

// Implements `Reader::list_undeclarable`.
std::vector<std::string> find_undeclarable(Client& client);

}  // namespace topickeeper::zk
