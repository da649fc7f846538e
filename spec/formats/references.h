#pragma once

#include "spec/diagnostic_collector.h"
#include "spec/reading/declarations.h"

namespace topickeeper::spec {

// Completes other tools' topics with the values that they take from other documents, and checks the
// result. Call it after every file has been read.
void resolve_references(Declarations& declarations, DiagnosticCollector& collector);

}  // namespace topickeeper::spec
