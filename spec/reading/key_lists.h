#pragma once

#include "spec/reading/keys.h"

// The keys of each kind of map, defined beside the table that reads it.
namespace topickeeper::spec {

// Whether a map holds the values for all clusters, or is an entry under `clusters`.
enum class KeyLevel { common, per_cluster };

Outline document_outline();
Outline topic_outline(KeyLevel level);
Outline defaults_outline(KeyLevel level);
Outline entity_outline(ResourceKind kind);
Outline allowance_outline();
Outline settings_outline(KeyLevel level);
Outline creation_defaults_outline();
Outline policy_outline();
Outline config_bounds_outline();

}  // namespace topickeeper::spec
