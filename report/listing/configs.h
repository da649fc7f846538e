#pragma once

#include <string>

#include "planner/commands/configs.h"

// The overrides of topics, brokers and quota entities, as kafka-configs shows them.
namespace topickeeper {

std::string config_listing_text(const ConfigListing& listing);
std::string config_listing_json(const ConfigListing& listing);

}  // namespace topickeeper
