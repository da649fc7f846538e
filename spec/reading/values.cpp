#include "spec/reading/values.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/os/files.h"
#include "base/text.h"
#include "base/units.h"
#include "spec/limits.h"
#include "spec/yaml/syntax_errors.h"

namespace topickeeper::spec {
namespace {

std::string describe_node(const Node& node) {
  if (node.kind() == Kind::list) return "a list";
  if (node.kind() == Kind::map) return "a map";
  if (node.kind() == Kind::scalar) return fmt::format("'{}'", node.text());
  return node.text().empty() ? "no value" : "null";
}

std::string hint_for_mismatch(const Node& node, Kind wanted) {
  if (node.kind() == Kind::null) return "give it a value, or remove it";
  if (node.kind() == Kind::map && wanted == Kind::list) return "start each item with '- '";
  return wanted == Kind::map ? "write each entry as 'key: value', with a space after the colon"
                             : "";
}

}  // namespace

bool expect(const Node& node, Kind kind, std::string_view expected, ReadContext& context) {
  if (yaml::contains_template(node.text())) {
    context.error(node, yaml::unrendered_template());
    return false;
  }
  if (node.kind() == kind) return true;
  context.error(node, {fmt::format("expected {}, found {}", expected, describe_node(node)),
                       hint_for_mismatch(node, kind)});
  return false;
}

std::optional<std::string_view> read_text(const Node& node, std::string_view expected,
                                          ReadContext& context) {
  if (!expect(node, Kind::scalar, expected, context)) return std::nullopt;
  return node.text();
}

std::optional<std::string_view> read_name(const Node& node, std::string_view expected,
                                          ReadContext& context) {
  if (node.kind() == Kind::null && !node.text().empty()) return node.text();
  return read_text(node, expected, context);
}

std::optional<bool> read_boolean(const Node& node, ReadContext& context) {
  const auto text = read_text(node, "true or false", context);
  if (!text) return std::nullopt;
  const std::string word = lower_case(trim(*text));
  if (word == "true" || word == "false") return word == "true";
  return context.reject(node, {fmt::format("expected true or false, found '{}'", *text)});
}

std::optional<int> read_number(const Node& node, std::string_view what, int min, int max,
                               ReadContext& context) {
  const auto text = read_text(node, "a whole number", context);
  const auto number = text ? context.accept(node, parse_whole_number(*text)) : std::nullopt;
  if (!number) return std::nullopt;
  if (*number >= min && *number <= max) return static_cast<int>(*number);
  return context.reject(
      node, {*number < min ? fmt::format("{} must be at least {}, not {}", what, min, *number)
                           : fmt::format("{} is {}, above the limit of {}", what, *number, max)});
}

std::span<const Node> read_list(const Node& node, std::string_view expected, ReadContext& context) {
  if (node.kind() == Kind::scalar) return {&node, 1};
  expect(node, Kind::list, expected, context);
  return node.items();
}

std::vector<Located<std::string>> read_names(const Node& node, std::string_view expected,
                                             ReadContext& context) {
  std::vector<Located<std::string>> names;
  for (const Node& item : read_list(node, "a list", context)) {
    if (const auto name = read_name(item, expected, context))
      names.push_back({std::string(*name), context.at(item)});
  }
  return names;
}

std::span<const yaml::Entry> read_named_entries(const Node& map, std::string_view plural,
                                                ReadContext& context) {
  if (map.entries().size() <= max_names) return map.entries();
  context.error(map, {fmt::format("there are more than the limit of {} {}", max_names, plural)});
  return {};
}

// Each is tried on every topic, and may be quoted in every refusal.
std::vector<std::string> read_globs(const Node& node, ReadContext& context) {
  if (node.items().size() > max_names) {
    context.error(node, {fmt::format("there are more than the limit of {} globs", max_names)});
    return {};
  }
  std::vector<std::string> globs;
  for (auto& [glob, where] : read_names(node, "a name or a glob", context)) {
    if (glob.size() <= max_glob_bytes) {
      globs.push_back(std::move(glob));
    } else {
      context.collector.error(
          where, {fmt::format("this is longer than the limit of {} bytes", max_glob_bytes)});
    }
  }
  return globs;
}

std::optional<std::string> read_config_text(const Node& node, ReadContext& context) {
  std::vector<std::string> items;
  for (const Node& item : node.kind() == Kind::list ? node.items() : std::span(&node, 1)) {
    const auto text = read_text(item, "a config value", context);
    if (!text) return std::nullopt;
    items.emplace_back(trim(*text));
  }
  return join(items, ",");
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

void read_document_file(const std::string& path, Diagnostics& diagnostics,
                        const std::function<void(const Node&, ReadContext&)>& read) {
  auto bytes = read_file(path, max_file_bytes);
  if (!bytes) {
    DiagnosticCollector collector;
    collector.error({}, bytes.error());
    return diagnostics.push_back(std::move(collector).sorted().front());
  }
  bool is_empty = true;
  read_document({path, std::move(*bytes)}, diagnostics,
                [&](const Node& document, ReadContext& context) {
                  is_empty = false;
                  read(document, context);
                });
  if (is_empty && !has_errors(diagnostics)) diagnostics.push_back({.message = path + " is empty"});
}

}  // namespace topickeeper::spec
