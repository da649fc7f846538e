#pragma once

#include "spec/formats/fields.h"

namespace topickeeper::spec {

inline constexpr std::string_view jikkou_name = "jikkou";

// Reads a KafkaPrincipalAuthorization, a KafkaPrincipalRole, a KafkaClientQuota or a list of them.
void read_jikkou_access(const Node& resource, ReadContext& context, Declarations& declarations);

// Declares the ACLs that principals get from roles, which may be in any file.
void assign_jikkou_roles(Declarations& declarations, DiagnosticCollector& collector);

}  // namespace topickeeper::spec
