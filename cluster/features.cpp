#include "cluster/features.h"

#include <algorithm>
#include <array>

#include "base/lookup.h"
#include "cluster/config/definitions.h"

namespace topickeeper {
namespace {

bool is_in_every_release(std::string_view key) {
  const catalogue::Definition* definition = catalogue::find_definition(key);
  return definition && definition->since <= KafkaVersion{1, 1} && !definition->removed;
}

}  // namespace

std::string_view to_string(Feature feature) {
  constexpr auto names = std::to_array<std::string_view>(
      {"create topics", "leave counts to the broker", "add partitions", "delete topics",
       "read configs", "change configs", "move replicas", "elect leaders", "read sizes",
       "read replica lists"});
  return names.at(static_cast<size_t>(feature));
}

Result<void> Features::check(Feature feature) const {
  const Error* why = find_in(missing, feature);
  if (!why) return {};
  return fail({fmt::format("topickeeper cannot {} here: {}", to_string(feature), why->message),
               why->hint, ErrorCode::unsupported});
}

bool Features::may_ignore(const std::string& key) const {
  return !has(Feature::describe_configs) ||
         (unlisted_configs.contains(key) &&
          std::ranges::any_of(unlisted_configs, is_in_every_release));
}

bool Features::has_throttles() const {
  return has(Feature::alter_configs) && !may_ignore("follower.replication.throttled.replicas");
}

}  // namespace topickeeper
