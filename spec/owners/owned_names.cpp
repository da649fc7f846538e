#include "spec/owners/owned_names.h"

#include <algorithm>

#include "base/text.h"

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

// The highest specificity among the globs that pass `test`, or -1 if none does.
ptrdiff_t best_among(std::span<const std::string> globs, const auto& test) {
  ptrdiff_t best = -1;
  for (const std::string& glob : globs) {
    if (test(glob)) best = std::max(best, specificity(glob));
  }
  return best;
}

}  // namespace

void OwnedNames::yield_to(std::span<const std::string> others) {
  for (const std::string& other : others) {
    const auto may_lose = [&](const std::string& own) {
      return may_overlap(own, other) && specificity(other) > specificity(own);
    };
    if (std::ranges::any_of(globs, may_lose)) rivals.push_back(other);
  }
}

bool OwnedNames::contains(std::string_view name) const {
  const auto matches = [&](const std::string& glob) { return matches_glob(glob, name); };
  const ptrdiff_t own = best_among(globs, matches);
  return own >= 0 && own >= best_among(rivals, matches);
}

bool OwnedNames::contains_prefix(std::string_view prefix) const {
  const ptrdiff_t own = best_among(globs, [&](const std::string& glob) {
    return glob.ends_with('*') && matches_glob(glob, prefix);
  });
  const std::string names = std::string(prefix) + "*";
  return own >= 0 && own >= best_among(rivals, [&](const std::string& glob) {
                       return may_overlap(glob, names);
                     });
}

}  // namespace topickeeper
