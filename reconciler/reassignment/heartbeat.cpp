#include "reconciler/reassignment/heartbeat.h"

#include <array>
#include <cstdlib>
#include <utility>

#include "base/lookup.h"
#include "cluster/store/entries.h"

namespace topickeeper {

Heartbeat::Heartbeat(Backend backend, const std::string& runner_id)
    : backend_(std::move(backend)), key_(heartbeat_entry_key(runner_id)) {}

Result<void> Heartbeat::renew(int64_t now) {
  // The wall clock can also jump backwards.
  if (renewed_at_ && std::abs(now - *renewed_at_) < heartbeat_interval.count()) return {};
  Result<void> written = put(encode(HeartbeatEntry{now + heartbeat_lifetime.count()}));
  if (written) renewed_at_ = now;
  return renewed_at_ ? Result<void>() : written;
}

void Heartbeat::release() {
  if (std::exchange(renewed_at_, {})) std::ignore = put(std::nullopt);
}

// It does not use the write queue, where each beat would count as progress of the other writes.
Result<void> Heartbeat::put(std::optional<std::string> value) {
  const Result<State> fresh = backend_.reader->read_resources(std::array{key_});
  if (!fresh) return fail(fresh.error());
  const std::array<Write, 1> write = {
      PutStoreEntry{key_, value_in(fresh->store_entries, key_.name), std::move(value)}};
  const auto [kind, reason] = backend_.writer->write(write).front();
  if (kind == WriteOutcome::Kind::accepted) return {};
  return fail(kind == WriteOutcome::Kind::rejected ? ErrorCode::rejected : ErrorCode::unavailable,
              "could not record the move: {}", reason);
}

}  // namespace topickeeper
