#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "spec/diagnostic_collector.h"
#include "spec/reading/declarations.h"
#include "spec/reading/values.h"

// The manifest formats of other tools. To add one, define its ManifestFormat in a file of its own
// and list it in `foreign_formats`. docs/migrating.md describes how each is interpreted.
namespace topickeeper::spec {

using DocumentReader = void (*)(const Node& document, ReadContext& context,
                                Declarations& declarations);

// A kind of Kubernetes resource that a format defines. `group` and `kind` are globs.
struct KubernetesKind {
  std::string_view group;
  std::string_view kind;
  DocumentReader read = nullptr;
  std::string_view unsupported{};    // if it is not read: what it declares, such as "ACLs"
  std::string_view access_format{};  // if set, it is read only if `accessFormats` lists this name
};

struct ManifestFormat {
  // A format either recognises whole documents, or defines kinds of Kubernetes resources.
  bool (*matches)(const Node& document) = nullptr;
  DocumentReader read = nullptr;
  std::span<const KubernetesKind> kinds{};

  // Called once, after every file has been read.
  void (*finish)(Declarations& declarations, DiagnosticCollector& collector) = nullptr;

  // The keys that the native format lacks, separated by spaces. Diagnostics never show a line with
  // an unknown key, because it may hold a secret.
  std::string_view top_level_keys{};
  std::string_view nested_keys{};

  // The labels that say which cluster a resource is for, separated by spaces. The later ones count
  // only together with the first.
  std::string_view cluster_labels{};

  // Lines that tell the user how to stop the format's operator from managing its topics.
  std::string_view cutover_step{};
};

extern const ManifestFormat kubernetes_format, strimzi_format, ibm_format, confluent_format,
    jikkou_format, topicctl_format, julieops_format, kafka_gitops_format, kustomization_format,
    asyncapi_format;

// A document is read by the first format that matches it.
inline constexpr std::array foreign_formats = {
    &kubernetes_format, &strimzi_format,      &ibm_format,      &confluent_format,
    &jikkou_format,     &topicctl_format,     &julieops_format, &kafka_gitops_format,
    &asyncapi_format,   &kustomization_format};

// Reads a document in whichever format matches it. If none does it is read as a native manifest,
// since that reader is the strictest.
void read_any_document(const Node& document, const std::optional<std::string>& cluster,
                       ReadContext& context, Declarations& declarations);

// Reports an error and returns null unless the reference has exactly one definition. One in the
// same file takes precedence, since files that are applied separately may reuse a name. `all` is
// in the order that `resolve_references` gives it.
const SharedValues* find_shared(const Located<std::string>& reference,
                                const std::vector<SharedValues>& all,
                                DiagnosticCollector& collector);

// Completes other tools' topics with the values that they take from other documents, and checks the
// result. Call it after every file has been read.
void resolve_references(Declarations& declarations, DiagnosticCollector& collector);

}  // namespace topickeeper::spec
