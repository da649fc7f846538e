#include "spec/owners/owned_names.h"

#include <algorithm>
#include <utility>

#include "base/lookup.h"

namespace topickeeper {
namespace {

bool is_wildcard(char c) { return c == '*' || c == '?'; }

ptrdiff_t specificity(std::string_view glob) {
  return std::ssize(glob) - std::ranges::count_if(glob, is_wildcard);
}

// Whether a name could match both globs. It may wrongly say yes, but never no.
bool may_overlap(std::string_view a, std::string_view b) {
  const auto agree = [](auto first1, auto last1, auto first2, auto last2) {
    const auto [x, y] = std::mismatch(first1, last1, first2, last2,
                                      [](char p, char q) { return p == q && !is_wildcard(p); });
    if (x == last1 && y == last2) return true;
    return (x != last1 && is_wildcard(*x)) || (y != last2 && is_wildcard(*y));
  };
  return agree(a.begin(), a.end(), b.begin(), b.end()) &&
         agree(a.rbegin(), a.rend(), b.rbegin(), b.rend());
}

}  // namespace

NameOwners::NameOwners(std::vector<Glob> globs) : globs_(std::move(globs)) {
  // The index keeps this order, so each of its answers starts with the most specific glob.
  std::ranges::stable_sort(globs_, std::greater(),
                           [](const Glob& glob) { return specificity(glob.text); });
  index_ = GlobIndex(transformed(globs_, &Glob::text));
}

NameOwners::Owners NameOwners::of(std::string_view name) const {
  Owners owners;
  const std::vector<size_t> matches = index_.matching(name);
  for (const size_t match : matches) {
    if (specificity(globs_[match].text) < specificity(globs_[matches.front()].text)) break;
    owners.insert(globs_[match].owner);
  }
  return owners;
}

NameOwners::Owners NameOwners::of_prefix(std::string_view prefix) const {
  std::vector<size_t> covering = index_.matching(prefix);
  std::erase_if(covering, [&](size_t match) { return !globs_[match].text.ends_with('*'); });
  Owners owners;
  if (covering.empty()) return owners;
  const std::string names = std::string(prefix) + "*";
  const std::vector<size_t> rivals = index_.agreeing_with(prefix);
  const auto keeps_every_name = [&](const Glob& own) {
    for (const size_t position : rivals) {
      const Glob& rival = globs_[position];
      if (specificity(rival.text) <= specificity(own.text)) break;
      if (rival.owner != own.owner && may_overlap(rival.text, names)) return false;
    }
    return true;
  };
  for (const size_t match : covering) {
    if (keeps_every_name(globs_[match])) owners.insert(globs_[match].owner);
  }
  return owners;
}

NameOwners::Owners NameOwners::matching(std::string_view name) const {
  Owners owners;
  for (const size_t match : index_.matching(name)) owners.insert(globs_[match].owner);
  return owners;
}

}  // namespace topickeeper
