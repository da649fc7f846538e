#include "spec/yaml/tree.h"

#include <algorithm>

#include "base/text_decoding.h"
#include "base/units.h"
#include "spec/limits.h"
#include "spec/redaction/redact.h"
#include "spec/yaml/builder.h"
#include "spec/yaml/syntax_errors.h"

namespace topickeeper::spec::yaml {
namespace {

void read_json_or_yaml(Tree& tree, DiagnosticCollector& collector) {
  // These count only if the whole text turns out to be JSON.
  DiagnosticCollector json_diagnostics;
  if (Builder builder(tree, json_diagnostics); read_json(tree.file->text, builder))
    return collector.merge(std::move(json_diagnostics));
  tree.documents.clear();
  Builder builder(tree, collector);
  read_yaml(tree.file->text, builder);
}

}  // namespace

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

Tree parse(SourceFile raw, DiagnosticCollector& collector) {
  const auto file = std::make_shared<SourceFile>(SourceFile{std::move(raw.path), ""});
  Tree tree{file};
  if (raw.text.size() > max_file_bytes) {
    collector.error({file}, {fmt::format("the file is larger than the limit of {}",
                                         exact_size(max_file_bytes))});
    return tree;
  }
  auto decoded = decode_text(raw.text);
  if (!decoded) {
    collector.error({file}, decoded.error());
    return tree;
  }
  if (std::ranges::count(decoded->text, '\n') > max_lines) {
    collector.error({file},
                    {fmt::format("the file has more than the limit of {} lines", max_lines)});
    return tree;
  }
  file->text = std::move(decoded->text);
  if (decoded->was_windows_1252) {
    collector.warning({file},
                      {"the file is not UTF-8, and was read as Windows-1252", "save it as UTF-8"});
  }
  try {
    reject_conflicts_and_control_characters(file->text);
    read_json_or_yaml(tree, collector);
  } catch (const ParseError& stop) {
    const Position at = LineCounter(file->text).position_of(stop.offset);
    collector.error({file, at.line, at.column}, stop.error);
  }
  // From here on, the text is used only for the excerpts in diagnostics.
  redact_unknown_lines(*file);
  index_text(*file);
  return tree;
}

}  // namespace topickeeper::spec::yaml
