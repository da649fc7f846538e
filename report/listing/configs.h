#pragma once

#include <string>

#include "planner/commands/configs.h"

namespace topickeeper {

std::string config_listing_text(const ConfigListing& listing);
std::string config_listing_json(const ConfigListing& listing);

}  // namespace topickeeper
