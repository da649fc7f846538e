#pragma once

#include "spec/diagnostic_collector.h"
#include "spec/reading/declarations.h"

namespace topickeeper::spec {

// Once every file is read: completes other tools' topics with what they take from other
// documents, and checks the result.
void resolve_references(Declarations& declarations, DiagnosticCollector& collector);

}  // namespace topickeeper::spec
