# `cmake --install` installs the program and its licence. `cpack` makes a Debian package, which adds
# the systemd service.
include(GNUInstallDirs)

install(TARGETS topickeeper COMPONENT program)
install(FILES LICENSE TYPE DOC RENAME copyright COMPONENT program)
install(FILES docs/deploying.md TYPE DOC COMPONENT program)

# These name /usr/bin and /etc, so they are right only in the package.
install(FILES packaging/topickeeper.service DESTINATION lib/systemd/system
        COMPONENT service EXCLUDE_FROM_ALL)
install(FILES packaging/topickeeper.env DESTINATION /etc/default RENAME topickeeper
        COMPONENT service EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/package)
set(CPACK_PACKAGE_CONTACT "The topickeeper project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Keeps Kafka topics equal to YAML")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Plans and applies topic manifests, or runs as a daemon that follows git\nand corrects drift.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libcurl and the mechanisms of Cyrus SASL are loaded at run time, where shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, git, libcurl4, libsasl2-modules")
# ssh needs a passwd entry, which libnss-systemd gives the service's dynamic user.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libnss-systemd, openssh-client")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/conffiles)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
