#pragma once

#include "spec/desired.h"
#include "spec/diagnostic_collector.h"
#include "spec/load_request.h"
#include "spec/reading/declarations.h"

namespace topickeeper::spec {

// For each label that names a cluster: its values, and where each is first used.
using ClusterLabels = ByName<ByName<Location>>;

// The topics and entities that are declared on the request's cluster and match its selectors.
// Reports unknown cluster names, and anything that is declared twice on any cluster. Adds to
// `labels` what `check_one_cluster` needs.
Desired select_declarations(Declarations declarations, const LoadRequest& request,
                            ClusterLabels& labels, DiagnosticCollector& collector);

// An operator applies only the resources that are labelled for its cluster, so it is an error if a
// label in `own` has several values in `all`, which includes `own`.
void check_one_cluster(const ClusterLabels& own, const ClusterLabels& all,
                       DiagnosticCollector& collector);

// Reports the names that the settings lack, and a missing --cluster. `select_declarations` does
// too.
void check_cluster_names(const ByName<Location>& mentioned, const LoadRequest& request,
                         DiagnosticCollector& collector);

// Returns the total. Counts that are left to the brokers count as 1.
size_t check_total_replicas(const Desired& desired, const LoadRequest& request,
                            DiagnosticCollector& collector);

// Reports a cluster or a selector of the request that matches nothing. Call it on all the manifests
// together.
void check_selection(const Desired& desired, const LoadRequest& request,
                     DiagnosticCollector& collector);

}  // namespace topickeeper::spec
