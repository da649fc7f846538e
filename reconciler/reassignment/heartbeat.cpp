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
  may_exist_ = true;
  Result<void> written = put(encode(HeartbeatEntry{now + heartbeat_lifetime.count()}));
  if (written) renewed_at_ = now;
  return renewed_at_ ? Result<void>() : written;
}

bool Heartbeat::take_lapse(int64_t now) {
  // The margin is for clocks that differ, and for a write that is on its way.
  constexpr Duration valid_for = heartbeat_lifetime - heartbeat_interval;
  if (!renewed_at_ || now - *renewed_at_ < valid_for.count()) return false;
  renewed_at_.reset();
  return true;
}

void Heartbeat::release() {
  renewed_at_.reset();
  if (std::exchange(may_exist_, false)) std::ignore = put(std::nullopt);
}

// It does not use the write queue, where each beat would count as progress of the other writes.
Result<void> Heartbeat::put(std::optional<std::string> value) {
  const Result<State> fresh = backend_.reader->read_resources(std::array{key_});
  if (!fresh) return fail(fresh.error());
  if (!value && !fresh->store_entries.contains(key_.name)) return {};
  const std::array<Write, 1> write = {
      PutStoreEntry{key_, value_in(fresh->store_entries, key_.name), std::move(value)}};
  const auto [kind, reason] = backend_.writer->write(write).front();
  if (kind == WriteOutcome::Kind::accepted) return {};
  return fail(kind == WriteOutcome::Kind::rejected ? ErrorCode::rejected : ErrorCode::unavailable,
              "could not record the move: {}", reason);
}

}  // namespace topickeeper
