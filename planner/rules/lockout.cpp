
#include "cluster/resources/entities.h"
#include "cluster/resources/scram_user.h"
#include "planner/rules/checks.h"

namespace topickeeper::checks {
namespace {

bool reaches_topic(const AclBinding& acl, const std::string& topic) {
  AclCoverage coverage;
  coverage.add(acl);
  return coverage.covers({"topic", topic});
}

bool takes_our_access(const AclBinding& acl, const ResourceDiff& diff, const RuleContext& context) {
  const std::string& us = context.state.principal;
  const bool maybe_us = acl.principal == us || acl.principal == "User:*" || us == "User:*";
  if (us.empty() || !maybe_us || diff.creates() == acl.allow || acl.type == "transactionalId")
    return false;
  const bool data_access = acl.operation == "read" || acl.operation == "write";
  return !data_access || reaches_topic(acl, context.options.settings.store_topic);
}

}  // namespace

RuleViolations lockout(const ResourceDiff& diff, const RuleContext& context) {
  if (!diff.kind) return {};
  const AclBinding acl = *acl_binding(diff.resource);
  if (takes_our_access(acl, diff, context)) {
    return {{fmt::format("{} being {} may take away our own access", diff.subject(),
                         diff.creates() ? "added" : "removed"),
             "", diff.where}};
  }
  if (!diff.creates() || context.state.defaults.allow_everyone_if_no_acl == false) return {};
  if (context.existing_acls.covers(acl)) return {};
  return {{diff.subject() + " is the first on its resource, which may be open to everyone today "
                            "and would then be closed to the rest",
           "declare the ACLs of all its clients", diff.where}};
}

RuleViolations own_login(const ResourceDiff& diff, const RuleContext& context) {
  const auto user = scram_user(diff.resource);
  if (!diff.kind || diff.creates() || !user || context.state.principal != "User:" + user->name)
    return {};
  return {{fmt::format("{} is the user that we log in as, so this may lock us out", diff.subject()),
           "", diff.where}};
}

}  // namespace topickeeper::checks
