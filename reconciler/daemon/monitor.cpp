#include "reconciler/daemon/monitor.h"

#include <algorithm>
#include <utility>

#include "planner/health/check.h"

namespace topickeeper {
namespace {

constexpr Duration healthy_check_interval = std::chrono::seconds(30);
constexpr Duration unhealthy_check_interval = std::chrono::seconds(5);

// After a check it rests this many times as long, so that a large cluster is not kept busy.
constexpr int rest_factor = 9;
constexpr Duration longest_rest = std::chrono::minutes(1);

constexpr int intervals_per_sample = 10;

// A check's cost follows the replicas, so a large cluster is checked less often while nothing in
// its health changes.
Duration time_to_next_check(const HealthReport& report, const HealthReport* before,
                            Duration interval) {
  const bool is_well = !report.error && is_healthy(report.findings);
  const Duration shortest =
      std::min(interval, is_well ? healthy_check_interval : unhealthy_check_interval);
  if (before && before->findings != report.findings) return shortest;
  constexpr Duration longest = std::chrono::minutes(5);
  Duration for_size{};
  for (const BrokerSummary& broker : report.brokers) for_size += Duration(broker.replicas);
  return std::clamp(for_size, shortest, longest);
}

}  // namespace

ClusterMonitor::ClusterMonitor(Backend backend, MonitorOptions options)
    : backend_(std::move(backend)), options_(std::move(options)), settings_(options_.settings) {
  publish_figures();
}

void ClusterMonitor::use_settings(Settings settings) {
  const std::scoped_lock lock(mutex_);
  settings_ = std::move(settings);
}

void ClusterMonitor::check_soon() {
  const std::scoped_lock lock(mutex_);
  is_wanted_ = true;
}

std::shared_ptr<const HealthReport> ClusterMonitor::report() const {
  const std::scoped_lock lock(mutex_);
  return report_;
}

std::shared_ptr<const ClusterMonitor::Figures> ClusterMonitor::figures() const {
  const std::scoped_lock lock(mutex_);
  return figures_;
}

void ClusterMonitor::step(Instant now, WallTime wall) {
  if (now < earliest_check_) return;
  std::unique_lock lock(mutex_);
  if (!std::exchange(is_wanted_, false) && now < next_check_) return;
  PlanOptions options = PlanOptions::for_command(settings_);
  options.settings.drain = settings_.drain;
  lock.unlock();

  options.now = epoch_ms(wall);
  const Instant began = options_.stopwatch();
  Result<HealthReport> checked = check(options, now);
  HealthReport report =
      checked ? std::move(*checked) : HealthReport{.error = checked.error().message};
  report.at = wall;
  const Clock::duration took = options_.stopwatch() - began;
  earliest_check_ = now + took + std::min<Clock::duration>(rest_factor * took, longest_rest);

  lock.lock();
  next_check_ = now + time_to_next_check(report, report_.get(), options_.interval);
  report_ = std::make_shared<const HealthReport>(std::move(report));
}

Result<HealthReport> ClusterMonitor::check(const PlanOptions& options, Instant now) {
  Result<State> state = backend_.reader->read_cluster();
  if (!state) return fail(state.error());
  if (auto same = check_cluster_id(*state, options.settings.cluster_ids); !same)
    return fail(same.error());
  Result<void> file_read;
  if (options_.read_file) {
    file_read = options_.read_file().map(
        [&](LoadFigures figures) { options_.from_file = std::move(figures); });
  }
  measure_traffic(*state, options.settings.rebalance, now);
  publish_figures();

  state->figures.capacities = options_.from_file.capacities;
  const RequiredFacts facts = facts_to_check(*state, options);
  if (auto read = read_required_facts(*backend_.reader, *backend_.inspector, facts, *state); !read)
    return fail(read.error());
  HealthReport report{.findings = check_cluster(*state, options),
                      .brokers = summarise_brokers(*state, options),
                      .max_disk_use = options.settings.max_disk_use};
  keep_racks(report.brokers);
  if (!file_read) {
    report.findings.push_back(
        {.check = HealthCheck::unreadable,
         .severity = Severity::warning,
         .message = "the load file's last good figures are used: " + file_read.error().message,
         .next = "correct the file; topickeeper brokers --load-file shows every problem"});
  }
  return report;
}

void ClusterMonitor::measure_traffic(const State& state, const RebalanceSettings& rebalance,
                                     Instant now) {
  if (!rebalance.automatic || rebalance.by != Objective::load) {
    meter_ = {};
    measured_.reset();
    return;
  }
  const Duration window = options_.sample.value_or(intervals_per_sample * options_.interval);
  if (const auto last = meter_.last_sampled(); !last || now - *last >= window)
    measured_ = meter_.sample(*backend_.inspector, state, now);
}

void ClusterMonitor::publish_figures() {
  Figures figures{.knows_traffic = measured_ || !options_.from_file.traffic.empty()};
  if (measured_) figures.load.traffic = *measured_;
  figures.load.override_with(options_.from_file);
  const std::scoped_lock lock(mutex_);
  figures_ = std::make_shared<const Figures>(std::move(figures));
}

// ZooKeeper forgets the rack of a broker that stops, which would change its metrics' labels.
void ClusterMonitor::keep_racks(std::vector<BrokerSummary>& brokers) {
  for (BrokerSummary& broker : brokers) {
    if (broker.state != BrokerState::down || !broker.rack.empty()) racks_[broker.id] = broker.rack;
    broker.rack = racks_[broker.id];
  }
}

}  // namespace topickeeper
