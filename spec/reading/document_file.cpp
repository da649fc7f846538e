#include "spec/reading/document_file.h"

#include "base/files.h"
#include "spec/limits.h"

namespace topickeeper::spec {

void read_document_file(const std::string& path, Diagnostics& diagnostics,
                        const std::function<void(const Node&, Source&)>& read) {
  Findings findings;
  if (auto bytes = read_file(path, max_file_bytes)) {
    const yaml::Tree tree = yaml::parse({path, std::move(*bytes)}, findings);
    Source source{tree.file, findings};
    if (!tree.documents.empty()) read(tree.documents[0], source);
    if (tree.documents.size() > 1)
      source.error(tree.documents[1], {"this file must be a single document"});
  } else {
    findings.error({}, bytes.error());
  }
  for (Diagnostic& found : std::move(findings).sorted()) diagnostics.push_back(std::move(found));
}

}  // namespace topickeeper::spec
