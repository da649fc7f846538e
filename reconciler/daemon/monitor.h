#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "cluster/traffic.h"
#include "report/status/status.h"

namespace topickeeper {

struct MonitorOptions {
  Settings settings{};
  Duration interval = std::chrono::seconds(30);  // the daemon's
  std::optional<Duration> sample{};              // the window over which traffic is measured
  LoadFigures from_file{};
  std::function<Result<LoadFigures>()> read_file{};  // to keep `from_file` up to date
  Instant (*stopwatch)() = Clock::now;
};

// Checks the cluster's health and measures its traffic. That takes requests to every broker, so it
// runs beside the daemon, and a sick broker does not delay the correction of drift.
class ClusterMonitor {
 public:
  struct Figures {
    LoadFigures load{};
    bool knows_traffic = false;  // from the file, or because a whole window has passed
  };

  ClusterMonitor(Backend backend, MonitorOptions options);

  // Checks if that is due. Only one thread may call it; any thread may call the others.
  void step(Instant now, WallTime wall);

  void use_settings(Settings settings);
  void check_soon();

  // Null before the first check.
  std::shared_ptr<const HealthReport> report() const;
  std::shared_ptr<const Figures> figures() const;

 private:
  Result<HealthReport> check(const PlanOptions& options, Instant now);
  void measure_traffic(const State& state, const RebalanceSettings& rebalance, Instant now);
  void publish_figures();
  void keep_racks(std::vector<BrokerSummary>& brokers);

  Backend backend_;
  MonitorOptions options_;
  TrafficMeter meter_;
  std::optional<ByName<TopicTraffic>> measured_;
  std::map<BrokerId, std::string> racks_;
  Instant next_check_{};
  Instant earliest_check_{};

  mutable std::mutex mutex_;  // guards the rest
  Settings settings_;
  bool is_wanted_ = false;
  std::shared_ptr<const HealthReport> report_;
  std::shared_ptr<const Figures> figures_;
};

}  // namespace topickeeper
