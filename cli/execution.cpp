#include "cli/execution.h"

#include <algorithm>
#include <thread>

#include "cli/terminal.h"
#include "reconciler/executor.h"
#include "report/json.h"
#include "report/text.h"

namespace topickeeper {
namespace {

void drive(Executor& executor) {
  constexpr Duration shortest_rest(10);
  constexpr Duration longest_rest(500);
  catch_interrupts();
  ProgressMeter meter;
  Duration rest = shortest_rest;
  while (!executor.finished()) {
    if (interrupted()) return executor.stop("interrupted");
    if (executor.step(Clock::now())) {
      rest = shortest_rest;
    } else {
      std::this_thread::sleep_for(rest);
      rest = std::min(rest * 3 / 2, longest_rest);
    }
    meter.show(executor.progress());
  }
}

}  // namespace

void ExecutionFlags::declare(Flags& flags) {
  flags.push_back({"--no-wait", "", "Return once the writes are accepted", &no_wait, true});
}

Result<Exit> execute(Planned planned, const ExecutionFlags& flags) {
  const Connection& connection = planned.connection;
  Executor executor(std::move(planned.plan), *connection.reader, *connection.writer,
                    {.timeout = connection.timeout, .wait = !flags.no_wait});
  drive(executor);

  const Plan& plan = executor.plan();
  const std::vector<Outcome>& outcomes = executor.outcomes();
  if (planned.format == Format::json) {
    print_result(plan_json(plan, outcomes));
  } else if (!outcomes.empty()) {
    print_result(outcomes_text(plan, outcomes, result_style()));
  }
  const auto unfinished = [](const Outcome& outcome) {
    return outcome.kind == Outcome::Kind::failed || outcome.kind == Outcome::Kind::skipped;
  };
  if (std::ranges::any_of(outcomes, unfinished)) return Exit::error;
  return plan.refusals.empty() ? Exit::ok : Exit::refused;
}

}  // namespace topickeeper
