#include "spec/source/merge_base.h"

#include "base/text.h"

namespace topickeeper {
namespace {

// Empty if the command fails.
std::string git_output(const Git& git, std::vector<std::string> arguments) {
  return std::string(trim(git.run(std::move(arguments)).value_or("")));
}

// A shallow clone hides the parents of its oldest commits, but their objects still name them.
bool is_parent_of_head(const Git& git, const std::string& commit) {
  const std::string head = git_output(git, {"cat-file", "commit", "HEAD"});
  return head.substr(0, head.find("\n\n")).find("\nparent " + commit + "\n") != std::string::npos;
}

// If the history is cut off after `fork`, the real merge base may be a later commit that is
// missing.
bool may_hide_later_fork(const Git& git, const std::string& commit, const std::string& fork) {
  if (fork == commit || fork == git_output(git, {"rev-parse", "HEAD"})) return false;
  const std::string time = git_output(git, {"rev-list", "--max-count=1", "--timestamp", fork});
  return !git_output(git,
                     {"rev-list", "--max-parents=0", "--max-age=" + time.substr(0, time.find(' ')),
                      commit, "HEAD", "^" + fork, "--"})
              .empty();
}

}  // namespace

Result<std::string> find_merge_base(const Git& git, const std::string& ref) {
  const bool shallow = git_output(git, {"rev-parse", "--is-shallow-repository"}) == "true";
  const std::string deepen =
      "deepen the clone: git fetch --unshallow, or fetch-depth: 0 on GitHub, or GIT_DEPTH: 0 on "
      "GitLab";
  const std::string object = git_output(git, {"rev-parse", "--verify", "--end-of-options", ref});
  const std::string commit =
      object.empty()
          ? ""
          : git_output(git, {"rev-parse", "--verify", "--end-of-options", object + "^{commit}"});
  if (commit.empty()) {
    return fail(
        Error{"the repository has no such commit",
              shallow ? "fetch that revision, and " + deepen : "in CI, fetch that revision first"});
  }
  if (shallow && is_parent_of_head(git, commit)) return commit;
  const std::string fork = git_output(git, {"merge-base", commit, "HEAD"});
  if (shallow && (fork.empty() || may_hide_later_fork(git, commit, fork)))
    return fail(
        Error{"this shallow clone does not reach the commit where the branch left it", deepen});
  return fork.empty() ? commit : fork;
}

}  // namespace topickeeper
