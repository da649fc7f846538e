#include "spec/yaml/builder.h"

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "spec/limits.h"
#include "spec/yaml/syntax_errors.h"

namespace topickeeper::spec::yaml {
namespace {

// A merge key's text points at this constant, which distinguishes it from a quoted "<<".
constexpr std::string_view merge_key_text = "<<";

bool is_merge_key(const Node& key) { return key.text().data() == merge_key_text.data(); }

}  // namespace

Position LineCounter::position_of(size_t offset) {
  offset = std::min(offset, text_.size());
  if (offset < offset_) {
    const size_t start = line_start(text_, offset);
    const std::string_view passed = text_.substr(start, offset_ - start);
    position_ = {position_.line - static_cast<int>(std::ranges::count(passed, '\n')), 1};
    offset_ = start;
  }
  auto [line, column] = position_;
  for (const char c : text_.substr(offset_, offset - offset_)) {
    line += c == '\n';
    column = c == '\n' ? 1 : column + ((c & 0xc0) != 0x80);
  }
  offset_ = offset;
  position_ = {line, column};
  return position_;
}

template <typename T>
const T* Builder::copy_to_tree(std::span<const T> values) {
  if (values.empty()) return nullptr;
  T* kept = static_cast<T*>(tree_.memory->allocate(values.size_bytes(), alignof(T)));
  std::uninitialized_copy(values.begin(), values.end(), kept);
  return kept;
}

void Builder::scalar(Kind kind, size_t offset, std::string_view text, Anchor anchor) {
  const size_t values = 1 + text.size() / bytes_per_value;
  check_limits(values, 0, offset);
  add({Node(kind, line_counter_.position_of(offset), copy_to_tree<char>(text), text.size()), values,
       0},
      anchor);
}

// The parser gives a missing value the position of the next token, so use its key's position.
void Builder::empty(size_t offset, Anchor anchor) {
  check_limits(1, 0, offset);
  const bool has_key = !open_.empty() && open_.back().kind == Kind::map && !expects_key();
  const Position position =
      has_key ? children_.back().position() : line_counter_.position_of(offset);
  add({Node(Kind::null, position, nullptr, 0), 1, 0}, anchor);
}

void Builder::merge_key(size_t offset) {
  check_limits(1, 0, offset);
  const Position position = line_counter_.position_of(offset);
  add({Node(Kind::scalar, position, merge_key_text.data(), merge_key_text.size()), 1, 0}, 0);
}

void Builder::alias(size_t offset, Anchor anchor) {
  if (anchor >= anchors_.size() || !anchors_[anchor])
    throw ParseError{offset, {"this alias refers to a value that contains it"}};
  const SizedNode target = *anchors_[anchor];
  check_limits(target.values, target.depth, offset);
  add(target, 0);
}

void Builder::open(Kind kind, size_t offset, Anchor anchor) {
  if (expects_key())
    throw ParseError{offset, {"a key must be a single value, not a list or a map"}};
  const size_t values_before = values_;
  check_limits(1, 1, offset);
  open_.push_back(
      {kind, line_counter_.position_of(offset), anchor, children_.size(), values_before});
}

void Builder::close() {
  const OpenCollection closed = open_.back();
  open_.pop_back();
  const auto children = std::span<const Node>(children_).subspan(closed.first_child);
  const Node node = [&] {
    if (closed.kind == Kind::list)
      return Node(Kind::list, closed.position, copy_to_tree(children), children.size());
    const std::vector<Entry> entries = entries_from(children);
    return Node(Kind::map, closed.position, copy_to_tree<Entry>(entries), entries.size());
  }();
  children_.erase(children_.end() - std::ssize(children), children_.end());
  add({node, values_ - closed.values_before, closed.depth_inside + 1}, closed.anchor);
}

bool Builder::expects_key() const {
  return !open_.empty() && open_.back().kind == Kind::map &&
         (children_.size() - open_.back().first_child) % 2 == 0;
}

void Builder::check_limits(size_t values, int depth, size_t offset) {
  if (std::ssize(open_) + depth > max_depth) {
    throw ParseError{offset,
                     {fmt::format("values are nested deeper than the limit of {}", max_depth)}};
  }
  values_ += values;
  if (values_ > max_values) {
    throw ParseError{
        offset,
        {fmt::format("with its aliases expanded, the file passes the limit of {} values",
                     max_values),
         "split the file, or use fewer aliases inside anchored values"}};
  }
}

void Builder::add(const SizedNode& finished, Anchor anchor) {
  if (open_.empty()) {
    if (finished.node.kind() != Kind::null) tree_.documents.push_back(finished.node);
    anchors_.clear();
    return;
  }
  if (anchor != 0) {
    anchors_.resize(std::max(anchors_.size(), anchor + 1));
    anchors_[anchor] = finished;
  }
  open_.back().depth_inside = std::max(open_.back().depth_inside, finished.depth);
  children_.push_back(finished.node);
}

std::vector<Entry> Builder::entries_from(std::span<const Node> keys_and_values) {
  std::vector<Entry> entries;
  std::unordered_map<std::string_view, int> line_of_key;
  const auto add_if_new = [&](const Entry& entry) {
    const bool is_new = line_of_key.emplace(entry.key.text(), entry.key.position().line).second;
    if (is_new) entries.push_back(entry);
    return is_new;
  };
  std::vector<Node> merged;
  for (size_t i = 0; i + 1 < keys_and_values.size(); i += 2) {
    const Entry entry{keys_and_values[i], keys_and_values[i + 1]};
    if (!is_merge_key(entry.key)) {
      if (!add_if_new(entry)) {
        report(entry.key, {fmt::format("duplicate key '{}'", entry.key.text()),
                           fmt::format("it is also on line {}", line_of_key[entry.key.text()])});
      }
    } else if (!merged.empty()) {
      report(entry.key, {"duplicate key '<<'", "merge several maps with <<: [*first, *second]"});
    } else if (entry.value.kind() == Kind::list) {
      merged.assign(entry.value.items().begin(), entry.value.items().end());
    } else {
      merged.push_back(entry.value);
    }
  }
  // The map's own keys take precedence, and then those of the earliest merged map.
  for (const Node& map : merged) {
    if (map.kind() != Kind::map) report(map, {"'<<' merges a map or a list of maps"});
    for (const Entry& entry : map.entries()) add_if_new(entry);
  }
  return entries;
}

void Builder::report(const Node& node, Error error) {
  collector_.error({tree_.file, node.position().line, node.position().column}, std::move(error));
}

}  // namespace topickeeper::spec::yaml
