#include "base/os/git.h"

#include <algorithm>
#include <filesystem>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {
namespace {

constexpr size_t max_output_bytes = size_t{256} << 20;
constexpr size_t max_link_bytes = 4096;
constexpr int max_links_in_path = 40;  // as on Linux

// git prints the cause first. What follows the first fatal line is only general advice.
std::string stderr_summary(const ProcessResult& result) {
  constexpr size_t max_lines = 4;
  std::vector<std::string> lines;
  for (std::string_view line : split(result.errors, '\n')) {
    const bool fatal = line.starts_with("fatal: ");
    line = trim(fatal ? line.substr(line.find(' ')) : line);
    if (!line.empty() && (fatal || lines.size() < max_lines)) lines.push_back(printable(line));
    if (fatal) break;
  }
  return lines.empty() ? fmt::format("git exited with {}", result.status) : join(lines, "; ");
}

GitTree::Kind kind_of(std::string_view mode) {
  if (mode == "040000") return GitTree::Kind::folder;
  if (mode == "120000") return GitTree::Kind::link;
  if (mode == "160000") return GitTree::Kind::submodule;
  return GitTree::Kind::file;
}

ProcessRequest git_request(const Git& git, std::vector<std::string> arguments, std::string input) {
  arguments.insert(arguments.begin(), {"git", git.bare ? "--git-dir" : "-C", git.folder});
  ProcessRequest request{std::move(arguments), std::move(input), git.environment,
                         max_output_bytes,     git.timeout,      git.stop};
  // Inside a git hook the GIT_ variables name another repository. With NOTIFY_SOCKET, git could
  // notify systemd in our name.
  for (const char* name :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
        "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
        "GIT_SHALLOW_FILE", "NOTIFY_SOCKET", "WATCHDOG_USEC", "SSH_ASKPASS"}) {
    request.environment[name] = std::nullopt;
  }
  request.environment["LC_ALL"] = "C";
  request.environment["GIT_TERMINAL_PROMPT"] = "0";
  request.environment["SSH_ASKPASS_REQUIRE"] = "never";
  request.environment["GCM_INTERACTIVE"] = "never";
  return request;
}

}  // namespace

Result<std::string> Git::run(std::vector<std::string> arguments, std::string input) const {
  auto result = run_process(git_request(*this, std::move(arguments), std::move(input)));
  if (!result) return fail(result.error());
  if (result->status != 0) return fail("{}", stderr_summary(*result));
  return std::move(result->output);
}

// git shows the header only in its trace. A request of our own would lack git's proxy, certificates
// and credentials.
std::optional<std::string> Git::redirect_of(std::vector<std::string> arguments) const {
  ProcessRequest request = git_request(*this, std::move(arguments), "");
  request.environment["GIT_TRACE_CURL"] = "1";
  request.environment["GIT_TRACE_CURL_NO_DATA"] = "1";
  const std::string trace = run_process(request).value_or(ProcessResult()).errors;
  constexpr std::string_view header = "<= recv header: location:";
  for (const std::string_view line : split(trace, '\n')) {
    if (const size_t at = lower_case(line).find(header); at != std::string::npos)
      return std::string(trim(line.substr(at + header.size())));
  }
  return std::nullopt;
}

std::optional<std::string> path_within_tree(std::string_view path) {
  std::string normal = std::filesystem::path(path).lexically_normal();
  if (normal.starts_with('/') || normal == ".." || normal.starts_with("../")) return std::nullopt;
  if (normal.ends_with('/')) normal.pop_back();
  return normal == "." ? "" : normal;
}

Result<GitTree> GitTree::read(Git git, const std::string& revision) {
  const auto found =
      git.run({"rev-list", "--max-count=1", "--format=%an <%ae>%n%s", "--encoding=UTF-8",
               "--end-of-options", revision + "^{commit}", "--"});
  if (!found) return fail("cannot read '{}': {}", printable(revision), found.error().message);
  const auto lines = split(*found, '\n');  // "commit ID", the author, then any subject
  if (!lines[0].starts_with("commit ")) return fail("'{}' is not a commit", printable(revision));
  GitTree tree;
  tree.git_ = std::move(git);
  tree.commit_ = lines[0].substr(lines[0].find(' ') + 1);
  tree.author_ = lines.size() > 1 ? lines[1] : "";
  tree.subject_ = lines.size() > 2 ? lines[2] : "";
  if (auto listed = tree.list_entries(); !listed) return fail(listed.error());
  if (auto linked = tree.read_link_targets(); !linked) return fail(linked.error());
  return tree;
}

