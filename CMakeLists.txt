cmake_minimum_required(VERSION 3.22)
project(topickeeper VERSION 0.1.0 LANGUAGES CXX)

option(TOPICKEEPER_TESTS "Build the unit tests and benchmarks" OFF)
option(TOPICKEEPER_WERROR "Treat compiler warnings as errors" OFF)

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

include(cmake/libraries.cmake)

# One target per folder. USES lists the folders that it may include; HIDES lists libraries that
# stay out of its headers. A unity build makes it one translation unit, and one more for each
# sub-folder in APART.
function(add_room name)
  cmake_parse_arguments(ROOM "" "" "USES;HIDES;APART" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
  foreach(folder ${ROOM_APART})
    set(inside ${sources})
    list(FILTER inside INCLUDE REGEX "/${name}/${folder}/")
    set_source_files_properties(${inside} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ROOM_USES} PRIVATE ${ROOM_HIDES})
endfunction()

add_room(base USES fmt::fmt tl::expected HIDES PkgConfig::RE2 Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(base SYSTEM PRIVATE ${CURL_INCLUDE_DIRS}) # See base/net/libcurl.h.
add_room(cluster USES base HIDES nlohmann_json::nlohmann_json)
add_room(spec USES base cluster HIDES yaml-cpp nlohmann_json::nlohmann_json)
add_room(planner USES base cluster spec HIDES nlohmann_json::nlohmann_json)
add_room(report USES base cluster spec planner HIDES nlohmann_json::nlohmann_json)
add_room(integrations USES base cluster spec planner report HIDES nlohmann_json::nlohmann_json)
add_room(reconciler USES base cluster spec planner report integrations APART serve
  HIDES PkgConfig::httplib prometheus-cpp::core spdlog::spdlog OpenSSL::Crypto
        nlohmann_json::nlohmann_json)
add_room(zk USES base cluster HIDES zookeeper nlohmann_json::nlohmann_json)
add_room(kafka USES base cluster
  HIDES OpenSSL::SSL sasl2 PkgConfig::rdkafka PkgConfig::compression nlohmann_json::nlohmann_json)
add_room(cli USES base cluster spec planner report reconciler zk kafka HIDES CLI11::CLI11)
target_compile_definitions(cli PRIVATE TOPICKEEPER_VERSION="${PROJECT_VERSION}")

add_executable(topickeeper cli/main.cpp)
target_link_libraries(topickeeper PRIVATE cli)
# Planning is mostly small allocations. The sanitizers bring allocators of their own.
target_link_libraries(topickeeper PRIVATE $<$<CONFIG:Release>:mimalloc>)

if(TOPICKEEPER_TESTS)
  include(cmake/tests.cmake)
endif()

include(cmake/packaging.cmake)
