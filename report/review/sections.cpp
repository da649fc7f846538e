#include "report/review/sections.h"

#include <cstdint>

#include <fmt/format.h>

#include "base/text.h"

namespace topickeeper::review {
namespace {

std::string section_start(const Section& section) {
  if (section.form == Section::Form::list) return fmt::format("\n#### {}\n\n", section.title);
  return fmt::format("\n<details><summary>{} ({})</summary>\n\n{}", section.title,
                     section.entries.size(),
                     section.form == Section::Form::folded_diff ? "```diff\n" : "");
}

std::string section_end(const Section& section) {
  if (section.form == Section::Form::list) return "";
  return section.form == Section::Form::folded_diff ? "```\n\n</details>\n" : "\n</details>\n";
}

std::string omission_note(size_t entries) {
  return fmt::format("\n**{} left out to fit.** `topickeeper plan` shows everything.\n",
                     counted(static_cast<int64_t>(entries), "item"));
}

// Returns how many entries did not fit.
size_t append_within(std::string& text, const std::vector<Section>& sections, size_t limit) {
  size_t dropped = 0;
  for (const Section& section : sections) {
    const std::string before = section_start(section);
    const std::string after = section_end(section);
    std::string kept;
    for (const std::string& entry : section.entries) {
      const size_t size = text.size() + before.size() + kept.size() + entry.size() + after.size();
      if (dropped > 0 || size > limit) {
        ++dropped;
      } else {
        kept += entry;
      }
    }
    if (!kept.empty()) text.append(before).append(kept).append(after);
  }
  return dropped;
}

}  // namespace

std::string fit_sections(std::string head, const std::vector<Section>& sections, size_t limit) {
  std::string whole = head;
  const size_t dropped = append_within(whole, sections, limit);
  if (dropped == 0 && whole.size() <= limit) return whole;

  const size_t reserved = omission_note(SIZE_MAX / 2).size();
  const size_t room = limit > reserved ? limit - reserved : 0;
  if (head.size() > room) head.resize(head.rfind('\n', room) + 1);
  const std::string note = omission_note(append_within(head, sections, room));
  return (head + note).substr(0, limit);
}

}  // namespace topickeeper::review
