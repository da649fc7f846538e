#pragma once

#include "spec/formats/fields.h"

namespace topickeeper::spec {

// Reads a document's services, users and custom ACLs, or warns that they are not applied.
void read_gitops_access(const Node& document, ReadContext& context, Declarations& declarations);

// Joins each state file with the services and users files that it names, and declares the ACLs.
void declare_gitops_access(Declarations& declarations, DiagnosticCollector& collector);

}  // namespace topickeeper::spec
