#include "planner/plan.h"

#include "base/overloaded.h"

namespace topickeeper {

std::string_view type_name(const Action& action) {
  return std::visit(Overloaded{
                        [](const CreateTopic&) { return "create-topic"; },
                        [](const AddPartitions&) { return "add-partitions"; },
                        [](const AlterConfig&) { return "alter-config"; },
                        [](const Reassign&) { return "reassign"; },
                        [](const DeleteTopic&) { return "delete-topic"; },
                        [](const RestoreThrottles&) { return "restore-throttles"; },
                    },
                    action);
}

std::string summarise(const Action& action) {
  return std::visit(Overloaded{
                        [](const RestoreThrottles& restore) {
                          return "restore the throttles of " + to_string(restore.resource);
                        },
                        [](const auto& write) { return describe(write); },
                    },
                    action);
}

}  // namespace topickeeper
