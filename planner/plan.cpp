#include "planner/plan.h"

#include "base/overloaded.h"

namespace topickeeper {

std::string_view type_name(const Action& action) {
  return std::visit(Overloaded{
                        [](const CreateTopic&) { return "create-topic"; },
                        [](const AddPartitions&) { return "add-partitions"; },
                        [](const AlterConfig&) { return "alter-config"; },
                        [](const Reassign&) { return "reassign"; },
                        [](const CancelMoves&) { return "cancel-moves"; },
                        [](const DeleteTopic&) { return "delete-topic"; },
                        [](const ClaimTopic&) { return "claim-topic"; },
                        [](const ReleaseTopic&) { return "release-topic"; },
                        [](const RestoreThrottles&) { return "restore-throttles"; },
                        [](const PutRecord&) { return "put-record"; },
                    },
                    action);
}

std::string summarise(const Action& action) {
  return std::visit(
      Overloaded{
          [](const RestoreThrottles& restore) {
            return "restore the throttles of " + to_string(restore.resource);
          },
          [](const ClaimTopic& claim) { return "record the owner of topic " + claim.topic; },
          [](const ReleaseTopic& release) { return "give up topic " + release.topic; },
          [](const auto& write) { return describe(write); },
      },
      action);
}

}  // namespace topickeeper
