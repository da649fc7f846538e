#include "planner/resources/resource_type.h"

namespace topickeeper {

const ResourceType quota_type{
    .kind = ResourceKind::quota,
    .noun = "quota",
    .effect_if_undeclared = "the quota stays",
    .compare = [](ResourceDiff& diff, const State& state,
                  const Settings& settings) { compare_config(diff, state, {}, settings); },
    .actions = alter_config};

}  // namespace topickeeper
