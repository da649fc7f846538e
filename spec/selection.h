#pragma once

#include "spec/desired.h"
#include "spec/diagnostic_collector.h"
#include "spec/load_request.h"
#include "spec/reading/declarations.h"

namespace topickeeper::spec {

// The topics and entities that are declared on the request's cluster and match its selectors.
// Reports unknown cluster names, and anything that is declared twice on any cluster.
Desired select_declarations(Declarations declarations, const LoadRequest& request,
                            DiagnosticCollector& collector);

// Reports a cluster or a selector of the request that matches nothing. Call it on all the manifests
// together.
void check_selection(const Desired& desired, const LoadRequest& request,
                     DiagnosticCollector& collector);

}  // namespace topickeeper::spec
