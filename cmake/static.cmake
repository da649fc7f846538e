# Links the program with no shared library. scripts/release prepares the libraries.

# mimalloc's static library has another name.
add_library(mimalloc ALIAS mimalloc-static)

add_library(static_runtime OBJECT packaging/static_runtime.cpp)
target_link_libraries(topickeeper PRIVATE static_runtime)
target_link_options(topickeeper PRIVATE -static -s LINKER:--gc-sections LINKER:--wrap=dlopen
                    LINKER:-Map=topickeeper.map)

# The libraries need each other in an order that their CMake and pkg-config files do not give.
target_link_options(topickeeper PRIVATE LINKER:--start-group)
string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -Wl,--end-group")

# Cyrus SASL lists the password databases of a server, which a client never opens.
foreach(database ldapdb sasldb sql)
  target_link_options(topickeeper PRIVATE LINKER:--defsym=${database}_auxprop_plug_init=0)
endforeach()
