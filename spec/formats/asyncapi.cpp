#include "spec/formats/fields.h"
#include "spec/formats/formats.h"

namespace topickeeper::spec {
namespace {

bool is_asyncapi_document(const Node& document) { return document.find("asyncapi") != nullptr; }

void skip_asyncapi_document(const Node& document, ReadContext& context,
                            Declarations& /*declarations*/) {
  warn_not_applied(&document, "the channels of this AsyncAPI file are", context);
}

}  // namespace

constexpr ManifestFormat asyncapi_format{
    .matches = is_asyncapi_document,
    .read = skip_asyncapi_document,
    .top_level_keys = "asyncapi",
};

}  // namespace topickeeper::spec
