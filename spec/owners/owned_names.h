#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace topickeeper {

// The names that an owner's globs give it. If the globs of several owners match a name, it belongs
// to the glob with the most characters that are not wildcards, so that "shop.refunds" can be taken
// out of "shop.*". Owners whose globs tie share the name.
struct OwnedNames {
  std::vector<std::string> globs{};
  std::vector<std::string> rivals{};  // the other owners' globs that may win some of these names

  // Adds to `rivals`.
  void yield_to(std::span<const std::string> others);

  bool contains(std::string_view name) const;
  // Whether it contains every name that starts with `prefix`.
  bool contains_prefix(std::string_view prefix) const;
};

}  // namespace topickeeper
