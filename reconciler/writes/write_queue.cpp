#include "reconciler/writes/write_queue.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

#include "base/lookup.h"
#include "base/units.h"
#include "cluster/data_loss.h"
#include "cluster/expectation.h"
#include "reconciler/writes/observe.h"

namespace topickeeper {
namespace {

// Kafka cannot make a delete conditional on a topic's usage. Limiting the batch keeps the check of
// usage close in time to the delete.
constexpr size_t max_deletes_per_batch = 2000;
constexpr size_t max_checks_per_step = 500;

// Whether an out-of-date read could show the write's result although it is not in effect. Reads of
// store entries never lag, and ReassignmentRunner tracks moves itself. An accepted write did take
// effect, except that it proves nothing about the config values that it left unchanged.
bool stale_read_could_show(const Write& write, bool accepted) {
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

// Fails if the write would now lose more data than the user accepted. The error is retriable only
// if a fact could not be read.
Result<void> recheck_data_loss(const Write& write, const State& fresh) {
  if (const auto* deletion = std::get_if<DeleteTopic>(&write)) {
    const auto why = usage_mismatch(*deletion, fresh);
    const TopicUsage* usage = find_in(fresh.usage, deletion->topic);
    if (!why) return {};
    const bool known = !usage || !usage->why_unknown;
    return fail(known ? ErrorCode::rejected : ErrorCode::unavailable, "{}", *why);
  }
  const auto found = unaccepted_loss(write, fresh);
  if (!found) return {};
  const bool known = found->loss.from && found->loss.to;
  return fail(known ? ErrorCode::rejected : ErrorCode::unavailable, "{}",
              describe_unaccepted(found->loss));
}

Outcome not_applied(std::string why) {
  return {.kind = Outcome::Kind::failed, .detail = std::move(why), .known_not_applied = true};
}

// Why `fresh` says nothing of the write's resource, as while brokers disagree about it.
std::optional<std::string> why_unreadable(const Write& write, const State& fresh) {
  const ResourceKey resource = resource_of(write);
  if (resource.kind == ResourceKind::topic) {
    const TopicState* topic = find_in(fresh.topics, resource.name);
    return topic ? topic->unreadable : std::nullopt;
  }
  const Result<ConfigMap>* config = find_in(fresh.configs, resource);
  if (!config || *config || !config->error().is_retriable()) return std::nullopt;
  return config->error().message;
}

// A store entry is read from the one broker that decides it.
std::optional<std::string> unreached_broker(const Write& write, const WriteResults& results) {
  return std::holds_alternative<PutStoreEntry>(write) ? std::nullopt : results.unreached;
}

TopicIdentity identity_in(const State& fresh, const Write& write) {
  const TopicState* topic = find_in(fresh.topics, resource_of(write).name);
  return topic ? topic->identity : TopicIdentity();
}

}  // namespace

void WriteQueue::push(Write write, Until until, Callback on_finish) {
  // Time spent with nothing to do does not count against the timeout.
  if (empty()) progressed_ = true;
  unsent_.push_back({std::move(write), until, std::move(on_finish)});
}

bool WriteQueue::step(Instant now) {
  if (empty()) return false;
  if (!progressed_ && now - last_progress_ >= timeout_) {
    abandon(fmt::format("no progress for {}", exact_duration(timeout_.count())));
    return true;
  }
  // `now` was read before this step's work, which may be slow. So progress gets the time of the
  // step after the one that made it.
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
  for (const QueuedWrite& queued : std::exchange(unsent_, {})) {
    if (!queued.tried) {
      finish(queued, {Outcome::Kind::skipped, why});
      continue;
    }
    finish(queued,
           {Outcome::Kind::failed,
            fmt::format("{} ({}){}{}", queued.accepted ? "written, but not confirmed" : "not done",
                        why, queued.detail.empty() ? "" : ": ", queued.detail)});
  }
}

std::list<WriteQueue::QueuedWrite> WriteQueue::take_batch() {
  const size_t limit = std::min(unsent_.size(), backend_.writer->batch_size());
  std::list<QueuedWrite> batch;
  std::set<ResourceKey> resources;
  for (size_t deletes = 0; batch.size() < limit && deletes < max_deletes_per_batch;) {
    const Write& next = unsent_.front().write;
    if (!resources.insert(resource_of(next)).second) break;  // one write per resource in a batch
    deletes += std::holds_alternative<DeleteTopic>(next);
    batch.splice(batch.end(), unsent_, unsent_.begin());
  }
  return batch;
}

void WriteQueue::send() {
  std::list<QueuedWrite> batch = take_batch();
  hold_back_unsafe(batch);
  if (batch.empty()) return;
  std::vector<Write> writes;
  writes.reserve(batch.size());
  for (QueuedWrite& queued : batch) writes.push_back(std::move(queued.write));

  const std::vector<WriteOutcome> outcomes = backend_.writer->write(writes);
  for (size_t i = 0; i < writes.size(); ++i, batch.pop_front()) {
    QueuedWrite& queued = batch.front();
    queued.write = std::move(writes[i]);
    queued.tried = true;
    queued.detail = outcomes[i].reason;
    switch (outcomes[i].kind) {
      case WriteOutcome::Kind::accepted:
        progressed_ = progressed_ || !queued.accepted;
        queued.accepted = true;
        if (queued.until == Until::accepted &&
            (!queued.steps || queued.steps->is_last(queued.write))) {
          finish(queued, {Outcome::Kind::started});
        } else {
          sent_.push_back(std::move(queued));
        }
        break;
      case WriteOutcome::Kind::stale:  // an earlier try or a concurrent writer may have made it
        sent_.push_back(std::move(queued));
        break;
      case WriteOutcome::Kind::rejected:
        finish(queued, not_applied(queued.detail));
        break;
      case WriteOutcome::Kind::retry:
        unsent_.push_back(std::move(queued));
        break;
      case WriteOutcome::Kind::too_large:
        split(std::move(queued));
        break;
    }
  }
}

void WriteQueue::split(QueuedWrite queued) {
  if (!PartitionSteps::can_split(queued.write)) return finish(queued, not_applied(queued.detail));
  if (!queued.steps) queued.steps.emplace(queued.write);
  queued.write = queued.steps->shrink(std::move(queued.write));
  progressed_ = true;
  unsent_.push_back(std::move(queued));
}

// After the last step, the whole write is checked like one that Kafka has accepted.
void WriteQueue::take_next_step(QueuedWrite queued, const State& fresh) {
  std::optional<Write> next = queued.steps->next(fresh.topics.at(resource_of(queued.write).name));
  QueuedWrite renewed{next ? std::move(*next) : Write(queued.steps->whole()), queued.until,
                      std::move(queued.on_finish)};
  renewed.tried = true;
  renewed.accepted = !next;
  if (next) renewed.steps = std::move(queued.steps);
  progressed_ = true;
  (next ? unsent_ : sent_).push_back(std::move(renewed));
}

// Takes out of the batch the writes that have become unsafe since the plan: records may have been
// produced, a consumer may have joined, or a broker's default may have changed.
void WriteQueue::hold_back_unsafe(std::list<QueuedWrite>& batch) {
  std::vector<ResourceKey> resources;
  RequiredFacts wanted;
  std::list<QueuedWrite> to_recheck;
  for (auto next = batch.begin(); next != batch.end();) {
    const auto queued = next++;
    if (relies_on_usage(queued->write)) {
      wanted.usage.push_back(resource_of(queued->write).name);
    } else if (relies_on_defaults(queued->write)) {
      wanted.defaults = true;
    } else {
      continue;
    }
    add_resources_to_check(queued->write, resources);
    to_recheck.splice(to_recheck.end(), batch, queued);
  }
  if (to_recheck.empty()) return;

  const Result<State> fresh = read(resources, wanted);
  for (QueuedWrite& queued : to_recheck) {
    queued.tried = true;
    if (fresh && mismatch(queued.write, *fresh)) {
      sent_.push_back(std::move(queued));
      continue;
    }
    // A failed read is always retried, whatever its error code.
    const Result<void> safe =
        fresh ? recheck_data_loss(queued.write, *fresh)
              : Result<void>(fail(ErrorCode::unavailable, "{}", fresh.error().message));
    queued.detail = safe ? "" : safe.error().message;
    if (safe) {
      batch.push_back(std::move(queued));
    } else if (!safe.error().is_retriable()) {
      finish(queued, not_applied(queued.detail + "; plan again"));
    } else {
      unsent_.push_back(std::move(queued));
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
  const size_t count = std::min(sent_.size(), max_checks_per_step);
  if (count == 0) return;
  std::vector<SentWrite> writes;
  for (const QueuedWrite& queued : sent_ | std::views::take(count)) {
    writes.push_back({&queued.write, queued.accepted,
                      queued.until == Until::confirmed && needs_health(queued.write)});
  }
  const Result<WriteResults> results = backend_.reader->read_results(writes);
  std::list<QueuedWrite> stored;
  for (size_t i = 0; i < count; ++i) {
    QueuedWrite queued = std::move(sent_.front());
    sent_.pop_front();
    if (results) {
      handle_read(std::move(queued), *results, now, stored);
    } else {
      queued.detail = results.error().message;
      sent_.push_back(std::move(queued));
    }
  }
  if (!stored.empty()) confirm(std::move(stored), *results);
}

// ZooKeeper stores a write even if the brokers cannot apply it, so the brokers are asked too.
void WriteQueue::confirm(std::list<QueuedWrite> stored, const WriteResults& results) {
  const State& fresh = results.state;
  std::vector<const Write*> writes;
  writes.reserve(stored.size());
  for (const QueuedWrite& queued : stored) writes.push_back(&queued.write);
  for (auto& [kind, reason] : backend_.inspector->confirm(writes, fresh)) {
    QueuedWrite& queued = stored.front();
    if (kind == Confirmation::Kind::pending) {
      queued.accepted = true;
      queued.detail = std::move(reason);
      sent_.push_back(std::move(queued));
    } else {
      auto unseen = unreported_part(queued.write, fresh);
      if (!unseen) unseen = unreached_broker(queued.write, results);
      const bool confirmed = kind == Confirmation::Kind::confirmed && !unseen;
      finish(queued, {.kind = confirmed ? Outcome::Kind::done : Outcome::Kind::unconfirmed,
                      .detail = unseen.value_or(std::move(reason)),
                      .identity = identity_in(fresh, queued.write)});
    }
    stored.pop_front();
  }
}

bool WriteQueue::needs_another_read(QueuedWrite& queued, Instant now) {
  if (!stale_read_could_show(queued.write, queued.accepted)) return false;
  if (!queued.visible_since) {
    queued.visible_since = now;
    progressed_ = true;
  }
  queued.detail = "the brokers may be behind";
  return now - *queued.visible_since < std::min(max_read_lag, timeout_ / 2);
}

// Finishes the write or queues it again, going by what was read. A write that only needs the
// brokers' confirmation goes to `stored`.
void WriteQueue::handle_read(QueuedWrite queued, const WriteResults& results, Instant now,
                             std::list<QueuedWrite>& stored) {
  const State& fresh = results.state;
  if (auto why = why_unreadable(queued.write, fresh); why && fresh.capabilities.reads_lag) {
    queued.detail = std::move(*why);
    return sent_.push_back(std::move(queued));
  }
  Observation observed =
      queued.accepted ? observe_accepted(queued.write, fresh) : observe(queued.write, fresh);
  if (observed.kind != Observation::Kind::missing && fresh.capabilities.reads_lag &&
      needs_another_read(queued, now)) {
    return sent_.push_back(std::move(queued));
  }
  if (observed.kind != Observation::Kind::missing && queued.steps)
    return take_next_step(std::move(queued), fresh);
  if (observed.kind == Observation::Kind::done && queued.until == Until::confirmed)
    return stored.push_back(std::move(queued));
  if (observed.kind != Observation::Kind::missing) {
    // A read of ZooKeeper does not show that the brokers have acted. Store entries do not need
    // them to.
    const bool is_complete = observed.kind == Observation::Kind::done &&
                             !unreached_broker(queued.write, results) &&
                             (fresh.capabilities.validates_configs ||
                              std::holds_alternative<PutStoreEntry>(queued.write));
    if (queued.until != Until::confirmed)
      return finish(queued, {.kind = is_complete ? Outcome::Kind::done : Outcome::Kind::started,
                             .identity = identity_in(fresh, queued.write)});
    progressed_ = progressed_ || observed.remaining < queued.remaining;
    queued.remaining = std::min(queued.remaining, observed.remaining);
    queued.accepted = true;
  } else if (!queued.accepted) {
    const auto difference = mismatch(queued.write, fresh);
    if (!difference) return unsent_.push_back(std::move(queued));
    const bool created = std::holds_alternative<CreateTopic>(queued.write) &&
                         fresh.topics.contains(resource_of(queued.write).name);
    return finish(queued,
                  {.kind = Outcome::Kind::failed,
                   .detail = fmt::format("the cluster changed since the plan: {}; plan again",
                                         created ? observed.detail : *difference),
                   .known_not_applied = true,
                   .conflict = true});
  } else if (!fresh.capabilities.reads_lag || guard_mismatch(queued.write, fresh)) {
    // Someone else has written since, so no later read will show our write.
    return finish(queued, {.kind = Outcome::Kind::failed,
                           .detail = "written, but " + observed.detail,
                           .conflict = true});
  }
  queued.detail = std::move(observed.detail);
  (observed.kind == Observation::Kind::resend ? unsent_ : sent_).push_back(std::move(queued));
}

void WriteQueue::finish(const QueuedWrite& queued, Outcome outcome) {
  progressed_ = true;
  if (queued.steps && outcome.is_error() &&
      (queued.steps->has_made_some() || !outcome.known_not_applied)) {
    outcome.detail =
        fmt::format("stopped after {}: {}", queued.steps->describe_progress(), outcome.detail);
    outcome.known_not_applied = false;
  }
  queued.on_finish(std::move(outcome));
}

}  // namespace topickeeper
