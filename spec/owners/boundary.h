#pragma once

#include <string>

#include "spec/settings/settings.h"

// Which resources an owner's manifests may touch. Only the settings decide it.
namespace topickeeper {

// Where several owners declare one resource, the one with the most authority decides.
enum class Authority {
  none,
  // The resource is an ACL that lets a principal use its own group or transactional id. An owner
  // that gives the principal access to a topic may add it, and remove it again if it did.
  grantor,
  owner,  // the resource is inside the boundary
  admin,
};

Authority authority_over(const ResourceKey& resource, const Owner& owner, const Settings& settings);

// Whether the owner's globs give it the resource. Being an admin does not count.
bool is_inside_boundary(const ResourceKey& resource, const Owner& owner, const Settings& settings);

// The owners that have the resource inside their boundaries.
NameOwners::Owners boundary_owners(const ResourceKey& resource, const Settings& settings);

// The first of them. Empty if there is none.
std::string boundary_owner(const ResourceKey& resource, const Settings& settings);

// The principal, if the resource is an ACL that allows it a topic inside the owner's boundary.
std::optional<std::string> grantee_of(const ResourceKey& resource, const Owner& owner,
                                      const Settings& settings);

// Precondition: the resource is outside the boundary of the owner with this name.
Error describe_outside(const ResourceKey& resource, const std::string& name,
                       const Settings& settings);

}  // namespace topickeeper
