#include "planner/plan.h"

#include <array>

#include "base/overloaded.h"

namespace topickeeper {
namespace {

// By ResourceKind.
constexpr std::array claim_names = {"claim-topic", "claim-broker", "claim-record",
                                    "claim-quota", "claim-acl",    "claim-scram-user"};
constexpr std::array disown_names = {"release-topic", "release-broker", "release-record",
                                     "release-quota", "release-acl",    "release-scram-user"};

}  // namespace

AlterConfig RestoreThrottles::changes() const {
  AlterConfig alter = writes.config.value_or(AlterConfig());
  std::erase_if(alter.changes, std::mem_fn(&ConfigChange::is_unchanged));
  return alter;
}

std::string_view type_name(const Action& action) {
  return std::visit(Overloaded{
                        [](const CreateTopic&) { return "create-topic"; },
                        [](const AddPartitions&) { return "add-partitions"; },
                        [](const AlterConfig& alter) {
                          if (alter.resource.kind == ResourceKind::scram_user)
                            return "delete-scram-user";
                          if (alter.resource.kind != ResourceKind::acl || alter.changes.empty())
                            return "alter-config";
                          return alter.changes.front().to ? "create-acl" : "delete-acl";
                        },
                        [](const Reassign&) { return "reassign"; },
                        [](const CancelMoves&) { return "cancel-moves"; },
                        [](const DeleteTopic&) { return "delete-topic"; },
                        [](const Claim& claim) {
                          return claim_names.at(static_cast<size_t>(claim.resource.kind));
                        },
                        [](const Disown& disown) {
                          return disown_names.at(static_cast<size_t>(disown.resource.kind));
                        },
                        [](const RestoreThrottles&) { return "restore-throttles"; },
                        [](const PutStoreEntry&) { return "put-record"; },
                        [](const ElectLeaders&) { return "elect-leaders"; },
                        [](const WritePassword&) { return "write-password"; },
                    },
                    action);
}

WriteStage stage_of(const Action& action) {
  if (const auto* alter = std::get_if<AlterConfig>(&action)) return alter->stage;
  return std::holds_alternative<Reassign>(action) ? WriteStage::moves : WriteStage::unordered;
}

bool concerns_ownership(const Action& action) {
  return std::holds_alternative<Claim>(action) || std::holds_alternative<Disown>(action);
}

void Plan::add(Action action) {
  ResourceKey resource = resource_of(action);
  if (changes.empty() || changes.back().resource != resource)
    changes.push_back({std::move(resource)});
  changes.back().actions.push_back(std::move(action));
}

std::string summarise(const Action& action) {
  return std::visit(
      Overloaded{
          [](const RestoreThrottles& restore) {
            return "restore the throttles of " + to_string(restore.resource);
          },
          [](const Claim& claim) { return "record the owner of " + to_string(claim.resource); },
          [](const Disown& disown) { return "give up " + to_string(disown.resource); },
          [](const WritePassword& write) {
            return "write the password of " + to_string(write.resource);
          },
          [](const auto& write) { return describe(write); },
      },
      action);
}

}  // namespace topickeeper
