find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(tl-expected REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(CLI11 REQUIRED)

# The ZooKeeper C client ships neither a CMake nor a pkg-config file.
find_library(ZOOKEEPER_LIBRARY zookeeper_mt REQUIRED)
add_library(zookeeper INTERFACE)
target_link_libraries(zookeeper INTERFACE ${ZOOKEEPER_LIBRARY} Threads::Threads)
target_compile_definitions(zookeeper INTERFACE THREADED)
