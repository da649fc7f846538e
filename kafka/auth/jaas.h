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

// The one login module in a section of a JAAS file: `NAME { MODULE... }; ...`.
Result<LoginModule> parse_jaas_section(std::string_view text, std::string_view name);

}  // namespace topickeeper::kafka::auth
