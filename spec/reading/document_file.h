#pragma once

#include <functional>
#include <string>

#include "spec/reading/values.h"

namespace topickeeper::spec {

// Parses a file that holds one document, and passes it to `read` unless the file is empty.
void read_document_file(const std::string& path, Diagnostics& diagnostics,
                        const std::function<void(const Node&, ReadContext&)>& read);

// The same for a file that is already in memory, as raw bytes.
void read_document(SourceFile raw, Diagnostics& diagnostics,
                   const std::function<void(const Node&, ReadContext&)>& read);

}  // namespace topickeeper::spec
