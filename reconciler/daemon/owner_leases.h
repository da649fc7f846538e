#pragma once

#include <optional>
#include <set>
#include <string>

#include "base/clock.h"
#include "cluster/ports.h"
#include "cluster/store/entries.h"

namespace topickeeper {

// The owners that other daemons have leased, each with the lowest id among those daemons. `now` is
// in milliseconds since 1970.
ByName<std::string> leased_to_others(const ByName<std::string>& entries,
                                     const std::string& runner_id, int64_t now);

// Keeps two daemons from acting for one owner, however their --owner flags overlap.
//
// The store topic has no compare-and-set, so each daemon writes only an entry of its own, which
// lists the owners that it wants. It holds an owner once a read after that write shows no other
// entry with it. Of two daemons that list an owner at the same moment, the higher id backs down.
class OwnerLeases {
 public:
  OwnerLeases(Backend backend, std::string runner_id)
      : backend_(std::move(backend)), runner_id_(std::move(runner_id)) {}

  // Takes, renews and gives up leases, if any of that is due. `wall` is `now` in milliseconds since
  // 1970.
  void step(const std::set<std::string>& wanted, Instant now, int64_t wall);

  // Lets another daemon take over at once.
  void release();

  bool have_lapsed(Instant now) const { return now >= valid_until_; }
  std::set<std::string> held(Instant now) const {
    return have_lapsed(now) ? std::set<std::string>() : held_;
  }
  const std::optional<std::string>& problem() const { return problem_; }

 private:
  Result<void> update(Instant now, int64_t wall);
  Result<ByName<std::string>> read_entries() const;
  LeaseEntry own_entry(const ByName<std::string>& entries) const;
  Result<void> write_entry(const LeaseEntry& entry, const ByName<std::string>& entries,
                           int64_t wall) const;

  Backend backend_;
  std::string runner_id_;
  std::set<std::string> wanted_;
  std::set<std::string> held_;
  bool may_have_entry_ = false;
  Instant valid_until_{};
  Instant next_step_{};
  std::optional<std::string> problem_;
};

}  // namespace topickeeper
