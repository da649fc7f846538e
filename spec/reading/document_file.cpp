#include "spec/reading/document_file.h"

#include "base/os/files.h"
#include "spec/limits.h"

namespace topickeeper::spec {

void read_document_file(const std::string& path, Diagnostics& diagnostics,
                        const std::function<void(const Node&, ReadContext&)>& read) {
  auto bytes = read_file(path, max_file_bytes);
  if (bytes) return read_document({path, std::move(*bytes)}, diagnostics, read);
  DiagnosticCollector collector;
  collector.error({}, bytes.error());
  diagnostics.push_back(std::move(collector).sorted().front());
}

void read_document(SourceFile raw, Diagnostics& diagnostics,
                   const std::function<void(const Node&, ReadContext&)>& read) {
  DiagnosticCollector collector;
  const yaml::Tree tree = yaml::parse(std::move(raw), collector);
  ReadContext context{tree.file, collector};
  if (!tree.documents.empty()) read(tree.documents[0], context);
  if (tree.documents.size() > 1)
    context.error(tree.documents[1], {"this file must be a single document"});
  for (Diagnostic& found : std::move(collector).sorted()) diagnostics.push_back(std::move(found));
}

}  // namespace topickeeper::spec
