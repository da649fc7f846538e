#pragma once

#include <functional>
#include <string>

#include "spec/reading/values.h"

namespace topickeeper::spec {

// Parses a file that holds one document, and hands that to `read` unless the file is empty.
void read_document_file(const std::string& path, Diagnostics& diagnostics,
                        const std::function<void(const Node&, Source&)>& read);

// The same for a file that is already in memory, with its bytes as saved.
void read_document(SourceFile saved, Diagnostics& diagnostics,
                   const std::function<void(const Node&, Source&)>& read);

}  // namespace topickeeper::spec
