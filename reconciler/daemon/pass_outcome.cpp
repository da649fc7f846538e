#include "reconciler/daemon/pass_outcome.h"

#include <algorithm>
#include <functional>
#include <iterator>

namespace topickeeper {
namespace {

template <typename Item>
void complete_list(std::vector<Item>& items, const Scope& scope, const std::vector<Item>& earlier) {
  const auto is_outside = [&](const Item& item) { return !scope.selects(item.resource); };
  if (scope.changed) {
    std::erase_if(items, is_outside);
    std::ranges::copy_if(earlier, std::back_inserter(items), is_outside);
  }
  std::ranges::stable_sort(items, std::less(), &Item::resource);
}

}  // namespace

void PassOutcome::Differences::complete(const Scope& scope, const DaemonStatus& earlier) {
  complete_list(drift, scope, earlier.drift);
  complete_list(refusals, scope, earlier.refusals);
  complete_list(warnings, scope, earlier.warnings);
  complete_list(unmanaged, scope, earlier.unmanaged);
}

std::set<ResourceKey> differing_resources(const std::vector<Drift>& drift,
                                          const std::vector<Refusal>& refusals) {
  std::set<ResourceKey> resources;
  for (const Drift& one : drift) resources.insert(one.resource);
  for (const Refusal& refusal : refusals) resources.insert(refusal.resource);
  return resources;
}

}  // namespace topickeeper
