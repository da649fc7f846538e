#pragma once

#include "tests/simulation/faulty_backend.h"

namespace topickeeper::testing {

// A running topickeeper: the product's own planner, executor and daemon behind a `Link`.
class Process {
 public:
  Process(World& world, int id)
      : world_(world), author_{id, world.head, world.now}, link_(world, author_) {}
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  virtual ~Process() = default;

  // Returns whether it would go on at once. May throw `Crash`.
  bool step() {
    author_.step_moment = world_.moment;
    author_.lacked_defaults = false;
    return work();
  }

  virtual bool has_exited() const = 0;
  // Whether it last said that the cluster matches the manifests.
  virtual bool claims_success() const = 0;

  int id() const { return author_.id; }
  void lose_session() { link_.lose_session(); }

 protected:
  virtual bool work() = 0;
  ExecutorOptions any_executor_options() const;

  World& world_;
  Author author_;
  Link link_;
};

enum class Command { apply, apply_without_waiting, cancel_moves, run, apply_as_second_owner };

std::unique_ptr<Process> launch(World& world, int id, Command command);

}  // namespace topickeeper::testing
