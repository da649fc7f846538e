#include <bit>

#include "spec/limits.h"
#include "tests/unit/spec/loading.h"

namespace topickeeper::spec_test {
namespace {

std::string widened(std::string_view ascii, size_t width, std::endian order) {
  std::string wide(ascii.size() * width, '\0');
  for (size_t i = 0; i < ascii.size(); ++i)
    wide[i * width + (order == std::endian::big ? width - 1 : 0)] = ascii[i];
  return wide;
}

TEST(Yaml, EncodingsAndSyntaxVariantsGiveTheSameTopics) {
  const std::string clean = "topics:\n  - name: a\n    partitions: 10\n";
  const std::vector<std::string> texts = {
      "\xef\xbb\xbf" + clean,
      "\xff\xfe" + widened(clean, 2, std::endian::little),
      widened(clean, 2, std::endian::big),
      widened(clean, 4, std::endian::little),
      widened(clean, 4, std::endian::big),
      "\xef\xbb\xbf# a\r\n\xef\xbb\xbf" + clean + "\x1a",
      "# caf\xe9\n" + clean,
      "topics:\r\n- name: a\r\n  partitions: '10'\r\n",
      "topics:\r- name: a\r  partitions: 010",
      "---\n---\n# {{ nothing }}\n---\n" + clean + "...\n---\n",
      "%YAML 1.2\n---\n" + clean,
      "version: 1\n...\n" + clean,
      "{\n\t\"topics\": [{\"name\": \"a\",\n\t\t\"partitions\": 1e1}]\n}",
      "topics: [\n\t{name: a, partitions: !!int 10}]",
      "x-: [&a {partitions: 10}, &b {partitions: 2, name: b}]\ntopics: [{<<: [*a, *b], name: a}]",
  };
  for (const std::string& text : texts) EXPECT_EQ(outcome(load_text(text)), clean) << text;
}

TEST(Yaml, NamesKeepTheirSpelling) {
  for (const std::string name : {"2024", "1.10", "010", "no", "null", "NULL", "True"}) {
    for (const std::string& text :
         {"topics:\n- name: " + name, "topics: [{name: &n " + name + "}]"}) {
      EXPECT_EQ(outcome(load_text(text)), "topics:\n  - name: \"" + name + "\"\n") << text;
    }
  }
}

TEST(Yaml, DescriptionsHoldAnything) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"topics": [{"name": "a", "description": "\ud83d\ude00\t\/"}]})", "😀\t/"},
      {"topics:\n- name: a\n  description: uses {{ x }}", "uses {{ x }}"},
      {"topics:\n- name: a\n  description: |\n    {% x %}\n    \ty\n", "{% x %}\n\ty\n"},
      {"topics: [{name: a, description: 'it''s \x80'}]", "it's €"},
      {R"({"topics": [{"name": "a", "description": "\u00e9\ud83d\ude00\u20ac\n"}]})", "é😀€\n"},
      {widened("topics:\n- name: a\n  description: ", 2, std::endian::big) +
           "\xd8\x3d\xde\x01\x20\xac",
       "😁€"},
  };
  for (const auto& [text, description] : cases) {
    const LoadResult loaded = load_text(text);
    ASSERT_FALSE(has_errors(loaded.diagnostics)) << outcome(loaded);
    EXPECT_EQ(loaded.desired.topics.at(0).description, description);
  }
}

TEST(Yaml, SyntaxErrorsNameTheirCause) {
  expect_mistakes({
      {"topics:\n\t- name: a\n", "2:1 this line is indented with a tab"},
      {"topics:\n  - name: a\n\tpartitions: 1\n", "3:1 this line is indented with a tab"},
      {"topics:\n\u00a0 - name: a\n", "2:1 this line is indented with a no-break space"},
      {"topics:\n- name:\u00a0a\n  partitions: 1\n", "2:8 a no-break space follows"},
      {"```yaml\ntopics: []\n```\n", "1:1 this is a Markdown code fence"},
      {"topics:\n<<<<<<< HEAD\n- name: a\n", "2:1 the file has a merge conflict marker"},
      {"topics:\n- name: {{ .Values.name }}\n", "2:9 this is an unrendered"},
      {"topics:\n- name: a-{{ env }}\n", "2:9 this is an unrendered"},
      {"topics:\n- name: a\n  config: {v.k: 1, x-y: 2}\n{{- end }}\n", "4:1 this is an unrendered"},
      {"topics:\n{% for t in ts %}\n- name: a\n", "2:1 this is an unrendered"},
      {"topics:\n- name: a\n  partitions: \"{{ n }}\"", "3:15 this is an unrendered"},
      {"topics:\n- name: \"a\n", "2:9 this quote is never closed"},
      {"topics:\n- name: a\n  name: b\n", "3:3 duplicate key 'name' (it is also on line 2)"},
      {R"({"topics": [], "topics": []})", "1:16 duplicate key 'topics'"},
      {",", "1:1 this does not continue"},
      {"  version: 1\ntopics: []\n", "2:1 "},
      {"topics: !include a.yaml", "1:9 the tag '!include'"},
      {"topics: &t [*t]", "1:13 this alias refers to a value that contains it"},
      {"topics: [{name: a, <<: 1}]", "1:24 '<<' merges a map"},
      {widened("topics: []", 2, std::endian::little) + "a",
       "0:0 the file starts as UTF-16 but is damaged"},
      {widened("topics: []", 2, std::endian::little) + "\x3d\xd8",
       "0:0 the file starts as UTF-16 but is damaged"},
      {widened("topics: []", 4, std::endian::big) + "aaaa",
       "0:0 the file starts as UTF-32 but is damaged"},
      {widened("topics:\r\n- name: a\r\n  bad: 1", 2, std::endian::little),
       "3:3 unknown key 'bad'"},
      {"topics: *a", "1:9 invalid YAML: this alias has no anchor"},
      {"topics: []\n\x04", "2:1 control character 0x04"},
      {"topics:\n- labels:\n    a:\n    null: b\n  name: a",
       "3:5 expected a label's value, found no value"},
      {"topics: [{description: ééé, name: a, bad: 1}]", "1:38 unknown key 'bad'"},
  });
}

TEST(Yaml, LimitsAreRefused) {
  std::string bomb = "x-0: &a0 [1, 1]\n";
  for (int i = 1; i < 40; ++i) bomb += fmt::format("x-{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  expect_mistakes({
      {std::string(spec::max_file_bytes + 1, '#'),
       "0:0 the file is larger than the limit of 64MiB"},
      {std::string(100'000, '['), "1:65 values are nested deeper than the limit of 64"},
      {"x-a: " + std::string(64, '[') + std::string(64, ']'), "1:69 values are nested deeper"},
      {bomb, "20:19 with its aliases expanded"},
      {"topics: [{name: a, partitions: 100001}]", "1:32 partitions is 100001, above the limit"},
  });
  EXPECT_THAT(outcome(load_text("x-a: " + std::string(2'000'000, '['))),
              ::testing::HasSubstr("passes the limit"));
}

}  // namespace
}  // namespace topickeeper::spec_test
