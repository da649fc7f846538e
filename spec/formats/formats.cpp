#include "spec/formats/formats.h"

#include "spec/formats/fields.h"
#include "spec/formats/readers.h"
#include "spec/native/document.h"

namespace topickeeper::spec {
namespace {

bool has_native_sign(const Node& document) {
  const Node* topics = document.find("topics");
  return (topics && topics->kind() == Kind::list) || document.find("defaults");
}

// Its apiVersion and kind are optional.
bool is_bare_kustomization(const Node& document) {
  return !document.find("topics") && has_any_key(&document, {"resources", "bases", "components",
                                                             "patches", "patchesStrategicMerge"});
}

bool read_foreign_document(const Node& document, Source& source, Declarations& declarations) {
  if (is_kubernetes_document(document)) {
    read_kubernetes_document(document, source, declarations);
  } else if (is_topicctl_document(document)) {
    read_topicctl_document(document, source, declarations);
  } else if (is_julieops_document(document)) {
    read_julieops_document(document, source, declarations);
  } else if (is_gitops_document(document)) {
    read_gitops_document(document, source, declarations);
  } else if (is_bare_kustomization(document)) {
    source.collector.note(source.at(document),
                          {"skipped a kustomization", "to apply its patches, render it first"});
  } else {
    return false;
  }
  return true;
}

}  // namespace

void read_any_document(const Node& document, const std::optional<std::string>& cluster,
                       Source& source, Declarations& declarations) {
  if (!has_native_sign(document) && read_foreign_document(document, source, declarations)) return;
  read_native_document(document, cluster, source, declarations);
}

}  // namespace topickeeper::spec
