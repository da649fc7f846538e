#include "reconciler/daemon/live_status.h"

namespace topickeeper {

std::shared_ptr<const DaemonStatus> up_to_date(std::shared_ptr<const DaemonStatus> published,
                                               const LiveStatus& live) {
  const bool may_lead = live.is_elected && !live.stuck;
  const auto& election_problem = live.stuck ? live.stuck : live.election_problem;
  // A large status is slow to copy.
  if ((may_lead || !published->leader) && !election_problem && !live.outage) return published;

  auto status = std::make_shared<DaemonStatus>(*published);
  status->leader = status->leader && may_lead;
  for (OwnerStatus& owner : status->owners) owner.is_leased = owner.is_leased && may_lead;
  if (election_problem) status->election_problem = election_problem;
  if (live.stuck || live.outage) status->sync = SyncState::error;
  if (live.outage && !status->cluster_problem) status->cluster_problem = live.outage;
  if (live.outage && status->health && !status->health->error) {
    status->health = std::make_shared<const HealthReport>(
        HealthReport{.at = status->health->at, .error = live.outage});
  }
  return status;
}

}  // namespace topickeeper
