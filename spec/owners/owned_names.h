#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/glob_index.h"

namespace topickeeper {

// Which owners have a name, such as a topic's. If the globs of several owners match a name, it
// belongs to the glob with the most characters that are not wildcards, so that "shop.refunds" can
// be taken out of "shop.*". Owners whose globs tie share the name.
class NameOwners {
 public:
  using Owners = std::set<std::string_view>;  // valid while this object lives

  struct Glob {
    std::string text;
    std::string owner;
  };

  explicit NameOwners(std::vector<Glob> globs);

  Owners of(std::string_view name) const;
  // Those that have every name that starts with `prefix`.
  Owners of_prefix(std::string_view prefix) const;
  // Those with a glob that matches the name, even if a more specific one takes it.
  Owners matching(std::string_view name) const;

 private:
  std::vector<Glob> globs_;
  GlobIndex index_;
};

// An owner's globs for one kind of name.
struct OwnedNames {
  std::vector<std::string> globs{};
  // Made from every owner's globs for that kind, and shared by them. Set by `read_owners`.
  std::shared_ptr<const NameOwners> owners{};
};

}  // namespace topickeeper
