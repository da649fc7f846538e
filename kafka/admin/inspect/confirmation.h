#pragma once

#include <functional>
#include <span>
#include <vector>

#include "cluster/ports.h"
#include "kafka/admin/client.h"

namespace topickeeper::kafka {

// Implements `Inspector::confirm`. It connects only if some write needs confirming.
std::vector<Confirmation> confirm_writes(const std::function<Result<Client*>()>& connect,
                                         std::span<const Write* const> writes, const State& stored);

}  // namespace topickeeper::kafka
