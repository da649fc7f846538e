#pragma once

#include <cstdint>
#include <string_view>

#include "cluster/model.h"

// The keys of the formats that topickeeper reads. Any other key may hold a secret.
namespace topickeeper::spec {

// What a key's value is expected to hold.
enum class ValueClass : uint8_t {
  unknown,
  document,        // the top-level keys of a format
  fields,          // known keys, or a simple value
  section,         // known keys only
  names,           // sections that the user names, such as clusters
  labels,          // text that the user names
  text,            // anything
  address,         // hosts and ports
  brokers,         // the entries of brokerConfigs
  broker_configs,  // keys that are known to be harmless
};

// Whether it is a key of some format, or a harmless config.
bool is_known_key(std::string_view key);

// Classifies a key's value from the key and the class of its parent. A misspelt key is treated as
// the key that it resembles.
class KeyClassifier {
 public:
  ValueClass classify(std::string_view key, ValueClass parent);

 private:
  ValueClass classify_field(std::string_view key);
  bool may_guess();

  ByName<ValueClass> seen_;
  int guesses_ = 0;
};

}  // namespace topickeeper::spec
