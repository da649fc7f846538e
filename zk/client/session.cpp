#include "zk/client/session.h"

#include <algorithm>
#include <thread>

#include <netdb.h>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "zk/wire/diagnosis.h"

namespace topickeeper::zk {
namespace {

constexpr Duration first_diagnosis_after = std::chrono::seconds(1);
constexpr Duration diagnosis_interval = std::chrono::seconds(3);
constexpr Duration pause_after_failed_login = std::chrono::milliseconds(200);

bool resolves(const std::string& host) {
  addrinfo* found = nullptr;
  if (::getaddrinfo(host.c_str(), nullptr, nullptr, &found) != 0) return false;
  ::freeaddrinfo(found);
  return true;
}

}  // namespace

Result<SessionHandle> start_session(const ConnectOptions& options, Duration timeout,
                                    watcher_fn on_event, void* context) {
  // The C client gives up on all servers if one name does not resolve.
  std::vector<std::string> servers;
  for (const auto& [host, port] : options.address.servers) {
    if (resolves(host)) servers.push_back(fmt::format("{}:{}", host, port));
  }
  if (servers.empty()) {
    return fail(ErrorCode::unavailable,
                "cannot reach ZooKeeper at {}: the host name does not resolve",
                options.address.text);
  }
  static std::once_flag quiet;
  std::call_once(quiet, [] { zoo_set_debug_level(static_cast<ZooLogLevel>(0)); });
  auto handle = open_handle(join(servers, ","), options, timeout, on_event, context);
  // By default the C client resolves every host name again for each request.
  if (handle) zoo_set_servers_resolution_delay(handle->get(), 1000);
  return handle;
}

RawAcl::RawAcl(const Acl& acl) {
  for (const auto& [permissions, scheme, id] : acl) {
    entries_.push_back(
        {permissions, {const_cast<char*>(scheme.c_str()), const_cast<char*>(id.c_str())}});
  }
  vector_ = {count_of(entries_), entries_.data()};
}

bool is_connection_error(int code) {
  return code == ZCONNECTIONLOSS || code == ZOPERATIONTIMEOUT || code == ZSESSIONEXPIRED ||
         code == ZINVALIDSTATE || code == ZCLOSING || code == ZSESSIONMOVED ||
         code == ZTHROTTLEDOP || code == bad_reply_code;
}

bool has_ended(zhandle_t* handle) {
  const int state = zoo_state(handle);
  return state == ZOO_EXPIRED_SESSION_STATE || state == ZOO_AUTH_FAILED_STATE;
}

void Session::on_event(zhandle_t* /*handle*/, int /*type*/, int /*state*/, const char* /*path*/,
                       void* context) {
  auto* session = static_cast<Session*>(context);
  const std::lock_guard lock(session->mutex_);
  session->changed_.notify_all();
}

Result<zhandle_t*> Session::connect(Instant deadline) {
  // The C client divides this timeout among the servers. The cap keeps one silent server from using
  // up all of our own timeout.
  const auto timeout =
      std::clamp<Duration>(options_.timeout, std::chrono::seconds(1), std::chrono::seconds(10));
  Instant next_diagnosis = Clock::now() + std::min(first_diagnosis_after, options_.timeout / 2);
  std::optional<Error> cause;
  while (true) {
    if (handle_ && (has_ended(handle_.get()) || (is_outdated(handle_, options_) && is_idle())))
      handle_.reset();
    if (!handle_) {
      auto started = start_session(options_, timeout, on_event, this);
      if (!started) return fail(started.error());
      handle_ = std::move(*started);
    }
    wait_for_state(std::min(next_diagnosis, deadline));
    if (is_connected()) return handle_.get();
    if (Clock::now() >= deadline) break;
    const bool login_failed = zoo_state(handle_.get()) == ZOO_AUTH_FAILED_STATE;
    if (login_failed || Clock::now() >= next_diagnosis) {
      auto found =
          wire::diagnose(options_, [&] { return !is_connected() && Clock::now() < deadline; });
      if (found && !found->is_retriable()) return fail(*found);
      // An error with no hint, such as a refused connection, adds nothing to the one below.
      if (found && !found->hint.empty()) cause = std::move(found);
      next_diagnosis = Clock::now() + diagnosis_interval;
    }
    if (login_failed) std::this_thread::sleep_for(pause_after_failed_login);
  }
  if (cause) return fail(*cause);
  return fail(Error{fmt::format("cannot reach ZooKeeper at {} within {}", options_.address.text,
                                exact_duration(options_.timeout.count())),
                    "check the address, and that most of the ensemble's servers are up",
                    ErrorCode::timed_out});
}

bool Session::is_idle() {
  const std::lock_guard lock(mutex_);
  return in_flight_ == 0;
}

void Session::wait_for_state(Instant deadline) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, deadline, [&] { return is_connected() || has_ended(handle_.get()); });
}

void Session::request_started() {
  const std::lock_guard lock(mutex_);
  ++in_flight_;
}

void Session::request_completed() {
  const std::lock_guard lock(mutex_);
  if (--in_flight_ == 0) changed_.notify_all();
}

void Session::wait_for_requests() {
  std::unique_lock lock(mutex_);
  const auto all_completed = [&] { return in_flight_ == 0; };
  while (!all_completed()) {
    const size_t before = in_flight_;
    if (changed_.wait_for(lock, options_.timeout, all_completed) || in_flight_ < before) continue;
    lock.unlock();
    handle_.reset();
    lock.lock();
    changed_.wait(lock, all_completed);
  }
}

}  // namespace topickeeper::zk
