#pragma once

#include <string_view>

#include "spec/reading/declarations.h"
#include "spec/reading/values.h"

// One file each. docs/migrating.md says what each keeps of its tool's meaning.
namespace topickeeper::spec {

bool is_kubernetes_document(const Node& document);
void read_kubernetes_document(const Node& document, Source& source, Declarations& declarations);

// `group` is Strimzi's API group or IBM's, which has the same shapes.
void read_strimzi_topic(const Node& resource, std::string_view group, Source& source,
                        Declarations& declarations);
void read_strimzi_user(const Node& resource, std::string_view group, Source& source,
                       Declarations& declarations);
void read_confluent_topic(const Node& resource, Source& source, Declarations& declarations);
void read_jikkou_topic(const Node& resource, Source& source, Declarations& declarations);
void read_jikkou_topic_list(const Node& list, Source& source, Declarations& declarations);
void read_jikkou_config_map(const Node& resource, Source& source, Declarations& declarations);

bool is_topicctl_document(const Node& document);
void read_topicctl_document(const Node& document, Source& source, Declarations& declarations);

bool is_gitops_document(const Node& document);
void read_gitops_document(const Node& document, Source& source, Declarations& declarations);
// Once every file is read: joins each state file with the topics file that it names.
void join_gitops_files(Declarations& declarations, DiagnosticCollector& collector);

bool is_julieops_document(const Node& document);
void read_julieops_document(const Node& document, Source& source, Declarations& declarations);

}  // namespace topickeeper::spec
