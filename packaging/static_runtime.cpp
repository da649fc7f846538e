// What the static program needs to run on any Linux. Only scripts/release links this in.

#include <cstdlib>
#include <initializer_list>

#include <nss.h>
#include <unistd.h>

// A shared library would bring the system's libc into a process that has its own, and crash it.
// Kerberos loads those that /etc/gss names, and carries on without them.
extern "C" void* __wrap_dlopen(const char* /*file*/, int /*flags*/) { return nullptr; }

namespace {

// Every other source that nsswitch.conf can name is a shared library too.
[[gnu::constructor]] void use_built_in_name_lookup() {
  __nss_configure_lookup("hosts", "files dns");
  for (const char* database : {"passwd", "group", "services", "protocols"})
    __nss_configure_lookup(database, "files");
}

// OpenSSL knows only one place. libcurl and librdkafka take their trusted roots from it.
[[gnu::constructor]] void find_certificate_authorities() {
  for (const char* bundle : {
           "/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Alpine, Arch
           "/etc/pki/tls/certs/ca-bundle.crt",                   // Red Hat, Amazon Linux
           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora
           "/etc/ssl/ca-bundle.pem",                             // SUSE
       }) {
    if (::access(bundle, R_OK) == 0) ::setenv("SSL_CERT_FILE", bundle, /*overwrite=*/0);
  }
}

}  // namespace
