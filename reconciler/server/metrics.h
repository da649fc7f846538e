#pragma once

#include <string>

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include "report/status/status.h"

namespace topickeeper {

// Counters are updated as events happen. Gauges are computed from the status at each scrape.
// Safe to use from several threads.
class Metrics {
 public:
  explicit Metrics(std::string version);

  void count_reconcile(double seconds, bool succeeded);
  void count_action(const Action& action, const Outcome& outcome);
  void count_webhook(bool accepted);

  // In Prometheus's text format.
  std::string render(const DaemonStatus& status) const;

 private:
  using Counters = prometheus::Family<prometheus::Counter>;

  std::string version_;
  prometheus::Registry registry_;
  Counters& reconciles_;
  Counters& actions_;
  Counters& webhooks_;
  prometheus::Histogram& durations_;
};

}  // namespace topickeeper
