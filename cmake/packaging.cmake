# `cmake --install` installs the program with its manual page, completions, documents and licence.
# `cpack` makes a Debian package, which adds the systemd service.
include(GNUInstallDirs)

# The program writes these from its own table of commands.
set(generated ${PROJECT_BINARY_DIR}/share)
file(MAKE_DIRECTORY ${generated})
add_custom_command(TARGET topickeeper POST_BUILD
  COMMAND topickeeper manual > topickeeper.1
  COMMAND gzip --best --no-name --force topickeeper.1
  COMMAND topickeeper completion bash > topickeeper
  COMMAND topickeeper completion zsh > _topickeeper
  COMMAND topickeeper completion fish > topickeeper.fish
  BYPRODUCTS share/topickeeper.1.gz share/topickeeper share/_topickeeper share/topickeeper.fish
  WORKING_DIRECTORY ${generated})

install(TARGETS topickeeper COMPONENT program)
install(FILES LICENSE TYPE DOC RENAME copyright COMPONENT program)
install(DIRECTORY docs/ TYPE DOC COMPONENT program)
install(FILES ${generated}/topickeeper.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1
        COMPONENT program)
install(FILES ${generated}/topickeeper
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT program)
install(FILES ${generated}/topickeeper.fish
        DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d COMPONENT program)

# Debian's zsh reads site-functions under /usr/local, but vendor-completions under /usr.
install(FILES ${generated}/_topickeeper DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions
        COMPONENT unpackaged)
install(FILES ${generated}/_topickeeper DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions
        COMPONENT debian EXCLUDE_FROM_ALL)

# These name /usr/bin and /etc, so they are right only in the package.
install(FILES packaging/topickeeper.service DESTINATION lib/systemd/system
        COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES packaging/topickeeper.env DESTINATION /etc/default RENAME topickeeper
        COMPONENT debian EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/package)
set(CPACK_PACKAGE_CONTACT "The topickeeper project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Keeps Kafka topics equal to YAML")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL program debian)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Plans and applies topic manifests, or runs as a daemon that follows git\nand corrects drift.")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, git")
if(TOPICKEEPER_STATIC)
  # scripts/release writes this from the linker's map.
  install(FILES ${PROJECT_BINARY_DIR}/licenses.txt TYPE DOC COMPONENT program)
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # The mechanisms of Cyrus SASL are loaded at run time, where shlibdeps cannot see them.
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libsasl2-modules, libsasl2-modules-gssapi-mit")
endif()
# ssh needs a passwd entry, which libnss-systemd gives the service's dynamic user.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libnss-systemd, openssh-client")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/conffiles)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
