#include "spec/yaml/tree.h"

#include "base/units.h"
#include "spec/limits.h"
#include "spec/yaml/builder.h"
#include "spec/yaml/causes.h"
#include "spec/yaml/encoding.h"
#include "spec/yaml/syntax.h"

namespace topickeeper::spec::yaml {

std::string_view Node::text() const {
  if (kind_ != Kind::scalar && kind_ != Kind::null) return {};
  return {static_cast<const char*>(data_), size_};
}

std::span<const Node> Node::items() const {
  if (kind_ != Kind::list) return {};
  return {static_cast<const Node*>(data_), size_};
}

std::span<const Entry> Node::entries() const {
  if (kind_ != Kind::map) return {};
  return {static_cast<const Entry*>(data_), size_};
}

const Node* Node::find(std::string_view key) const {
  for (const Entry& entry : entries()) {
    if (entry.key.text() == key) return &entry.value;
  }
  return nullptr;
}

Tree parse(SourceFile saved, Findings& findings) {
  const auto file = std::make_shared<SourceFile>(SourceFile{std::move(saved.path), ""});
  Tree tree{file};
  if (saved.text.size() > max_file_bytes) {
    findings.error({file}, {fmt::format("the file is larger than the limit of {}",
                                        exact_size(max_file_bytes))});
    return tree;
  }
  auto decoded = decode(std::move(saved.text));
  if (!decoded) {
    findings.error({file}, decoded.error());
    return tree;
  }
  file->text = std::move(decoded->text);
  if (decoded->guessed) {
    findings.warning({file},
                     {"the file is not UTF-8, and was read as Windows-1252", "save it as UTF-8"});
  }
  try {
    reject_damaged_text(file->text);
    Findings if_json;
    if (Builder builder(tree, if_json); read_json(file->text, builder)) {
      findings.absorb(std::move(if_json));
    } else {
      tree.documents.clear();
      Builder yaml_builder(tree, findings);
      read_yaml(file->text, yaml_builder);
    }
  } catch (const Unreadable& stop) {
    const Position at = Cursor(file->text).position_of(stop.offset);
    findings.error({file, at.line, at.column}, stop.error);
  }
  // The text is kept only for diagnostics to quote.
  if (may_hold_secret(file->text)) file->text.clear();
  return tree;
}

}  // namespace topickeeper::spec::yaml
