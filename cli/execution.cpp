#include "cli/execution.h"

#include <algorithm>
#include <array>
#include <thread>

#include "base/backoff.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "planner/pauses.h"
#include "reconciler/executor/executor.h"
#include "report/text/plan.h"

namespace topickeeper {
namespace {

Result<void> read_limit(std::string_view flag, const std::string& value, int& limit) {
  if (value.empty()) return {};
  const int64_t number = parse_integer(value).value_or(0);
  if (number < 1 || number > 1000)
    return fail("{} needs a number from 1 to 1000, not '{}'", flag, value);
  limit = static_cast<int>(number);
  return {};
}

// Whether a resource that is still being worked on has been paused since the plan was made.
bool paused_meanwhile(const Executor& executor, Session& planned) {
  const Backend& backend = planned.connection.backend;
  auto fresh =
      backend.reader->read_resources(std::array{store_entry_key(std::string(pause_entries)),
                                                topic_key(planned.options.settings.store_topic)});
  if (!fresh) return false;
  backend.inspector->read_store_topic(*fresh);
  planned.options.now = epoch_ms(std::chrono::system_clock::now());
  const Pauses pauses(*fresh, planned.options);
  return std::ranges::any_of(executor.unfinished_resources(),
                             [&](const ResourceKey& resource) { return pauses.cover(resource); });
}

void drive(Executor& executor, Session& planned) {
  constexpr auto between_pause_checks = std::chrono::seconds(2);
  Instant next_pause_check = Clock::now() + between_pause_checks;
  catch_interrupts();
  ProgressMeter meter;
  Backoff backoff;
  while (!executor.finished()) {
    if (interrupted()) return executor.stop("interrupted");
    if (Clock::now() >= next_pause_check) {
      if (paused_meanwhile(executor, planned)) return executor.stop("stopped by a pause");
      next_pause_check = Clock::now() + between_pause_checks;
    }
    std::this_thread::sleep_for(backoff.delay_after(executor.step(Clock::now())));
    meter.show(executor.progress());
  }
}

}  // namespace

void ExecutionFlags::declare(Flags& flags) {
  flags.push_back({"--no-wait", "", "Return once the writes are accepted", &no_wait, true});
  flags.push_back(
      {"--max-moves", "N", "Partitions being copied at once (default: 50)", &max_moves, true});
  flags.push_back({"--max-moves-per-broker", "N",
                   "Copies that a broker sends or receives at once (default: 10)",
                   &max_moves_per_broker, true});
}

Result<ExecutorOptions> ExecutionFlags::options(Duration timeout) const {
  ExecutorOptions options{.timeout = timeout, .wait = !no_wait};
  return read_limit("--max-moves", max_moves, options.waves.partitions)
      .and_then([&] {
        return read_limit("--max-moves-per-broker", max_moves_per_broker, options.waves.per_broker);
      })
      .map([&] { return options; });
}

Result<Exit> approve_and_execute(Session planned, const ExecutionFlags& flags, bool asks) {
  // Even with nothing to write: what was read may not be the live cluster.
  if (planned.state.write_block) return fail(*planned.state.write_block);
  const Plan& plan = planned.plan;
  asks = asks && !plan.changes.empty();
  if (planned.format == Format::text) {
    print_review({.plan = &plan}, planned.format);
  } else if (asks) {
    print_message(plan_text(plan, message_style()));
  }
  if (asks && !ask("Apply these changes?")) return fail("not approved; nothing was changed");
  if (asks) {
    // The question may have stood for hours.
    const SavedPlan reviewed = save_plan(plan, planned.state);
    const auto current =
        planned.connection.backend.reader->read_cluster().and_then([&](State fresh) {
          planned.state = std::move(fresh);
          return planned.check_still_current(reviewed);
        });
    if (!current) return fail(current.error());
  }
  return execute(std::move(planned), flags);
}

Result<Exit> execute(Session planned, const ExecutionFlags& flags,
                     std::optional<std::string> success) {
  const Connection& connection = planned.connection;
  const auto options = flags.options(connection.timeout);
  if (!options) return fail(options.error());
  if (planned.state.write_block) return fail(*planned.state.write_block);
  Executor executor(std::move(planned.plan), connection.backend, *options);
  drive(executor, planned);

  const Plan& plan = executor.plan();
  const std::vector<Outcome>& outcomes = executor.outcomes();
  const bool failed = std::ranges::any_of(outcomes, &Outcome::is_error);
  for (const std::string& warning : executor.warnings())
    print_diagnostics({{Severity::warning, {}, warning}});
  if (planned.format != Format::text) {
    print_review({.plan = &plan, .outcomes = outcomes}, planned.format);
  } else if (success && !failed && plan.refusals.empty()) {
    if (const std::string unconfirmed = unconfirmed_summary(outcomes); !unconfirmed.empty())
      print_diagnostics({{Severity::warning, {}, unconfirmed}});
    print_result(*success);
  } else if (!outcomes.empty()) {
    print_result(outcomes_text(plan, outcomes, result_style()));
  }
  if (failed) return Exit::error;
  return plan.refusals.empty() ? Exit::ok : Exit::refused;
}

}  // namespace topickeeper
