#include "report/review/access.h"

#include <fmt/ranges.h>

#include "base/lookup.h"
#include "cluster/resources/entities.h"
#include "cluster/resources/scram_user.h"
#include "report/review/escape.h"

namespace topickeeper::review {
namespace {

using OperationVerb = std::pair<std::string_view, std::string_view>;

// In the order in which a sentence lists them.
constexpr auto operation_verbs = std::to_array<OperationVerb>({
    {"all", "do anything with"},
    {"read", "read"},
    {"create", "create"},
    {"write", "write to"},
    {"delete", "delete"},
    {"alter", "alter"},
    {"describe", "describe"},
    {"describeConfigs", "see the configs of"},
    {"alterConfigs", "change the configs of"},
    {"clusterAction", "act as a broker of"},
    {"idempotentWrite", "write idempotently to"},
    {"createTokens", "create tokens for"},
    {"describeTokens", "see the tokens of"},
});

// A name with spaces could pass for more words of the sentence.
std::string name_in_sentence(std::string_view name) {
  return contains(name, ' ') || name.ends_with('.') ? code_span(name) : escape_sentence(name);
}

std::string principal_in_sentence(std::string_view principal) {
  if (principal == "User:*") return "**everyone**";
  constexpr std::string_view user = "User:";
  return name_in_sentence(principal.starts_with(user) ? principal.substr(user.size()) : principal);
}

std::string resource_in_sentence(const AclBinding& acl) {
  if (acl.type == "cluster") return "**the cluster**";
  std::string noun = acl.type;
  if (acl.type == "transactionalId") noun = "transactional id";
  if (acl.type == "delegationToken") noun = "delegation token";
  if (acl.prefixed)
    return fmt::format("every {} whose name starts with {}", noun, name_in_sentence(acl.name));
  if (acl.name == "*") return fmt::format("**every {}**", noun);
  return (acl.type == "topic" ? "" : "the " + noun + " ") + name_in_sentence(acl.name);
}

std::string acl_sentence(const AclBinding& acl, bool is_added,
                         const std::set<std::string>& operations) {
  // Kafka lets whoever may read or write also describe.
  const bool implies_describe =
      acl.allow && (operations.contains("read") || operations.contains("write"));
  std::vector<std::string_view> verbs;
  for (const auto& [operation, verb] : operation_verbs) {
    if (!operations.contains(std::string(operation)) ||
        (operation == "describe" && implies_describe))
      continue;
    const bool is_use = (acl.type == "group" && operation == "read") ||
                        (acl.type == "transactionalId" && operation == "write");
    verbs.push_back(is_use ? "use" : verb);
  }
  std::string action(verbs.empty() ? "use" : verbs.back());
  if (verbs.size() > 1)
    action = fmt::format("{} and {}", fmt::join(verbs.begin(), verbs.end() - 1, ", "), action);
  std::string_view change = is_added ? "may now" : "may no longer";
  if (!acl.allow) change = is_added ? "is now forbidden to" : "is no longer forbidden to";
  return fmt::format("{} {} {} {}{}", principal_in_sentence(acl.principal), change, action,
                     resource_in_sentence(acl),
                     acl.host == "*" ? "" : " from " + name_in_sentence(acl.host));
}

std::string login_sentence(const ScramUser& user, ChangeKind kind) {
  std::string_view change =
      kind == ChangeKind::create ? "can now log in with" : "can no longer log in with";
  if (kind == ChangeKind::update) change = "gets a new password for";
  return fmt::format("{} {} {}", name_in_sentence(user.name), change, user.mechanism);
}

}  // namespace

std::vector<std::string> access_sentences(const Plan& plan) {
  std::vector<std::string> sentences;
  // Bindings that differ only in their operation share a sentence. They are sorted by principal,
  // with topics before groups.
  std::map<std::tuple<std::string, bool, ResourceKey, bool>, std::set<std::string>> operations;
  for (const ResourceChange& change : plan.changes) {
    if (std::ranges::all_of(change.actions, concerns_ownership)) continue;
    if (const auto user = scram_user(change.resource))
      sentences.push_back(login_sentence(*user, change.kind));
    auto acl = acl_binding(change.resource);
    if (!acl) continue;
    std::string operation = std::exchange(acl->operation, "all");
    operations[{acl->principal, acl->type != "topic", key_of(*acl),
                change.kind != ChangeKind::remove}]
        .insert(std::move(operation));
  }
  for (const auto& [group, names] : operations) {
    const auto& [principal, is_last, key, is_added] = group;
    sentences.push_back(acl_sentence(*acl_binding(key), is_added, names));
  }
  return sentences;
}

}  // namespace topickeeper::review
