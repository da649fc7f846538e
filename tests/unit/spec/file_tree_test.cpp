#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/text.h"
#include "spec/base_revision.h"
#include "spec/source/commit_tree.h"
#include "tests/unit/spec/loading.h"

namespace topickeeper::spec_test {
namespace {

class Repository : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(::mkdtemp(scratch_.data()), nullptr);
    root_ = std::filesystem::path(scratch_) / "repository";
    declare("topics/a.yaml", "a");
    git({"init", "--quiet", "--initial-branch=main"});
    first_ = commit();
  }

  void TearDown() override { std::filesystem::remove_all(scratch_); }

  Git program() const { return {root_, false, {{"GIT_CONFIG_GLOBAL", "/dev/null"}}}; }

  std::string git(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"-c", "user.name=A", "-c", "user.email=a@example.com"});
    return std::string(trim(program().run(std::move(arguments)).value()));
  }

  std::string commit(const std::string& subject = "Change topics") const {
    git({"add", "--all"});
    git({"commit", "--quiet", "--allow-empty", "--message=" + subject});
    return git({"rev-parse", "HEAD"});
  }

  void write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories((root_ / path).parent_path());
    std::ofstream(root_ / path) << text;
  }

  void declare(const std::string& path, const std::string& topic) const {
    write(path, "topics: [{name: " + topic + "}]");
  }

  void link(const std::string& path, const std::string& target) const {
    std::filesystem::create_symlink(target, root_ / path);
  }

  void add_submodule(const std::string& path) const {
    std::filesystem::create_directories(root_ / path);
    git({"update-index", "--add", "--cacheinfo", "160000," + first_ + "," + path});
  }

  // The topics' names and whether there may be more, or "error".
  static std::string verdict(const LoadResult& loaded) {
    if (has_errors(loaded.diagnostics)) return "error";
    std::string text;
    for (const TopicSpec& topic : loaded.desired.topics) text += topic.name;
    return loaded.desired.incomplete ? text + " incomplete" : text;
  }

  LoadResult on_disk() const { return load_manifests({.paths = {root_ / "topics"}}); }

  void expect_on_disk_and_in_git(const std::string& expected) const {
    const GitTree tree = GitTree::read(program(), commit()).value();
    EXPECT_EQ(verdict(on_disk()), expected);
    EXPECT_EQ(verdict(load_manifests(CommitTree(tree), {.paths = {"topics"}}).value()), expected);
  }

  std::string scratch_ = ::testing::TempDir() + "trees-XXXXXX";
  std::filesystem::path root_;
  std::string first_;
};

TEST_F(Repository, AGlobDoesNotPassOverWhatItCannotEnter) {
  const auto expect_of_globs = [&](const std::string& expected) {
    const GitTree tree = GitTree::read(program(), commit()).value();
    for (const std::string glob : {"services/*/topics.yaml", "services/**/topics.yaml"}) {
      EXPECT_EQ(verdict(load_manifests({.paths = {root_ / glob}})), expected) << glob;
      EXPECT_EQ(verdict(load_manifests(CommitTree(tree), {.paths = {glob}}).value()), expected)
          << glob;
    }
  };
  declare("services/x/topics.yaml", "x");
  expect_of_globs("x");
  add_submodule("services/y");
  expect_of_globs("x incomplete");
  link("services/z", "../gone");
  expect_of_globs("error");
}

TEST_F(Repository, LinksAreFollowedOnDiskAndInGit) {
  declare("deep/shared/b.yaml", "b");
  declare("deep/c.txt", "c");
  link("topics/shared", "../deep/shared/");
  link("topics/again", "shared");
  link("topics/loop", ".");
  link("topics/c.yaml", "shared/../c.txt");
  expect_on_disk_and_in_git("abc");
  link("topics/team.payments", "../gone");
  expect_on_disk_and_in_git("abc incomplete");
  link("topics/team", "../gone");
  expect_on_disk_and_in_git("error");
}

