/* TLS and SASL for ZooKeeper's C client, with credentials that the application holds.
 *
 * The client's own zookeeper_init_ssl does not check the server's host name, trusts the system's
 * authorities besides the given one, and reads the private key from a file. It also cannot be
 * combined with zookeeper_init_sasl. */
#pragma once

#include <openssl/types.h>
#include <zookeeper/zookeeper.h>

#ifdef __cplusplus
extern "C" {
#endif

enum zoo_sasl_result { ZOO_SASL_RESPOND, ZOO_SASL_DONE, ZOO_SASL_ERROR };

/* The functions run on the client's I/O thread, for each new connection. */
struct zoo_security {
  void* context;
  /* Null without TLS. The client takes the object, and makes the handshake. If this returns null,
   * the client tries the next server. The program must ignore SIGPIPE. */
  SSL* (*new_tls)(void* context, const struct sockaddr* server);
  /* Null without SASL. A null `challenge` begins a login. The response must stay valid until the
   * next call. An error ends the session, in ZOO_AUTH_FAILED_STATE. */
  enum zoo_sasl_result (*sasl_step)(void* context, const struct sockaddr* server,
                                    const struct buffer* challenge, struct buffer* response);
};

/* Like zookeeper_init2. `security` must outlive the handle. */
zhandle_t* zookeeper_init_secure(const char* hosts, watcher_fn watcher, int timeout, void* context,
                                 log_callback_fn log, const struct zoo_security* security);

#ifdef __cplusplus
}
#endif
