#pragma once

#include "reconciler/daemon/observer.h"
#include "reconciler/source/source.h"

namespace topickeeper::testing {

// Fakes of every port of the daemon except the cluster.
class FakeDaemonPorts : public RevisionSource, public Observer, public Election {
 public:
  uint64_t leader_term = 1;
  std::optional<std::string> source_problem;
  DaemonStatus status;
  std::vector<AppliedChange> changes;

  void commit(Desired desired, Settings settings = {}) {
    revision_ = std::make_shared<const Revision>(
        Revision{std::to_string(++commits_), "", std::move(desired), std::move(settings)});
  }

  SourceState current() const override { return {revision_, source_problem}; }
  void check_soon() override {}

  uint64_t term() const override { return leader_term; }
  std::optional<std::string> problem() const override { return std::nullopt; }
  void set_eligible(bool /*eligible*/) override {}
  void announce_webhook() override {}
  bool take_announced_webhook() override { return false; }

  void publish(DaemonStatus published) override { status = std::move(published); }
  void changed(const AppliedChange& change) override { changes.push_back(change); }
  void reconciled(std::chrono::duration<double> /*took*/, bool /*succeeded*/) override {}
  void note(std::string_view /*message*/) override {}
  void warn(std::string_view /*message*/) override {}
  void heartbeat() override {}

 private:
  std::shared_ptr<const Revision> revision_;
  int commits_ = 0;
};

}  // namespace topickeeper::testing
