#include "base/os/files.h"
#include "base/os/git.h"
#include "base/os/temporary_folder.h"
#include "base/text.h"
#include "reconciler/source/remote.h"
#include "reconciler/source/revision_files.h"
#include "spec/source/commit_tree.h"
#include "spec/source/search.h"

namespace topickeeper::source {
namespace {

constexpr size_t max_title_bytes = 200;
// Starting a new repository drops the old commits, without running git gc.
constexpr int fetches_per_folder = 32;
// A download gets a longer timeout, since the remote has just shown that it answers.
constexpr int download_timeout_factor = 10;
constexpr int max_redirects = 5;
constexpr size_t sha256_digits = 64;
const std::string local_ref = "refs/topickeeper/tip";

bool is_ref_name(std::string_view name) {
  return !name.starts_with('-') && name.find_first_of("~^:?*[\\") == std::string_view::npos &&
         name.find("..") == std::string_view::npos && name.find("@{") == std::string_view::npos &&
         std::ranges::none_of(name, [](unsigned char c) { return c <= ' '; });
}

std::string shortened_line(const std::string& text) {
  size_t end = std::min(text.size(), max_title_bytes);
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;  // not within a character
  return printable(text.substr(0, end));
}

// The file in --path is used, unless the root's has `owners`. Then that folder may be a team's, and
// a file there must not replace the team's boundary.
std::string find_path_settings(const FileTree& tree, const SourceOptions& options) {
  std::string own = find_settings_file(tree, {options.path});
  const std::string root = find_settings_file(tree, {""});
  if (own.empty() || root.empty() || own == root) return own;
  Diagnostics ignored;
  const SettingsFile file = load_settings(tree, root, ignored);
  return settings_for(file, options.cluster).keys_set.contains("owners") ? "" : own;
}

// The `manifests` in the root's settings cover the whole repository, while --path selects one
// folder. If that folder contains all of them, the revision is still complete.
void narrow_to_folder(const FileTree& tree, const std::string& folder, RevisionFiles& listing) {
  std::vector<std::string>& manifests = listing.settings().manifests;
  listing.request.paths = {folder};
  if (!listing.settings().owners.empty()) return;
  const auto inside = [&](const std::string& path) { return is_within(path, folder); };
  if (!std::ranges::all_of(manifests, inside)) return;
  if (why_paths_are_partial(tree, listing.request.paths, manifests))
    listing.warn("all of --path is read, which is more than the repository's 'manifests'");
  manifests.clear();
}

// A temporary bare repository with the newest commit of one branch or tag.
class Mirror {
 public:
  struct Tip {
    std::string ref{};
    std::string object{};
  };

  // An empty `branch` is the remote's default.
  Mirror(Remote remote, std::string branch, Duration timeout)
      : given_(remote), remote_(std::move(remote)), branch_(std::move(branch)), timeout_(timeout) {}

  // Asks the remote, and fetches nothing.
  Result<Tip> find_tip(const std::stop_token& stop) {
    // Prefer the branch. Git prefers a tag, so anyone who may push tags could override a protected
    // branch.
    std::vector<std::string> refs = {"refs/heads/" + branch_, "refs/tags/" + branch_};
    if (branch_.starts_with("refs/")) refs = {branch_};
    if (branch_.empty()) refs = {"HEAD"};
    std::vector<std::string> arguments = {"ls-remote", Remote::name};
    arguments.insert(arguments.end(), refs.begin(), refs.end());
    const auto listing = run_following_redirects(arguments, stop);
    if (!listing) return cannot_fetch(listing.error());
    for (const std::string& ref : refs) {
      for (const std::string_view line : split(*listing, '\n')) {
        const auto fields = split(line, '\t');
        if (fields.size() == 2 && fields[1] == ref) return Tip{ref, std::string(fields[0])};
      }
    }
    return cannot_fetch({branch_.empty() ? "it has no default branch"
                                         : fmt::format("it has no branch or tag '{}'", branch_)});
  }

  // The tree can be read until the next fetch. The ref may have moved on since `tip` was found.
  Result<GitTree> fetch(const Tip& tip, const std::stop_token& stop) {
    if (fetches_ >= fetches_per_folder) discard();
    auto tree = prepare(stop).and_then([&](const Git& git) {
      return download(git, tip).and_then([&] { return GitTree::read(git, local_ref); });
    });
    if (tree) return tree;
    discard();  // git may have left a lock or a partial pack
    return cannot_fetch(tree.error());
  }

  // Whether `object` is what the last fetch brought.
  bool has_fetched(const std::string& object) const { return object == fetched_; }

 private:
  // Starts from the given URL each time, since a redirect may be changed or removed.
  Result<std::string> run_following_redirects(const std::vector<std::string>& arguments,
                                              const std::stop_token& stop) {
    remote_ = given_;
    for (int redirects = 0; redirects <= max_redirects; ++redirects) {
      const auto git = prepare(stop);
      if (!git) return fail(git.error());
      auto output = git->run(arguments);
      // git's exit code is the same for every failure.
      if (output || !matches_glob("*returned error: 30?*", output.error().message)) return output;
      const auto location = git->redirect_of(arguments);
      if (!location) return output;
      auto moved = remote_.redirected_to(*location);
      if (!moved) return fail(moved.error());
      remote_ = std::move(*moved);
    }
    return fail("it redirects more than {} times", max_redirects);
  }

