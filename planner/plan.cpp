#include "planner/plan.h"

#include "base/lookup.h"
#include "base/overloaded.h"
#include "base/text.h"

namespace topickeeper {

std::string_view type_name(const Action& action) {
  return std::visit(Overloaded{
                        [](const CreateTopic&) { return "create-topic"; },
                        [](const AddPartitions&) { return "add-partitions"; },
                        [](const AlterConfig&) { return "alter-config"; },
                        [](const DeleteTopic&) { return "delete-topic"; },
                    },
                    action);
}

std::string summarise(const Action& action) {
  return std::visit(Overloaded{
                        [](const CreateTopic&) { return std::string("create"); },
                        [](const AddPartitions& add) {
                          return "add " + counted(count_of(add.added), "partition");
                        },
                        [](const AlterConfig& alter) {
                          std::vector<std::string> keys;
                          keys.reserve(alter.changes.size());
                          for (const ConfigChange& change : alter.changes)
                            keys.push_back(change.key);
                          return "change " + join_some(keys);
                        },
                        [](const DeleteTopic&) { return std::string("delete"); },
                    },
                    action);
}

}  // namespace topickeeper
