#include <cstdio>
#include <span>

#include "base/text.h"
#include "base/units.h"
#include "tests/simulation/run.h"

namespace topickeeper::testing {
namespace {

constexpr unsigned seeds_per_sweep = 500;
constexpr unsigned seeds_that_cover_everything = 1000;

struct Arguments {
  unsigned first = 1;
  unsigned seeds = 1000;
  bool traced = false;
  bool keep_going = false;
};

std::optional<Arguments> parse_arguments(std::span<char*> words) {
  Arguments arguments;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view flag = words[i];
    if (flag == "--keep-going") {
      arguments.keep_going = true;
      continue;
    }
    const int64_t number = ++i < words.size() ? parse_integer(words[i]).value_or(0) : 0;
    if (number < 1 || number > INT32_MAX) return std::nullopt;
    if (flag == "--seeds") {
      arguments.seeds = number;
    } else if (flag == "--first") {
      arguments.first = number;
    } else if (flag == "--seed") {
      arguments = {.first = static_cast<unsigned>(number), .seeds = 1, .traced = true};
    } else {
      return std::nullopt;
    }
  }
  return arguments;
}

std::string title_of(const Schedule& schedule) {
  return fmt::format(
      "seed {}, {}{}", schedule.seed,
      schedule.backend_kind == BackendKind::admin ? "Admin API" : "ZooKeeper",
      schedule.crash_point ? fmt::format(", crash point {}", *schedule.crash_point) : "");
}

class SeedRunner {
 public:
  SeedRunner(std::string_view program, bool traced) : program_(program), traced_(traced) {}

  bool passes(unsigned seed) {
    return std::ranges::all_of(std::array{BackendKind::zookeeper, BackendKind::admin},
                               [&](BackendKind backend_kind) {
                                 return run({seed, backend_kind, {}, traced_}) &&
                                        (seed % seeds_per_sweep != 0 || sweep(seed, backend_kind));
                               });
  }

  // Returns whether every fault, situation and action happened at least once.
  bool print_counts() {
    fmt::print("{} runs\n", runs_);
    bool complete = print("Faults injected", fault_names, coverage_.faults);
    complete = print("Situations reached", situation_names, coverage_.situations) && complete;
    complete = print("Actions carried out", action_names, coverage_.actions) && complete;
    print("Documented limits reached", {}, coverage_.limits);
    return complete;
  }

 private:
  static bool print(std::string_view title, std::span<const std::string_view> expected,
                    Counts& counts) {
    fmt::print("{}\n", title);
    for (const std::string_view name : expected) counts.try_emplace(name);
    for (const auto& [name, count] : counts) fmt::print("{:>10}  {}\n", count, name);
    return std::ranges::none_of(counts, [](const auto& entry) { return entry.second == 0; });
  }

  // Returns how many crash points the run had, unless it failed.
  std::optional<int> run(Schedule schedule) {
    if (schedule.traced) fmt::print("== {}\n", title_of(schedule));
    ++runs_;
    const auto [violation, crash_points] = simulate(schedule, coverage_);
    if (!violation) return crash_points;
    // In a crash sweep, trace only the run that fails.
    if (traced_ && !std::exchange(schedule.traced, true)) return run(schedule);
    fmt::print("FAILED {}: {}: {}\n  replay: {} --seed {}\n", title_of(schedule),
               violation->invariant, violation->detail, program_, schedule.seed);
    std::fflush(stdout);
    return std::nullopt;
  }

  bool sweep(unsigned seed, BackendKind backend_kind) {
    for (int point = 0;; ++point) {
      const std::optional<int> crash_points = run({seed, backend_kind, point});
      if (!crash_points || *crash_points <= point) return crash_points.has_value();
    }
  }

  std::string_view program_;
  bool traced_;
  Coverage coverage_;
  int64_t runs_ = 0;
};

int run_seeds(std::span<char*> words) {
  const std::optional<Arguments> arguments = parse_arguments(words.subspan(1));
  if (!arguments) {
    fmt::print(stderr, "usage: simulate [--seeds N] [--first SEED] [--keep-going] | --seed SEED\n");
    return 2;
  }
  const auto [first, seeds, traced, keep_going] = *arguments;
  SeedRunner runner(words.front(), traced);
  int failures = 0;
  for (unsigned seed = first; seed < first + seeds; ++seed) {
    if (runner.passes(seed)) continue;
    if (!keep_going) return 1;
    ++failures;
  }
  const bool complete = traced || runner.print_counts();
  if (!complete && seeds >= seeds_that_cover_everything) {
    fmt::print("FAILED: something counted 0 never happened, so it was not tested\n");
    return 1;
  }
  fmt::print("Seeds {} to {}: {} failed\n", first, first + seeds - 1, failures);
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace topickeeper::testing

int main(int argc, char** argv) {
  return topickeeper::testing::run_seeds({argv, static_cast<size_t>(argc)});
}