  Result<Git> prepare(const std::stop_token& stop) {
    if (!folder_ || !folder_->exists()) {
      discard();
      auto folder = TemporaryFolder::create("topickeeper-clone-");
      if (!folder) return fail(folder.error());
      folder_.emplace(std::move(*folder));
    }
    auto environment = remote_.environment();
    if (!environment) return fail(environment.error());
    return Git{.folder = folder_->path(),
               .bare = true,
               .environment = std::move(*environment),
               .timeout = timeout_,
               .stop = stop};
  }

  Result<void> download(Git git, const Tip& tip) {
    if (fetches_++ == 0) {
      const std::string format = tip.object.size() == sha256_digits ? "sha256" : "sha1";
      const auto made =
          git.run({"init", "--quiet", "--bare", "--template=", "--object-format=" + format});
      if (!made) return fail(made.error());
    }
    git.timeout *= download_timeout_factor;
    return git
        .run({"fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", Remote::name,
              fmt::format("+{}:{}", tip.ref, local_ref)})
        .and_then([&](const std::string&) {
          return git.run({"rev-parse", "--verify", local_ref});
        })
        .map([&](const std::string& object) { fetched_ = trim(object); });
  }

  tl::unexpected<Error> cannot_fetch(const Error& cause) const {
    return fail(ErrorCode::unavailable, "cannot fetch {}: {}", given_.display_url(),
                given_.redact(remote_.redact(cause.message)));
  }

  void discard() {
    folder_.reset();
    fetched_.clear();
    fetches_ = 0;
  }

  Remote given_;
  Remote remote_;  // where that last led to
  std::string branch_;
  Duration timeout_;
  std::optional<TemporaryFolder> folder_;
  std::string fetched_;
  int fetches_ = 0;  // into this folder
};

class GitReader final : public RevisionReader {
 public:
  GitReader(Remote remote, SourceOptions options)
      : options_(std::move(options)),
        mirror_(std::move(remote), options_.branch, options_.timeout) {}

  RevisionResult read_latest(const std::stop_token& stop) override {
    const auto tip = mirror_.find_tip(stop);
    is_reachable_ = tip.has_value();
    if (!tip) return fail(tip.error());
    if (cached_ && mirror_.has_fetched(tip->object)) return *cached_;
    cached_.reset();
    const auto tree = mirror_.fetch(*tip, stop);
    if (!tree) return fail(tree.error());
    auto result = read(*tree);
    commit_ = tree->commit();
    if (!result) return fail_in_revision(tree->commit(), result.error());
    return *(cached_ = std::move(*result));
  }

  std::string rejected_commit() const override {
    return cached_ && !*cached_ && is_reachable_ ? commit_ : "";
  }

 private:
  // The outer error may be temporary. The inner one is a fault in the commit, so it can be cached.
  Result<RevisionResult> read(const GitTree& commit) {
    const CommitTree tree(commit);
    const std::string folder = options_.path.empty() ? "." : options_.path;
    RevisionFiles listing = start_listing(options_.settings, options_);
    const bool has_own_manifests = !std::exchange(listing.settings().manifests, {}).empty();
    const std::string path_settings = find_path_settings(tree, options_);
    const std::string path = path_settings.empty() ? find_settings_file(tree, {""}) : path_settings;
    if (path.empty()) {
      listing.request.settings.path.clear();  // it names a file on this machine
    } else {
      const auto added = add_repository_settings(tree, path, listing);
      if (!added) return fail(added.error());
    }

    std::vector<std::string>& manifests = listing.settings().manifests;
    if (manifests.empty() && has_own_manifests && listing.settings().owners.empty())
      listing.warn("the daemon's own 'manifests' is not used with --git; --path picks a folder");
    if (path_settings.empty()) narrow_to_folder(tree, folder, listing);
    if (manifests.empty()) manifests = {folder};
    if (!has_errors(listing.diagnostics)) list_manifests(tree, options_, listing);
    return tree.read(listing.files).map([&](std::vector<SourceFile> files) {
      return maker_.make({commit.commit(), shortened_line(commit.author())},
                         shortened_line(commit.subject()), std::move(files), listing);
    });
  }

  SourceOptions options_;
  Mirror mirror_;
  std::optional<RevisionResult> cached_;  // for the mirror's commit
  std::string commit_;
  bool is_reachable_ = false;
  RevisionMaker maker_;
};

}  // namespace

Result<std::unique_ptr<RevisionReader>> git_reader(SourceOptions options) {
  if (!options.paths.empty()) return fail("give --git or paths, not both");
  if (options.timeout <= Duration::zero()) return fail("the timeout must be more than 0");
  auto remote = Remote::parse(options.git_url);
  if (!remote) return fail(remote.error());
  if (!is_ref_name(options.branch))
    return fail("'{}' is not the name of a branch or a tag", printable(options.branch));
  const auto path = path_within_tree(options.path);
  if (!path) return fail("--path {} is outside the repository", printable(options.path));
  options.path = *path;
  return std::make_unique<GitReader>(std::move(*remote), std::move(options));
}

}  // namespace topickeeper::source
