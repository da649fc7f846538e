#pragma once

#include <map>
#include <string>

#include "cluster/model.h"

// The overrides of topics, brokers and quota entities, as kafka-configs shows them.
namespace topickeeper {

using ConfigListing = std::map<ResourceKey, ConfigMap>;

std::string config_listing_text(const ConfigListing& listing);
std::string config_listing_json(const ConfigListing& listing);

}  // namespace topickeeper
