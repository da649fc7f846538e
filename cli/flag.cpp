#include "cli/flag.h"

#include <cctype>
#include <utility>

namespace topickeeper {

std::string Flag::variable() const {
  std::string spelled = "TOPICKEEPER_" + name.substr(2);
  for (char& c : spelled) c = c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return spelled;
}

Flag with_variable(Flag flag, std::string group) {
  flag.from_environment = true;
  flag.group = std::move(group);
  return flag;
}

Flag with_choices(Flag flag, std::vector<std::string_view> choices) {
  flag.choices = std::move(choices);
  return flag;
}

Flag excluding(Flag flag, std::vector<std::string> others) {
  flag.excludes = std::move(others);
  return flag;
}

}  // namespace topickeeper
