#include "reconciler/writes/write_queue.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/lookup.h"
#include "base/units.h"
#include "cluster/data_loss.h"
#include "cluster/expectation.h"
#include "reconciler/writes/observe.h"

namespace topickeeper {
namespace {

// Nothing makes a delete depend on usage, so that must have been read just before.
constexpr size_t most_deletes_at_once = 2000;
constexpr size_t most_checked_at_once = 500;
constexpr Duration time_for_reads_to_catch_up = std::chrono::seconds(2);

// Whether a lagging read could show the write's result only because it shows the past. Records
// never lag, the mover follows its moves, and a write that was accepted has at least been true.
bool may_only_look_done(const Write& write, bool accepted) {
  if (const auto* alter = std::get_if<AlterConfig>(&write)) {
    return !accepted || std::ranges::any_of(alter->changes, &ConfigChange::is_unchanged);
  }
  return !accepted &&
         (std::holds_alternative<CreateTopic>(write) ||
          std::holds_alternative<AddPartitions>(write) ||
          std::holds_alternative<CancelMoves>(write) || std::holds_alternative<DeleteTopic>(write));
}

bool relies_on_usage(const Write& write) {
  const auto* deletion = std::get_if<DeleteTopic>(&write);
  return deletion && !(deletion->even_if_nonempty && deletion->even_if_in_use);
}

// Why the write would now lose more than was consented to. It is lasting unless a fact is unknown.
std::optional<Error> new_risk(const Write& write, const State& fresh) {
  if (const auto* deletion = std::get_if<DeleteTopic>(&write)) {
    const auto why = usage_mismatch(*deletion, fresh);
    const TopicUsage* usage = find_in(fresh.usage, deletion->topic);
    if (!why) return std::nullopt;
    return Error{*why, "",
                 !usage || !usage->why_unknown ? ErrorCode::rejected : ErrorCode::unknown};
  }
  const auto found = unaccepted_loss(write, fresh);
  if (!found) return std::nullopt;
  return Error{describe_unaccepted(found->loss), "",
               found->loss.from && found->loss.to ? ErrorCode::rejected : ErrorCode::unknown};
}

TopicIdentity identity_in(const State& fresh, const Write& write) {
  const TopicState* topic = find_in(fresh.topics, resource_of(write).name);
  return topic ? topic->identity : TopicIdentity();
}

}  // namespace

void WriteQueue::push(Write write, Until until, Callback finished) {
  // Time spent with nothing to do does not count against the timeout.
  if (empty()) progressed_ = true;
  unsent_.push_back({std::move(write), until, std::move(finished)});
}

bool WriteQueue::step(Instant now) {
  if (empty()) return false;
  if (!progressed_ && now - last_progress_ >= timeout_) {
    abandon(fmt::format("no progress for {}", exact_duration(timeout_.count())));
    return true;
  }
  // The clock is read before the work, so progress is stamped at the start of the next step.
  if (std::exchange(progressed_, false)) last_progress_ = now;
  send();
  check(now);
  return progressed_;
}

void WriteQueue::abandon(const std::string& why) {
  unsent_.splice(unsent_.end(), sent_);
  abandon_unsent(why);
}

void WriteQueue::abandon_unsent(const std::string& why) {
  for (const Entry& entry : std::exchange(unsent_, {})) {
    if (!entry.tried) {
      finish(entry, {Outcome::Kind::skipped, why});
      continue;
    }
    finish(entry,
           {Outcome::Kind::failed,
            fmt::format("{} ({}){}{}", entry.accepted ? "written, but not confirmed" : "not done",
                        why, entry.seen.empty() ? "" : ": ", entry.seen)});
  }
}

std::list<WriteQueue::Entry> WriteQueue::take_batch() {
  const size_t most = std::min(unsent_.size(), backend_.writer->batch_size());
  std::list<Entry> batch;
  std::set<ResourceKey> resources;
  for (size_t deletes = 0; batch.size() < most && deletes < most_deletes_at_once;) {
    const Write& next = unsent_.front().write;
    resources.insert(resources.end(), resource_of(next));
    if (resources.size() == batch.size()) break;  // a second write to one resource
    deletes += std::holds_alternative<DeleteTopic>(next);
    batch.splice(batch.end(), unsent_, unsent_.begin());
  }
  return batch;
}

void WriteQueue::send() {
  std::list<Entry> batch = take_batch();
  hold_back_unsafe(batch);
  if (batch.empty()) return;
  std::vector<Write> writes;
  writes.reserve(batch.size());
  for (Entry& entry : batch) writes.push_back(std::move(entry.write));

  const std::vector<WriteOutcome> outcomes = backend_.writer->write(writes);
  for (size_t i = 0; i < writes.size(); ++i, batch.pop_front()) {
    Entry& entry = batch.front();
    entry.write = std::move(writes[i]);
    entry.tried = true;
    entry.seen = outcomes[i].reason;
    switch (outcomes[i].kind) {
      case WriteOutcome::Kind::accepted:
        progressed_ = progressed_ || !entry.accepted;
        entry.accepted = true;
        if (entry.until == Until::accepted) {
          finish(entry, {Outcome::Kind::started});
        } else {
          sent_.push_back(std::move(entry));
        }
        break;
      case WriteOutcome::Kind::stale:  // perhaps because an earlier try, or a rival, got there
        sent_.push_back(std::move(entry));
        break;
      case WriteOutcome::Kind::rejected:
        finish(entry, {Outcome::Kind::failed, entry.seen, true});
        break;
      case WriteOutcome::Kind::retry:
        unsent_.push_back(std::move(entry));
        break;
    }
  }
}

// Since the plan, records may have arrived, a consumer joined, or a broker's default changed.
void WriteQueue::hold_back_unsafe(std::list<Entry>& batch) {
  std::vector<ResourceKey> resources;
  RequiredFacts wanted;
  std::list<Entry> doubtful;
  for (auto next = batch.begin(); next != batch.end();) {
    const auto entry = next++;
    if (relies_on_usage(entry->write)) {
      wanted.usage.push_back(resource_of(entry->write).name);
    } else if (relies_on_defaults(entry->write)) {
      wanted.defaults = true;
    } else {
      continue;
    }
    add_resources_to_check(entry->write, resources);
    doubtful.splice(doubtful.end(), batch, entry);
  }
  if (doubtful.empty()) return;

  const Result<State> fresh = read(resources, wanted);
  for (Entry& entry : doubtful) {
    entry.tried = true;
    if (fresh && mismatch(entry.write, *fresh)) {
      sent_.push_back(std::move(entry));
      continue;
    }
    const auto risk = fresh ? new_risk(entry.write, *fresh) : Error{fresh.error().message};
    entry.seen = risk ? risk->message : "";
    if (!risk) {
      batch.push_back(std::move(entry));
    } else if (!risk->is_retriable()) {
      finish(entry, {Outcome::Kind::failed, entry.seen + "; plan again", true});
    } else {
      unsent_.push_back(std::move(entry));
    }
  }
}

Result<State> WriteQueue::read(std::span<const ResourceKey> resources,
                               const RequiredFacts& wanted) const {
  return backend_.reader->read_resources(resources).and_then([&](State fresh) {
    return read_required_facts(*backend_.reader, *backend_.inspector, wanted, fresh).map([&] {
      return std::move(fresh);
    });
  });
}

void WriteQueue::check(Instant now) {
  const size_t count = std::min(sent_.size(), most_checked_at_once);
  if (count == 0) return;
  std::vector<ResourceKey> resources;
  RequiredFacts wanted;
  for (const Entry& entry : sent_ | std::views::take(count)) {
    add_resources_to_check(entry.write, resources);
    if (entry.until == Until::confirmed && needs_health(entry.write))
      wanted.health.push_back(resource_of(entry.write).name);
  }
  const Result<State> fresh = read(resources, wanted);
  std::list<Entry> stored;
  for (size_t i = 0; i < count; ++i) {
    Entry entry = std::move(sent_.front());
    sent_.pop_front();
    if (fresh) {
      settle(std::move(entry), *fresh, now, stored);
    } else {
      entry.seen = fresh.error().message;
      sent_.push_back(std::move(entry));
    }
  }
  if (!stored.empty()) confirm(std::move(stored), *fresh);
}

// Over ZooKeeper a write is stored whether or not the brokers can take it.
void WriteQueue::confirm(std::list<Entry> stored, const State& fresh) {
  std::vector<const Write*> writes;
  for (const Entry& entry : stored) writes.push_back(&entry.write);
  for (auto& [kind, reason] : backend_.inspector->confirm(writes, fresh)) {
    Entry& entry = stored.front();
    if (kind == Confirmation::Kind::pending) {
      entry.accepted = true;
      entry.seen = std::move(reason);
      sent_.push_back(std::move(entry));
    } else {
      const bool confirmed = kind == Confirmation::Kind::confirmed;
      finish(entry, {.kind = confirmed ? Outcome::Kind::done : Outcome::Kind::unconfirmed,
                     .detail = std::move(reason),
                     .identity = identity_in(fresh, entry.write)});
    }
    stored.pop_front();
  }
}

bool WriteQueue::needs_second_look(Entry& entry, Instant now) {
  if (!may_only_look_done(entry.write, entry.accepted)) return false;
  if (!entry.shown_since) {
    entry.shown_since = now;
    progressed_ = true;
  }
  entry.seen = "the brokers may be behind";
  return now - *entry.shown_since < std::min(time_for_reads_to_catch_up, timeout_ / 2);
}

void WriteQueue::settle(Entry entry, const State& fresh, Instant now, std::list<Entry>& stored) {
  Observation observed = observe(entry.write, fresh);
  if (observed.kind != Observation::Kind::missing && fresh.capabilities.reads_lag &&
      needs_second_look(entry, now)) {
    return sent_.push_back(std::move(entry));
  }
  if (observed.kind == Observation::Kind::done && entry.until == Until::confirmed)
    return stored.push_back(std::move(entry));
  if (observed.kind != Observation::Kind::missing) {
    // A read of ZooKeeper says nothing of the brokers, which keep none of our own records.
    const bool is_all_there = observed.kind == Observation::Kind::done &&
                              (fresh.capabilities.validates_configs ||
                               std::holds_alternative<PutStoreEntry>(entry.write));
    if (entry.until != Until::confirmed)
      return finish(entry, {.kind = is_all_there ? Outcome::Kind::done : Outcome::Kind::started,
                            .identity = identity_in(fresh, entry.write)});
    progressed_ = progressed_ || observed.remaining < entry.remaining;
    entry.remaining = std::min(entry.remaining, observed.remaining);
    entry.accepted = true;
  } else if (!entry.accepted) {
    const auto difference = mismatch(entry.write, fresh);
    if (!difference) return unsent_.push_back(std::move(entry));
    const bool created = std::holds_alternative<CreateTopic>(entry.write) &&
                         fresh.topics.contains(resource_of(entry.write).name);
    return finish(entry, {Outcome::Kind::failed,
                          fmt::format("the cluster changed since the plan: {}; plan again",
                                      created ? observed.seen : *difference),
                          true});
  } else if (!fresh.capabilities.reads_lag) {
    return finish(entry, {Outcome::Kind::failed, "written, but " + observed.seen});
  }
  entry.seen = std::move(observed.seen);
  (observed.kind == Observation::Kind::unmet ? unsent_ : sent_).push_back(std::move(entry));
}

void WriteQueue::finish(const Entry& entry, Outcome outcome) {
  progressed_ = true;
  entry.finished(std::move(outcome));
}

}  // namespace topickeeper
