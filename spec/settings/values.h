#pragma once

#include <set>
#include <string>
#include <vector>

#include "spec/reading/values.h"
#include "spec/rule.h"

// Readers for the values that several parts of the settings have.
namespace topickeeper::spec {

// Text that is not empty, without the spaces around it.
std::string read_setting_text(const Node& value, std::string_view expected, ReadContext& context);

// Paths are resolved against the folder of the settings file.
std::string read_path(const Node& value, ReadContext& context);
std::vector<std::string> read_paths(const Node& value, ReadContext& context);

// Only rules that can be waived.
std::set<Rule> read_rules(const Node& value, ReadContext& context);

}  // namespace topickeeper::spec
