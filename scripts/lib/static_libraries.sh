# shellcheck shell=bash
# Builds static libraries from Debian's sources, where Debian has none or one that does not fit.
# Runs in the build root. Needs common.sh, and PREFIX, CC, CXX, DEB_HOST_GNU_TYPE and
# DEB_HOST_GNU_CPU set.

# A library comes after those that it needs.
# shellcheck disable=SC2034  # Used by the scripts that source this file.
STATIC_SOURCES=(openssl krb5 curl libmicrohttpd fmtlib spdlog prometheus-cpp mimalloc)

install_with_cmake() {
  cmake -B static -G Ninja -DCMAKE_BUILD_TYPE=None -DBUILD_SHARED_LIBS=OFF \
    -DCMAKE_SYSTEM_NAME=Linux "-DCMAKE_SYSTEM_PROCESSOR=$DEB_HOST_GNU_CPU" \
    "-DCMAKE_PREFIX_PATH=$PREFIX" "-DCMAKE_INSTALL_PREFIX=$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib "$@"
  ninja -C static install
}

# Debian's build loads the legacy provider, which old PKCS12 stores need, from a shared library. It
# also reads the system's openssl.cnf, which may name more of those.
recipe_openssl() {
  ./Configure "linux-$DEB_HOST_GNU_CPU" "--prefix=$PREFIX" --libdir=lib --openssldir=/etc/ssl \
    no-shared no-module no-dso no-autoload-config no-apps no-docs no-tests no-cmp no-cms no-quic no-ts
  make build_libs
  make install_dev
}

# A weak reference does not pull a function out of a static libc, so locks would do nothing.
recipe_krb5() {
  local folder
  cd src || return
  CPPFLAGS="$CPPFLAGS -DNO_WEAK_PTHREADS" ./configure "--host=$DEB_HOST_GNU_TYPE" \
    "--prefix=$PREFIX" --sysconfdir=/etc --localstatedir=/var --enable-static --disable-shared \
    --with-keyutils --disable-nls --disable-pkinit --with-tls-impl=no --without-system-verto
  make install-mkdirs
  for folder in util/support util/et util/profile include lib/crypto lib/krb5 lib/gssapi; do
    make -C "$folder"
    make -C "$folder" install
  done
  # Debian's patches point the .pc files at folders that only its packaging makes.
  printf '%s\n' "Name: krb5" "Description: MIT Kerberos" "Version: 1" "Cflags: -I$PREFIX/include" \
    "Libs: -L$PREFIX/lib -lgssapi_krb5 -lkrb5 -lk5crypto -lcom_err -lkrb5support -lkeyutils -lresolv" |
    tee "$PREFIX/lib/pkgconfig/krb5-gssapi.pc" >"$PREFIX/lib/pkgconfig/krb5.pc"
}

# Debian's build needs LDAP, SSH and GnuTLS. This one trusts the certificates that OpenSSL does.
recipe_curl() {
  install_with_cmake -DHTTP_ONLY=ON -DCURL_USE_OPENSSL=ON -DCURL_DISABLE_OPENSSL_AUTO_LOAD_CONFIG=ON \
    -DCURL_CA_BUNDLE=none -DCURL_CA_PATH=none -DCURL_CA_FALLBACK=ON \
    -DCURL_{USE_LIBPSL,USE_LIBSSH2,BROTLI,ZLIB,ZSTD}=OFF -DUSE_{LIBIDN2,NGHTTP2,LIBRTMP}=OFF \
    -DBUILD_{CURL_EXE,EXAMPLES,LIBCURL_DOCS,MISC_DOCS,TESTING}=OFF -DENABLE_CURL_MANUAL=OFF
}

# Debian's build needs GnuTLS.
recipe_libmicrohttpd() {
  ./configure "--host=$DEB_HOST_GNU_TYPE" "--prefix=$PREFIX" \
    --disable-{shared,https,dauth,curl,doc,examples,tools}
  make install
}

recipe_fmtlib() { install_with_cmake -DFMT_{DOC,TEST}=OFF; }

recipe_spdlog() { install_with_cmake -DSPDLOG_FMT_EXTERNAL=ON -DSPDLOG_BUILD_EXAMPLE=OFF; }

recipe_prometheus-cpp() {
  install_with_cmake -DENABLE_{PULL,PUSH,COMPRESSION,TESTING}=OFF -DUSE_THIRDPARTY_LIBRARIES=OFF
}

# By default it uses instructions that older processors lack.
recipe_mimalloc() {
  install_with_cmake -DCMAKE_BUILD_TYPE=Release -DMI_BUILD_{SHARED,OBJECT,TESTS}=OFF \
    -DMI_OPT_ARCH=OFF -DMI_INSTALL_TOPLEVEL=ON
}

source_version() { apt-cache showsrc --only-source "$1" | sed -n 's/^Version: //p' | sort -V | tail -n 1; }

# Does nothing unless Debian's source or our recipe has changed. Leaves the version and the licence
# in $PREFIX/sources/NAME.
build_static_library() {
  local name=$1 built=$PREFIX/sources/$1 work=/tmp/$1 version recipe
  version=$(source_version "$name")
  recipe="$version $CPPFLAGS $CFLAGS $(declare -f "recipe_$name")"
  [[ ! -f $built/recipe || $(<"$built/recipe") != "$recipe" ]] || return 0
  step "Building $name $version"
  rm -rf "$work" "$built"
  mkdir -p "$work" "$built"
  logged "$work/log" fetch_and_build "$name" "$version" "$work"
  cp "$work"/*/debian/copyright "$built"
  echo "$version" >"$built/version"
  echo "$recipe" >"$built/recipe"
  rm -rf "$work"
}

fetch_and_build() {
  cd "$3" || return
  apt-get source --only-source "$1=$2"
  cd ./*/ || return
  "recipe_$1"
}
