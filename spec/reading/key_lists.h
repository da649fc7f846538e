#pragma once

#include "spec/reading/keys.h"

// The keys of each kind of map, for the schemas and for redaction. Each function is defined next to
// the table that reads the map.
namespace topickeeper::spec {

// Whether a map holds the values for all clusters, or is an entry under `clusters`.
enum class KeyLevel { common, per_cluster };

KeyList document_key_list();
KeyList topic_key_list(KeyLevel level);
KeyList defaults_key_list(KeyLevel level);
KeyList entity_key_list(ResourceKind kind);
KeyList waiver_key_list();
KeyList settings_key_list(KeyLevel level);
KeyList creation_defaults_key_list();
KeyList policy_key_list();
KeyList config_bounds_key_list();

}  // namespace topickeeper::spec
