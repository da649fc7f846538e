#pragma once

#include <string>

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include "report/status/status.h"
#include "report/status/text.h"

namespace topickeeper {

// Counters are updated as events happen. Gauges are computed from the status at each scrape.
// Safe to use from several threads.
class Metrics {
 public:
  explicit Metrics(std::string version);

  void count_reconcile(double seconds, bool succeeded);
  void count_action(const Action& action, const Outcome& outcome);
  void count_webhook(bool accepted);
  void count_owner_change(const std::string& owner, ChangeResult result);

  // In Prometheus's text format.
  std::string render(const DaemonStatus& status) const;

 private:
  using Counters = prometheus::Family<prometheus::Counter>;

  std::string version_;
  prometheus::Registry registry_;
  Counters& reconciles_;
  Counters& actions_;
  Counters& webhooks_;
  Counters& owner_changes_;
  prometheus::Histogram& durations_;
};

}  // namespace topickeeper
