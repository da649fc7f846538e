#include "report/listing/acls.h"

#include <cctype>

#include "base/lookup.h"
#include "base/text.h"
#include "report/json/acl.h"

namespace topickeeper {
namespace {

// "DESCRIBE_CONFIGS" for "describeConfigs".
std::string java_constant(std::string_view name) {
  std::string constant;
  for (const unsigned char c : name) {
    if (std::isupper(c) != 0) constant += '_';
    constant += static_cast<char>(std::toupper(c));
  }
  return constant;
}

}  // namespace

std::string acl_listing_text(std::span<const AclBinding> acls) {
  std::string text;
  std::string last_heading;
  for (const AclBinding& acl : acls) {
    const std::string heading = fmt::format(
        "Current ACLs for resource `ResourcePattern(resourceType={}, name={}, patternType={})`:\n",
        java_constant(acl.type), printable(acl.name), acl.prefixed ? "PREFIXED" : "LITERAL");
    if (heading != std::exchange(last_heading, heading))
      text += (text.empty() ? "" : "\n") + heading;
    text += fmt::format("\t(principal={}, host={}, operation={}, permissionType={})\n",
                        printable(acl.principal), printable(acl.host), java_constant(acl.operation),
                        acl.allow ? "ALLOW" : "DENY");
  }
  return text.empty() ? text : text + "\n";
}

std::string acl_listing_json(std::span<const AclBinding> acls) {
  return json_document({{"acls", transformed(acls, acl_fields)}});
}

}  // namespace topickeeper
