#include "reconciler/daemon/webhook_relay.h"

#include <array>
#include <utility>

#include "base/lookup.h"
#include "cluster/store/webhook_entry.h"

namespace topickeeper {

bool WebhookRelay::step(Role role, const State* state, int64_t wall) {
  const bool is_received = std::exchange(is_received_, false);
  if (election_ && is_received && role.is_standby) election_->announce_webhook();
  const bool is_announced = election_ && election_->take_announced_webhook();
  must_store_ = role.awaits_lease && (must_store_ || is_received || is_announced);
  const bool is_stored = state && step_store(*state, wall);
  return is_announced || is_stored;
}

bool WebhookRelay::step_store(const State& state, int64_t wall) {
  const ResourceKey key = webhook_entry_key();
  const std::optional<std::string> stored = value_in(state.store_entries, key.name);
  if (must_store_) {
    const Write put = PutStoreEntry{key, stored, encode(WebhookEntry{wall})};
    // After any other failure, the holder's next poll finds the commit.
    must_store_ = writer_.write(std::array{put}).front().kind == WriteOutcome::Kind::stale;
  }
  return stored != std::exchange(stored_, stored);
}

}  // namespace topickeeper
