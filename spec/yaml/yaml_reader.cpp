#include <algorithm>
#include <array>
#include <istream>
#include <streambuf>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/node/node.h>  // defines what parser.h declares, or clang-tidy takes it for ours
#include <yaml-cpp/parser.h>

#include "base/lookup.h"
#include "base/text.h"
#include "spec/limits.h"
#include "spec/yaml/builder.h"
#include "spec/yaml/syntax_errors.h"

namespace topickeeper::spec::yaml {
namespace {

// yaml-cpp buffers a whole [...] or {...} before it reports any of it, in case it is a key. That
// could take gigabytes before the builder's limits apply, so this input limits how much is
// buffered.
class BoundedInput : public std::streambuf {
 public:
  explicit BoundedInput(std::string_view text) : text_(text) {}

  void reset_backlog() { backlog_ = 0; }

 protected:
  int_type underflow() override {
    constexpr int64_t max_backlog = 500'000;
    if (fed_ == text_.size()) return traits_type::eof();
    const size_t size = text_.copy(chunk_.data(), chunk_.size(), fed_);
    if (backlog_ == 0) backlog_start_ = fed_;
    backlog_ += std::ranges::count_if(text_.substr(fed_, size),
                                      [](char c) { return c == '[' || c == '{' || c == ','; });
    if (backlog_ > max_backlog) {
      throw ParseError{
          backlog_start_,
          {fmt::format("a value in brackets passes the limit of {} items or of depth {}",
                       max_backlog, max_depth),
           "write it as an indented block, or write the whole file as JSON"}};
    }
    fed_ += size;
    setg(chunk_.data(), chunk_.data(), chunk_.data() + size);
    return traits_type::to_int_type(chunk_.front());
  }

 private:
  std::string_view text_;
  std::array<char, 4096> chunk_{};
  size_t fed_ = 0;
  int64_t backlog_ = 0;
  size_t backlog_start_ = 0;
};

bool is_standard_tag(std::string_view tag) {
  constexpr std::string_view prefix = "tag:yaml.org,2002:";
  constexpr auto types =
      std::to_array<std::string_view>({"str", "int", "float", "bool", "map", "seq"});
  if (tag.empty() || tag == "?" || tag == "!") return true;
  return tag.starts_with(prefix) && contains(types, tag.substr(prefix.size()));
}

// Passes yaml-cpp's events to the builder, and rejects the mistakes that yaml-cpp accepts.
class EventAdapter : public YAML::EventHandler {
 public:
  EventAdapter(std::string_view text, Builder& builder, BoundedInput& input)
      : text_(text), builder_(builder), input_(input) {}

