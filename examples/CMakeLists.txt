add_subdirectory(http)
add_subdirectory(crawler)
add_subdirectory(ports)
add_subdirectory(service)
