#include "base/os/process.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/os/file_descriptor.h"
#include "base/units.h"

namespace topickeeper {
namespace {

constexpr size_t max_stderr_bytes = 65536;

struct Channel {
  FileDescriptor parent{};
  FileDescriptor child{};
};

// This is a socket, because writing to a pipe that the child has closed would raise SIGPIPE.
Channel input_channel() {
  std::array ends = {-1, -1};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return {};
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

Channel output_channel() {
  std::array ends = {-1, -1};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

std::vector<std::string> environment_with(const EnvironmentChanges& changes) {
  std::vector<std::string> entries;
  for (char** next = environ; *next; ++next) {
    const std::string entry = *next;
    if (!changes.contains(entry.substr(0, entry.find('=')))) entries.push_back(entry);
  }
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

std::vector<char*> null_terminated(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

void read_some(FileDescriptor& from, std::string& into) {
  std::array<char, 65536> buffer;
  const ssize_t got = ::read(from.get(), buffer.data(), buffer.size());
  if (got > 0) into.append(buffer.data(), static_cast<size_t>(got));
  if (got == 0 || (got < 0 && errno != EINTR)) from.close();
}

// Starts a program in a session of its own, on these three descriptors and no others.
Result<pid_t> spawn(const std::vector<std::string>& arguments,
                    const std::vector<std::string>& environment, std::array<int, 3> streams) {
  const auto cannot_run = [&](int failure) {
    return fail("cannot run {}: {}", arguments.front(), std::generic_category().message(failure));
  };
  if (std::ranges::min(streams) < 0) return cannot_run(EMFILE);
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, streams[0], STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&files, streams[1], STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&files, streams[2], STDERR_FILENO);
  // Libraries open sockets without close-on-exec, and the child would keep those connected.
  ::posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t id = 0;
  const int failure =
      ::posix_spawnp(&id, arguments.front().c_str(), &files, &attributes,
                     null_terminated(arguments).data(), null_terminated(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  if (failure != 0) return cannot_run(failure);
  return id;
}

// Returns the exit code, or 128 plus the signal.
int wait_for_exit(pid_t id) {
  int status = -1;
  while (::waitpid(id, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

// A shell that kills a process group if this process dies, even of SIGKILL. PR_SET_PDEATHSIG would
// end only git, and leave the ssh or git-remote-https that is the one that hangs.
class OrphanKiller {
 public:
  OrphanKiller() = default;
  OrphanKiller(const OrphanKiller&) = delete;
  OrphanKiller& operator=(const OrphanKiller&) = delete;
  ~OrphanKiller() { cancel(); }

  Result<void> start() {
    // The second read returns when the kernel closes our end of the channel.
    const char* script = R"(read -r group || exit; read -r _; kill -s KILL -- "-$group")";
    const FileDescriptor end = std::move(channel_.child);
    return spawn({"/bin/sh", "-c", script}, {}, {end.get(), end.get(), end.get()})
        .map([&](pid_t id) { id_ = id; });
  }

  void watch(pid_t group) const {
    const std::string line = fmt::format("{}\n", group);
    ::send(channel_.parent.get(), line.data(), line.size(), MSG_NOSIGNAL);
  }

  void cancel() {
    if (id_ <= 0) return;
    ::kill(id_, SIGKILL);
    wait_for_exit(std::exchange(id_, 0));
  }

 private:
  Channel channel_ = input_channel();
  pid_t id_ = 0;
};

class Child {
 public:
  explicit Child(const ProcessRequest& request) : request_(request), unsent_(request.input) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Killing by id is safe, because the id cannot be reused until the child has been waited for.
  ~Child() {
    if (id_ <= 0) return;
    ::kill(-id_, SIGKILL);
    wait();
  }

  Result<void> start() {
    if (auto started = orphan_killer_.start(); !started) return started;
    const auto id = spawn(request_.arguments, environment_with(request_.environment),
                          {input_.child.get(), output_.child.get(), errors_.child.get()});
    if (!id) return fail(id.error());
    id_ = *id;
    orphan_killer_.watch(id_);
    for (Channel* channel : {&input_, &output_, &errors_}) channel->child.close();
    return {};
  }

  Result<ProcessResult> finish() {
    const Instant deadline = Clock::now() + request_.timeout;
    while (true) {
      // Wait for the child to exit, and not for its pipes to close. A process that it left running,
      // such as a shared SSH connection, may hold them open.
      const bool exited = has_exited();
      const bool pipes_open = output_.parent.is_open() || errors_.parent.is_open();
      const int poll_ms = pipes_open ? 20 : 1;
      if (!transfer(exited ? 0 : poll_ms) && exited) break;
      if (result_.output.size() > request_.output_limit) {
        return fail("{} printed more than the limit of {}", program(),
                    exact_size(static_cast<int64_t>(request_.output_limit)));
      }
      if (request_.stop.stop_requested()) return fail("{} was cancelled", program());
      if (Clock::now() >= deadline) {
        return fail(ErrorCode::timed_out, "{} did not finish within {}", program(),
                    exact_duration(request_.timeout.count()));
      }
    }
    result_.status = wait();
    return std::move(result_);
  }

 private:
  const std::string& program() const { return request_.arguments.front(); }

  bool has_exited() const {
    siginfo_t info{};
    return ::waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
  }

  int wait() {
    orphan_killer_.cancel();
    return wait_for_exit(std::exchange(id_, 0));
  }

  // Sends input and collects output. Returns false if no channel was ready in time.
  bool transfer(int wait_ms) {
    if (unsent_.empty()) input_.parent.close();
    std::array<pollfd, 3> ends = {{{input_.parent.get(), POLLOUT, 0},
                                   {output_.parent.get(), POLLIN, 0},
                                   {errors_.parent.get(), POLLIN, 0}}};
    if (::poll(ends.data(), ends.size(), wait_ms) == 0) return false;
    if (ends[0].revents) send_some();
    if (ends[1].revents) read_some(output_.parent, result_.output);
    if (ends[2].revents) read_some(errors_.parent, result_.errors);
    if (result_.errors.size() > max_stderr_bytes) result_.errors.resize(max_stderr_bytes);
    return true;
  }

  void send_some() {
    const ssize_t sent =
        ::send(input_.parent.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0) {
      unsent_.remove_prefix(static_cast<size_t>(sent));
    } else if (errno != EINTR && errno != EAGAIN) {
      unsent_ = {};
    }
  }

  const ProcessRequest& request_;
  std::string_view unsent_;
  Channel input_ = input_channel();
  Channel output_ = output_channel();
  Channel errors_ = output_channel();
  OrphanKiller orphan_killer_;
  pid_t id_ = 0;
  ProcessResult result_;
};

}  // namespace

Result<ProcessResult> run_process(const ProcessRequest& request) {
  if (request.arguments.empty()) return fail("no program to run");
  Child child(request);
  return child.start().and_then([&] { return child.finish(); });
}

}  // namespace topickeeper