  // Where to start looking for the cause of a syntax error that was reported at `failure`.
  size_t cause_search_start(size_t failure) const {
    return after_block_scalar_ ? failure : latest_;
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // yaml-cpp starts a new document at any leftover text, and loops for ever if that is a comma.
    const size_t offset = offset_of(mark);
    const bool stuck = document_start_ == offset;
    if (stuck || (document_start_ && !follows_document_marker(offset))) {
      throw ParseError{offset,
                       {"this does not continue the document above it",
                        "check the indent, or start a new document with ---"}};
    }
    document_start_ = offset;
  }

  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    input_.reset_backlog();
    const size_t offset = offset_of(mark);
    const std::string_view written = null_text(offset);
    if (written.empty()) return builder_.empty(offset, anchor);
    builder_.scalar(Kind::null, begin_node(mark, ""), written, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    builder_.alias(begin_node(mark, ""), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const size_t offset = begin_node(mark, tag);
    if (tag == "?" && value == "<<" && builder_.expects_key()) return builder_.merge_key(offset);
    const std::string_view source = text_after_properties(offset);
    const bool quoted = source.starts_with('"') || source.starts_with('\'');
    if (quoted && end_of_quoted(source, 0) == std::string_view::npos)
      throw ParseError{offset, {"this quote is never closed"}};
    after_block_scalar_ = source.starts_with('|') || source.starts_with('>');
    builder_.scalar(Kind::scalar, offset, value, anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(Kind::list, begin_node(mark, tag), anchor, style);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(Kind::map, begin_node(mark, tag), anchor, style);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  size_t offset_of(const YAML::Mark& mark) const {
    return std::min(static_cast<size_t>(mark.pos), text_.size());
  }

  // Runs the checks that apply to every node, and returns the node's offset.
  size_t begin_node(const YAML::Mark& mark, std::string_view tag) {
    input_.reset_backlog();
    latest_ = offset_of(mark);
    after_block_scalar_ = false;
    if (open_flows_ == 0 && mark.line != latest_line_) {
      if (auto indent = find_bad_indent(text_, line_start(text_, latest_)))
        throw std::move(*indent);
    }
    latest_line_ = mark.line;
    if (!is_standard_tag(tag)) {
      throw ParseError{
          latest_, {fmt::format("the tag '{}' is not supported", tag), "write the value itself"}};
    }
    return latest_;
  }

  void open(Kind kind, size_t offset, YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
    // `{{ x }}` and `{% x %}` are valid YAML maps, but are always meant as templates.
    if (contains_template(text_.substr(offset, 2))) throw ParseError{offset, unrendered_template()};
    if (open_flows_ > 0 || style == YAML::EmitterStyle::Flow) ++open_flows_;
    builder_.open(kind, offset, anchor);
  }

  void close() {
    if (open_flows_ > 0) --open_flows_;
    builder_.close();
  }

  // The source of a node, without its anchor and tag.
  std::string_view text_after_properties(size_t offset) const {
    while (offset < text_.size() && (text_[offset] == '&' || text_[offset] == '!'))
      offset = text_.find_first_not_of(" \t\n", text_.find_first_of(" \t\n", offset));
    return text_.substr(std::min(offset, text_.size()));
  }

  // How a null is written. Empty for a missing value, whose mark points at the next token, which
  // may be a key named null.
  std::string_view null_text(size_t offset) const {
    const std::string_view source = text_after_properties(offset).substr(0, 80);
    const std::string_view word = source.substr(0, source.find_first_of(" \t\n,:]}"));
    if (word != "~" && word != "null" && word != "Null" && word != "NULL") return {};
    const size_t next = source.find_first_not_of(' ', word.size());
    const bool is_key = next != std::string_view::npos && source[next] == ':';
    return is_key == builder_.expects_key() ? word : "";
  }

  bool follows_document_marker(size_t offset) const {
    if (text_.substr(offset).starts_with("---")) return true;
    const size_t from = std::max(latest_, *document_start_);
    return offset > from &&
           text_.substr(from, offset - from).find("\n...") != std::string_view::npos;
  }

  std::string_view text_;
  Builder& builder_;
  BoundedInput& input_;
  std::optional<size_t> document_start_;
  size_t latest_ = 0;
  int latest_line_ = -1;
  int open_flows_ = 0;
  bool after_block_scalar_ = false;  // a `|` or `>` text, which may hold anything, came last
};

Error explain_yaml_error(const std::string& message) {
  if (message == YAML::ErrorMsg::MAP_VALUE) {
    return {"invalid YAML: a ':' cannot start a value here",
            "check the indent of this line and the one above, and quote a value that holds ': '"};
  }
  if (message == YAML::ErrorMsg::END_OF_MAP || message == YAML::ErrorMsg::END_OF_SEQ)
    return {"invalid YAML: this line does not line up with those above it", "check its indent"};
  if (message == YAML::ErrorMsg::END_OF_MAP_FLOW || message == YAML::ErrorMsg::END_OF_SEQ_FLOW)
    return {"invalid YAML: a ',' or a closing bracket is missing here or above"};
  if (message == YAML::ErrorMsg::EOF_IN_SCALAR || message == YAML::ErrorMsg::DOC_IN_SCALAR)
    return {"invalid YAML: a quote above is never closed"};
  // yaml-cpp 0.8 appends the anchor's name.
  if (message.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR) ||
      message == YAML::ErrorMsg::ALIAS_NOT_FOUND) {
    return {"invalid YAML: this alias has no anchor above it in the same document",
            "quote a pattern that starts with *"};
  }
  // After a colon, yaml-cpp repeats a piece of the file.
  return {fmt::format("invalid YAML: {}", trim(message.substr(0, message.find(": "))))};
}

}  // namespace

void read_yaml(std::string_view text, Builder& builder) {
  BoundedInput input(text);
  EventAdapter adapter(text, builder, input);
  try {
    std::istream stream(&input);
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(adapter)) {
    }
  } catch (const YAML::Exception& failure) {
    size_t offset = std::min(static_cast<size_t>(failure.mark.pos), text.size());
    if (offset == text.size()) offset = text.find_last_not_of(" \t\n") + 1;
    throw find_cause(text, adapter.cause_search_start(offset), offset)
        .value_or(ParseError{offset, explain_yaml_error(failure.msg)});
  }
}

}  // namespace topickeeper::spec::yaml
