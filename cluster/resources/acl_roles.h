#pragma once

#include <array>
#include <string_view>
#include <vector>

// A role names the operations that one kind of client needs.
namespace topickeeper {

inline constexpr auto acl_roles =
    std::to_array<std::string_view>({"producer", "consumer", "streams"});

// The operations that the role grants on a resource of this type. Empty if it has no use for one.
std::vector<std::string_view> role_operations(std::string_view role, std::string_view type);

}  // namespace topickeeper
