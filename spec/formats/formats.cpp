#include "spec/formats/formats.h"

#include "spec/native/document.h"

namespace topickeeper::spec {
namespace {

bool is_clearly_native(const Node& document) {
  const Node* topics = document.find("topics");
  return (topics && topics->kind() == Kind::list) || document.find("defaults");
}

}  // namespace

void read_any_document(const Node& document, const std::optional<std::string>& cluster,
                       ReadContext& context, Declarations& declarations) {
  if (!is_clearly_native(document)) {
    for (const ManifestFormat* format : foreign_formats) {
      if (format->matches && format->matches(document))
        return format->read(document, context, declarations);
    }
  }
  read_native_document(document, cluster, context, declarations);
}

}  // namespace topickeeper::spec
