#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/result.h"

namespace topickeeper::kafka::auth {

struct LoginModule {
  std::string class_name{};
  std::map<std::string, std::string> options{};
};

// Parses sasl.jaas.config: `CLASS required key="value" ...;`. Errors quote none of the text.
Result<LoginModule> parse_jaas(std::string_view text);

}  // namespace topickeeper::kafka::auth