Result<void> GitTree::list_entries() {
  const auto listing = git_.run({"ls-tree", "-r", "-t", "-l", "-z", "--full-tree", commit_});
  if (!listing) return fail(listing.error());
  entries_[""] = {Kind::folder};
  for (const std::string_view line : split(*listing, '\0')) {
    const size_t tab = line.find('\t');
    const auto fields = split(line.substr(0, tab), ' ');  // mode, type, object, padded size
    if (fields.size() < 4) continue;
    const auto size = static_cast<size_t>(parse_integer(fields.back()).value_or(0));
    entries_.emplace(line.substr(tab + 1), Entry{kind_of(fields[0]), std::string(fields[2]), size});
  }
  return {};
}

Result<void> GitTree::read_link_targets() {
  std::vector<Entry*> links;
  for (auto& [path, entry] : entries_) {
    if (entry.kind == Kind::link && entry.size <= max_link_bytes) links.push_back(&entry);
  }
  auto targets = contents(links);
  if (!targets) return fail(targets.error());
  for (size_t i = 0; i < links.size(); ++i) links[i]->target = std::move((*targets)[i]);
  return {};
}

const GitTree::Entry* GitTree::find(const std::string& path) const {
  return find_in(entries_, path);
}

std::vector<std::string> GitTree::children(const std::string& folder) const {
  const std::string prefix = folder.empty() ? "" : folder + "/";
  std::vector<std::string> paths;
  for (auto next = entries_.upper_bound(prefix);
       next != entries_.end() && next->first.starts_with(prefix); ++next) {
    if (next->first.find('/', prefix.size()) == std::string::npos) paths.push_back(next->first);
  }
  return paths;
}

GitTree::Resolved GitTree::resolve(std::string_view path) const {
  using End = Resolved::End;
  if (path.starts_with('/')) return {End::outside};
  std::vector<std::string_view> names = split(path, '/');  // the names still to follow, in reverse
  std::ranges::reverse(names);
  std::filesystem::path at;
  const Entry* entry = find(at);
  for (int links = 0; !names.empty() && entry->kind != Kind::submodule;) {
    const std::string_view name = names.back();
    names.pop_back();
    if (entry->kind != Kind::folder) return {End::missing};
    if (name.empty() || name == ".") continue;
    if (name == ".." && at.empty()) return {End::outside};
    at = name == ".." ? at.parent_path() : at / name;
    entry = find(at);
    if (!entry) return {End::missing};
    if (entry->kind != Kind::link) continue;
    if (entry->target.empty()) return {End::missing};
    if (entry->target.starts_with('/')) return {End::outside};
    if (++links > max_links_in_path) return {End::loop};
    std::ranges::reverse_copy(split(entry->target, '/'), std::back_inserter(names));
    at = at.parent_path();
    entry = find(at);
    if (!entry) return {End::missing};
  }
  return {End::found, at, entry};
}

Result<std::vector<std::string>> GitTree::contents(std::span<const Entry* const> files) const {
  std::vector<std::string> texts;
  if (files.empty()) return texts;
  std::string wanted;
  for (const Entry* file : files) wanted += file->object + "\n";
  const auto batch = git_.run({"cat-file", "--batch", "--buffer"}, std::move(wanted));
  if (!batch) return fail(batch.error());
  std::string_view rest = *batch;
  for (const Entry* file : files) {
    const std::string header = fmt::format("{} blob {}\n", file->object, file->size);
    if (!rest.starts_with(header) || rest.size() <= header.size() + file->size)
      return fail("git cannot read the object {}", file->object);
    texts.emplace_back(rest.substr(header.size(), file->size));
    rest.remove_prefix(header.size() + file->size + 1);
  }
  return texts;
}

}  // namespace topickeeper
