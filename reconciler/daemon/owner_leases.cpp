#include "reconciler/daemon/owner_leases.h"

#include "base/lookup.h"

namespace topickeeper {
namespace {

constexpr Duration lease_lifetime = std::chrono::seconds(30);
constexpr Duration lease_renewal = std::chrono::seconds(8);
// The holder stops this long before its entry expires, since another daemon's clock may be ahead.
constexpr Duration lease_margin = std::chrono::seconds(8);
constexpr Duration lease_retry = std::chrono::seconds(1);

}  // namespace

ByName<std::string> leased_to_others(const ByName<std::string>& entries,
                                     const std::string& runner_id, int64_t now) {
  ByName<std::string> leased;
  for (const auto& [runner, data] : entries_in(entries, lease_entries)) {
    const LeaseEntry entry = decode_lease_entry(data).value_or(LeaseEntry());
    if (runner == runner_id || entry.until <= now) continue;
    for (const std::string& owner : entry.owners) leased.emplace(owner, runner);
  }
  return leased;
}

void OwnerLeases::step(const std::set<std::string>& wanted, Instant now, int64_t wall) {
  if (wanted == wanted_ && (now < next_step_ || (wanted.empty() && !may_have_entry_))) return;
  wanted_ = wanted;
  std::erase_if(
      held_, [&](const std::string& owner) { return have_lapsed(now) || !wanted.contains(owner); });
  const Result<void> updated = update(now, wall);
  problem_.reset();
  if (!updated && !wanted.empty()) problem_ = "cannot lease the owners: " + updated.error().message;
  next_step_ = now + (updated && held_ == wanted ? lease_renewal : lease_retry);
  // An entry that cannot be removed expires by itself.
  may_have_entry_ = !wanted.empty();
}

void OwnerLeases::release() {
  held_.clear();
  if (!std::exchange(may_have_entry_, false)) return;
  const auto released =
      read_entries().and_then([&](const auto& entries) { return write_entry({}, entries, 0); });
  if (!released) problem_ = released.error().message;
}

Result<void> OwnerLeases::update(Instant now, int64_t wall) {
  auto entries = read_entries();
  if (!entries) return fail(entries.error());
  const LeaseEntry before = own_entry(*entries);
  // Someone may have deleted the store.
  std::erase_if(held_, [&](const std::string& owner) { return !before.owners.contains(owner); });

  LeaseEntry entry{wanted_, wall + lease_lifetime.count()};
  for (const auto& [owner, runner] : leased_to_others(*entries, runner_id_, wall)) {
    const bool goes_first = before.owners.contains(owner) && runner_id_ < runner;
    if (!held_.contains(owner) && !goes_first) entry.owners.erase(owner);
  }
  const bool is_due =
      !entry.owners.empty() && entry.until - before.until >= lease_renewal.count() / 2;
  if (entry.owners != before.owners || is_due) {
    entries = write_entry(entry, *entries, wall).and_then([&] { return read_entries(); });
    if (!entries) return fail(entries.error());
  }

  const LeaseEntry stored = own_entry(*entries);
  const ByName<std::string> others = leased_to_others(*entries, runner_id_, wall);
  for (const std::string& owner : stored.owners) {
    if (!others.contains(owner) && wanted_.contains(owner)) held_.insert(owner);
  }
  valid_until_ = now + Duration(std::max<int64_t>(stored.until - wall, 0)) - lease_margin;
  return {};
}

Result<ByName<std::string>> OwnerLeases::read_entries() const {
  auto state =
      backend_.reader->read_resources(std::array{store_entry_key(std::string(lease_entries))});
  if (!state) return fail(state.error());
  if (state->store_denied) return fail("{}", *state->store_denied);
  return std::move(state->store_entries);
}

LeaseEntry OwnerLeases::own_entry(const ByName<std::string>& entries) const {
  return decode_lease_entry(value_in(entries, lease_entry_key(runner_id_).name).value_or(""))
      .value_or(LeaseEntry());
}

// Also removes the entries of daemons that were killed.
Result<void> OwnerLeases::write_entry(const LeaseEntry& entry, const ByName<std::string>& entries,
                                      int64_t wall) const {
  const ResourceKey key = lease_entry_key(runner_id_);
  std::vector<Write> writes = {
      PutStoreEntry{key, value_in(entries, key.name),
                    entry.owners.empty() ? std::nullopt : std::optional(encode(entry))}};
  for (const auto& [runner, data] : entries_in(entries, lease_entries)) {
    const auto other = decode_lease_entry(data);
    if (runner != runner_id_ && other && other->until < wall - lease_lifetime.count())
      writes.emplace_back(PutStoreEntry{lease_entry_key(runner), std::string(data)});
  }
  const WriteOutcome outcome = backend_.writer->write(writes).front();
  if (outcome.kind == WriteOutcome::Kind::accepted) return {};
  return fail("{}", outcome.reason);
}

}  // namespace topickeeper
