#include "planner/commands/acls.h"

#include <memory>

#include "base/lookup.h"
#include "base/text.h"
#include "cli/direct_change.h"
#include "cluster/resources/entity_format.h"
#include "spec/reading/entity_values.h"

namespace topickeeper {
namespace {

// In the order of PatternFilter.
constexpr auto pattern_filter_names =
    std::to_array<std::string_view>({"literal", "prefixed", "any", "match"});

struct AclsFlags {
  DirectChangeFlags common;
  bool add = false;
  bool remove = false;
  bool list = false;
  bool force = false;
  ByName<std::vector<std::string>> resources;  // by type
  bool cluster = false;
  std::string pattern = "literal";
  AclRequest::Principals allowed;
  AclRequest::Principals denied;
  std::vector<std::string> listed_principals;
  std::vector<std::string> operations;
  bool producer = false;
  bool consumer = false;
  bool idempotent = false;
};

Result<void> check_acls_flags(const AclsFlags& flags) {
  const auto has = [&](const char* type) { return !flags.resources.at(type).empty(); };
  if (flags.add + flags.remove + flags.list != 1)
    return fail("acls needs exactly one of --add, --remove and --list");
  const bool has_role = flags.producer || flags.consumer;
  const bool names_bindings = has_role || !flags.operations.empty() ||
                              !flags.allowed.names.empty() || !flags.denied.names.empty() ||
                              !flags.allowed.hosts.empty() || !flags.denied.hosts.empty();
  if (flags.list && names_bindings) return fail("--list takes only resources and --principal");
  if (!flags.list && !flags.listed_principals.empty())
    return fail("--principal goes with --list; use --allow-principal or --deny-principal");
  if (has_role && (!flags.operations.empty() || !flags.denied.names.empty()))
    return fail("--producer and --consumer cannot be used with --operation or --deny-principal");
  if (has_role && !has("topic")) return fail("--producer and --consumer need --topic");
  if (has_role && flags.consumer != has("group"))
    return fail("--consumer needs --group, and --producer alone takes none");
  if (has_role && (flags.cluster || has("delegationToken") || has("user") ||
                   (!flags.producer && has("transactionalId"))))
    return fail(
        "a role takes only --topic, --group for --consumer, and --transactional-id for --producer");
  if (flags.idempotent && !flags.producer) return fail("--idempotent goes with --producer");
  // Such a host would be dropped, and the ACL would then apply to every host.
  if ((!flags.allowed.hosts.empty() && flags.allowed.names.empty()) ||
      (!flags.denied.hosts.empty() && flags.denied.names.empty()))
    return fail("--allow-host goes with --allow-principal, and --deny-host with --deny-principal");
  return {};
}

Result<AclRequest> acl_request(const AclsFlags& flags) {
  if (auto valid = check_acls_flags(flags); !valid) return fail(valid.error());
  const auto* pattern = std::ranges::find(pattern_filter_names, lower_case(flags.pattern));
  if (pattern == pattern_filter_names.end())
    return fail("--resource-pattern-type must be literal, prefixed, any or match, not '{}'",
                flags.pattern);
  AclRequest request{.pattern = static_cast<PatternFilter>(pattern - pattern_filter_names.begin()),
                     .allowed = flags.allowed,
                     .denied = flags.denied,
                     .idempotent = flags.idempotent};
  for (const auto& [type, names] : flags.resources) {
    for (const std::string& name : names) request.resources.emplace_back(type, trim(name));
  }
  if (flags.cluster || flags.idempotent)
    request.resources.emplace_back("cluster", spec::cluster_resource_name);
  if (!flags.list && request.resources.empty())
    return fail(
        "name a resource: --topic, --group, --cluster, --transactional-id, --delegation-token or "
        "--user-principal");
  for (const std::string& written : flags.operations) {
    const auto operation = spec::parse_choice(written, "operation", entity_format::acl_operations);
    if (!operation) return fail(operation.error());
    request.operations.emplace_back(*operation);
  }
  if (flags.producer) request.roles.emplace_back("producer");
  if (flags.consumer) request.roles.emplace_back("consumer");
  return request;
}

Result<Exit> change_acls(Session& session, const AclsFlags& flags, const AclRequest& request) {
  const auto desired =
      flags.add ? declare_added_acls(request) : declare_removed_acls(request, session.state);
  if (!desired) return fail(desired.error());
  if (desired->entities.empty())
    session.context.printer.warning("no ACL matches, so none is removed");
  auto plan = plan_direct_change(session, *desired);
  if (!plan) return fail(plan.error());
  plan->from_manifests = false;
  if (flags.remove && !flags.force)
    return session.approve_and_execute(std::move(*plan), flags.common.execution, Approval::ask);
  const auto changed = transformed(
      plan->changes, [](const ResourceChange& change) { return *acl_binding(change.resource); });
  std::string success =
      fmt::format("{} {}.\n", flags.add ? "Added" : "Removed", counted(count_of(changed), "ACL"));
  for (const AclBinding& acl : changed) success += "  " + printable(to_string(key_of(acl))) + "\n";
  return execute_direct_change(session, std::move(*plan), flags.common, success);
}

Result<Exit> run_acls(Context& context, const AclsFlags& flags) {
  const auto request = acl_request(flags);
  if (!request) return fail(request.error());
  if (flags.remove && !flags.force && !context.can_prompt)
    return fail(Error{"--remove needs approval, and there is no terminal to ask at",
                      "pass --force to approve in advance"});
  auto session = flags.common.open(context);
  if (!session) return fail(session.error());
  if (!flags.add) {
    if (auto read = session->read_facts({.resources = {all_of_kind(ResourceKind::acl)}}); !read)
      return fail(read.error());
  }
  if (!flags.list) return change_acls(*session, flags, *request);
  return list_acls(*request, flags.listed_principals, session->state)
      .map([&](const std::vector<AclBinding>& acls) {
        session->view->list_acls(acls);
        return Exit::ok;
      });
}

}  // namespace

Command acls_command() {
  const auto given = std::make_shared<AclsFlags>();
  auto& resources = given->resources;
  Flags flags = {
      {"--list", "", "Show the ACLs of the resources, or all", &given->list},
      {"--add", "", "Add ACLs", &given->add},
      {"--remove", "", "Remove ACLs; without a principal, all of the resources'", &given->remove},
      {"--topic", "NAME", "A topic, or * (repeatable, as are those below)", &resources["topic"]},
      {"--group", "NAME", "A consumer group, or *", &resources["group"]},
      {"--transactional-id", "ID", "A transactional id, or *", &resources["transactionalId"]},
      {"--delegation-token", "ID", "A delegation token, or *", &resources["delegationToken"]},
      {"--user-principal", "PRINCIPAL", "The user whose tokens it is about", &resources["user"]},
      {"--cluster-resource", "", "The cluster itself; so is --cluster without a name",
       &given->cluster},
      with_choices({"--resource-pattern-type", "TYPE", "literal (default), prefixed, any or match",
                    &given->pattern},
                   {pattern_filter_names.begin(), pattern_filter_names.end()}),
      {"--allow-principal", "PRINCIPAL", "Whom to allow, such as User:alice",
       &given->allowed.names},
      {"--deny-principal", "PRINCIPAL", "Whom to deny", &given->denied.names},
      {"--allow-host", "ADDRESS", "From where they are allowed (default: *)",
       &given->allowed.hosts},
      {"--deny-host", "ADDRESS", "From where they are denied (default: *)", &given->denied.hosts},
      with_choices(
          {"--operation", "NAME", "Such as Read or Write (default: All)", &given->operations},
          {entity_format::acl_operations.begin(), entity_format::acl_operations.end()}),
      {"--producer", "", "The operations of a producer", &given->producer},
      {"--consumer", "", "The operations of a consumer", &given->consumer},
      {"--idempotent", "", "With --producer, also IdempotentWrite on the cluster",
       &given->idempotent},
      {"--principal", "PRINCIPAL", "With --list, only the ACLs of this principal",
       &given->listed_principals},
      {"--force", "", "Do not ask before removing", &given->force},
  };
  given->common.declare(flags);
  return {"acls", "List, add and remove ACLs, with the flags of kafka-acls", flags,
          [given](Context& context) { return run_acls(context, *given); }};
}

}  // namespace topickeeper
