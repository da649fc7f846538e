#pragma once

#include "tests/simulation/faulty_backend.h"

namespace topickeeper::testing {

// A running topickeeper: the real planner, executor and daemon, using a `FaultyBackend`.
class Process {
 public:
  Process(Simulation& sim, ProcessInfo info)
      : sim_(sim), info_(std::move(info)), backend_(sim, info_) {}
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  virtual ~Process() = default;

  // Returns whether it has more to do at once. May throw `Crash`.
  bool step() {
    info_.step_sequence = sim_.sequence;
    info_.lacked_defaults = false;
    return work();
  }

  Instant frozen_until{};  // it gets no turn before then

  virtual bool has_exited() const = 0;
  // Whether it last said that the cluster matches the manifests.
  virtual bool claims_success() const = 0;

  int id() const { return info_.id; }
  void lose_session() { backend_.lose_session(); }

 protected:
  virtual bool work() = 0;
  ExecutorOptions any_executor_options() const;

  Simulation& sim_;
  ProcessInfo info_;
  FaultyBackend backend_;
};

std::unique_ptr<Process> launch(Simulation& sim, int id, Command command, const std::string& owner);

}  // namespace topickeeper::testing