TEST_F(Repository, ALinkOutOfItWorksOnDiskWithAWarning) {
  declare("../outside/b.yaml", "b");
  link("topics/outside", "../../outside");
  EXPECT_EQ(verdict(on_disk()), "ab");
  EXPECT_THAT(listed(on_disk().diagnostics), ::testing::HasSubstr("leads out of the repository"));
}

TEST_F(Repository, OnlyASubmoduleAmongTheManifestsMakesThemIncomplete) {
  add_submodule("vendor/team");
  add_submodule("topics/.hidden");
  expect_on_disk_and_in_git("a");
  link("topics/team", "../vendor/team/topics");
  expect_on_disk_and_in_git("a incomplete");
  std::filesystem::remove(root_ / "topics/team");
  add_submodule("topics/team");
  expect_on_disk_and_in_git("a incomplete");
}

TEST_F(Repository, AnArchiveShowsItsSubmodulesByGitmodules) {
  std::filesystem::remove_all(root_ / ".git");
  write(".gitmodules", "[submodule \"team\"]\n\tpath = \"topics/a team\" # theirs\n");
  EXPECT_EQ(on_disk().desired.incomplete, "the submodule topics/a team is not checked out");
  std::filesystem::create_directory(root_ / "topics/a team");
  EXPECT_EQ(verdict(on_disk()), "a incomplete");
  declare("topics/a team/b.yaml", "b");
  EXPECT_EQ(verdict(on_disk()), "ab");
}

TEST_F(Repository, ASparseCheckoutIsIncompleteOnlyIfItHidesManifests) {
  declare("topics/one/b.yaml", "b");
  declare("topics/two/c.yaml", "c");
  declare("other/d.yaml", "d");
  write("topickeeper.yaml", "protect: [a]");
  commit();
  git({"sparse-checkout", "set", "topics"});
  EXPECT_EQ(verdict(on_disk()), "abc");
  git({"sparse-checkout", "set", "--sparse-index", "topics/one"});
  EXPECT_EQ(on_disk().desired.incomplete, "the sparse checkout leaves out topics/two/c.yaml");
  git({"sparse-checkout", "set", "--no-cone", "--no-sparse-index", "/topics/"});
  EXPECT_EQ(on_disk().desired.incomplete, "the sparse checkout leaves out topickeeper.yaml");
  git({"sparse-checkout", "disable"});
  EXPECT_EQ(verdict(on_disk()), "abc");
}

TEST_F(Repository, ASelectorOrOtherPathsAreIncomplete) {
  write("topics/b.yaml", "topics: [{name: b, labels: {team: x}}]");
  const SettingsFile settings{.common = {.manifests = {root_ / "topics"}}};
  EXPECT_EQ(verdict(load_manifests({{root_ / "topics/."}, settings})), "ab");
  EXPECT_EQ(verdict(load_manifests({{root_ / "topics/a.yaml"}, settings})), "a incomplete");
  EXPECT_EQ(verdict(load_manifests({.settings = settings, .selectors = {"team=x"}})),
            "b incomplete");
}

TEST_F(Repository, AShallowCloneMustReachTheMergeBase) {
  git({"checkout", "--quiet", "-b", "feature"});
  commit("On the branch");
  git({"checkout", "--quiet", "main"});
  const std::string main = commit("On main");
  git({"checkout", "--quiet", "-b", "merged"});
  git({"merge", "--quiet", "--no-ff", "--no-edit", "feature"});
  const auto merge_base = [&](const std::string& branch, int depth, const std::string& ref) {
    const std::string clone = scratch_ + "/" + random_id();
    git({"clone", "--quiet", "--no-single-branch", "--branch=" + branch,
         fmt::format("--depth={}", depth), "file://" + root_.string(), clone});
    const auto found = find_merge_base(Git{clone}, ref);
    return found ? *found : found.error().hint;
  };
  EXPECT_THAT(merge_base("feature", 1, "origin/main"), ::testing::HasSubstr("deepen"));
  EXPECT_EQ(merge_base("feature", 2, "origin/main"), first_);
  EXPECT_EQ(merge_base("merged", 2, "HEAD^1"), main);
  EXPECT_EQ(merge_base("merged", 1, "origin/main"), main);
}

}  // namespace
}  // namespace topickeeper::spec_test
