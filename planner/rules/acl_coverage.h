#pragma once

#include <cstddef>
#include <set>
#include <string>

#include "cluster/resources/entities.h"

namespace topickeeper {

// The resources that a set of ACLs applies to.
class AclCoverage {
 public:
  void add(const AclBinding& acl);

  // Whether one of the ACLs applies to every resource that `acl` does.
  bool covers(const AclBinding& acl) const;

 private:
  struct Patterns {
    std::set<std::string, std::less<>> literals;
    std::set<std::string, std::less<>> prefixes;
    std::set<size_t> prefix_sizes;
  };

  ByName<Patterns> by_type_;
};

}  // namespace topickeeper
