#pragma once

#include <cstdint>
#include <string_view>

#include "cluster/model.h"

// The keys of the formats that topickeeper reads. Any other key may hold a secret.
namespace topickeeper::spec {

// What stands under a key.
enum class Content : uint8_t {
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

// Tells what a key holds, from what its parent holds. A near miss counts as the key that was meant.
class KeyClassifier {
 public:
  Content content_of(std::string_view key, Content parent);

 private:
  Content content_of_field(std::string_view key);
  bool may_guess();

  ByName<Content> seen_;
  int guesses_ = 0;
};

}  // namespace topickeeper::spec
