#pragma once

#include <set>
#include <span>
#include <string>

#include "planner/health/brokers.h"
#include "planner/health/finding.h"
#include "planner/health/inventory.h"
#include "report/text/style.h"

// What `brokers`, `check` and `inventory` print.
namespace topickeeper {

std::string brokers_text(std::span<const BrokerSummary> brokers);
std::string brokers_json(std::span<const BrokerSummary> brokers);

// If `stopping` has brokers, the findings are what their stopping would cause.
std::string findings_text(std::span<const Finding> findings, const std::set<BrokerId>& stopping,
                          Style style);
std::string findings_json(std::span<const Finding> findings);

std::string inventory_text(const Inventory& inventory);
std::string inventory_json(const Inventory& inventory);

}  // namespace topickeeper
