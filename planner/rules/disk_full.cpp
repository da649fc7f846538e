#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "planner/rules/checks.h"

namespace topickeeper::checks {

RuleViolations disk_full(const ResourceDiff& diff, const ProposedMoves& proposed,
                         const RuleContext& context) {
  DiskRoom room = proposed.room;
  for (const Move& move : proposed.moves)
    reserve_room(diff.resource.name, move, context.state, room);
  std::vector<std::string> overfilled;
  for (const auto& [id, left] : room) {
    if (left >= 0 || left == proposed.room.at(id)) continue;
    overfilled.push_back(fmt::format("broker {} past it by {}", id, rough_size(-left)));
  }
  if (overfilled.empty()) return {};
  return {{.message = fmt::format("maxDiskUse is {}, and moving {} would take {}",
                                  rough_percentage(context.options.settings.max_disk_use),
                                  diff.subject(), join_some(overfilled)),
           .hint = "add a broker or a disk, or free some space",
           .where = diff.topic.where_replicas(),
           .needs_explicit_waiver = true}};
}

}  // namespace topickeeper::checks
