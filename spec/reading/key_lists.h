#pragma once

#include "spec/reading/keys.h"

// The keys of each kind of map, defined beside the table that reads it.
namespace topickeeper::spec {

Outline document_outline();
Outline topic_outline(bool for_one_cluster);
Outline defaults_outline(bool for_one_cluster);
Outline entity_outline(ResourceKind kind);
Outline allowance_outline();
Outline settings_outline(bool for_one_cluster);
Outline creation_defaults_outline();
Outline policy_outline();
Outline config_bounds_outline();

}  // namespace topickeeper::spec
