cmake_minimum_required(VERSION 3.22)
project(topickeeper VERSION 0.1.0 LANGUAGES CXX)

option(TOPICKEEPER_TESTS "Build the unit tests and benchmarks" OFF)
option(TOPICKEEPER_WERROR "Treat compiler warnings as errors" OFF)
option(TOPICKEEPER_STATIC "Link the program statically, as scripts/release does" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wnon-virtual-dtor -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # When optimising, g++ 12 reports both inside the standard library for sound code.
  add_compile_options(-Wno-maybe-uninitialized -Wno-restrict)
endif()
if(TOPICKEEPER_WERROR)
  add_compile_options(-Werror)
endif()

if(TOPICKEEPER_STATIC)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
endif()
include(cmake/libraries.cmake)

# Makes a folder one library, named reconciler_daemon for reconciler/daemon. USES lists the folders
# that it may include, which scripts/lint checks. LIBRARIES must stay out of its headers.
function(add_folder folder)
  cmake_parse_arguments(FOLDER "" "" "USES;LIBRARIES" ${ARGN})
  string(REPLACE "/" "_" name ${folder})
  string(REPLACE "/" "_" uses "${FOLDER_USES}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC fmt::fmt tl::expected ${uses} PRIVATE ${FOLDER_LIBRARIES})
endfunction()

set(json nlohmann_json::nlohmann_json)

add_folder(base LIBRARIES PkgConfig::RE2 Threads::Threads CURL::libcurl OpenSSL::SSL utfcpp)
add_folder(cluster USES base LIBRARIES ${json})
add_folder(zk USES base cluster LIBRARIES zookeeper OpenSSL::SSL ${json})
add_folder(kafka USES base cluster
  LIBRARIES OpenSSL::SSL sasl2 PkgConfig::gssapi PkgConfig::rdkafka PkgConfig::compression utfcpp
            ${json})
add_folder(spec USES base cluster LIBRARIES yaml-cpp utfcpp ${json})
add_folder(planner USES base cluster spec LIBRARIES ${json})
add_folder(report USES base cluster spec planner LIBRARIES utfcpp ${json})
add_folder(integrations USES base cluster report LIBRARIES ${json})

add_folder(reconciler/writes USES base cluster planner)
add_folder(reconciler/reassignment USES base cluster planner reconciler/writes)
add_folder(reconciler/executor
  USES base cluster planner report reconciler/writes reconciler/reassignment)
add_folder(reconciler/source USES base cluster spec)
add_folder(reconciler/daemon
  USES base cluster spec planner report reconciler/executor reconciler/source)
add_folder(reconciler/server USES base cluster planner report integrations reconciler/daemon
  LIBRARIES PkgConfig::microhttpd prometheus-cpp::core spdlog::spdlog OpenSSL::Crypto ${json})

add_folder(cli
  USES base cluster zk kafka spec planner report integrations
       reconciler/executor reconciler/source reconciler/daemon reconciler/server
  LIBRARIES CLI11::CLI11)
target_compile_definitions(cli PRIVATE TOPICKEEPER_VERSION="${PROJECT_VERSION}")

# Embeds the template of the manual page as a string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cli/commands/manual.1.in)
file(READ cli/commands/manual.1.in manual)
file(CONFIGURE OUTPUT generated/manual_template.h @ONLY CONTENT [[
#pragma once
#include <string_view>
inline constexpr std::string_view manual_template = R"roff(@manual@)roff";
]])
target_include_directories(cli PRIVATE ${PROJECT_BINARY_DIR}/generated)

add_executable(topickeeper cli/main.cpp)
target_link_libraries(topickeeper PRIVATE cli)
# Planning is mostly small allocations. The sanitizers bring allocators of their own.
set(allocator $<$<CONFIG:Release>:mimalloc>)
target_link_libraries(topickeeper PRIVATE ${allocator})

if(TOPICKEEPER_STATIC)
  include(cmake/static.cmake)
endif()

if(TOPICKEEPER_TESTS)
  include(cmake/tests.cmake)
endif()

include(cmake/packaging.cmake)
