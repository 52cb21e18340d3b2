# All headers in one translation unit. Two libraries that define the same name would link without complaint and
# share each other's code; here they fail to compile.
set(patterns lib adapters firmware_sim tools)
list(TRANSFORM patterns REPLACE "(.+)" ${PROJECT_SOURCE_DIR}/\\1/*.hpp)
file(GLOB_RECURSE includes CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
list(TRANSFORM includes REPLACE "(.+)" "#include \"\\1\"\n")
list(JOIN includes "" text)
file(CONFIGURE OUTPUT headers.cpp CONTENT "${text}")

find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(tomlplusplus REQUIRED)
add_library(kinetrace_all_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
target_link_libraries(kinetrace_all_headers PRIVATE kinetrace::json kinetrace::zmq tomlplusplus::tomlplusplus Eigen3::Eigen)
target_compile_options(kinetrace_all_headers PRIVATE -O0)
set_target_properties(kinetrace_all_headers PROPERTIES UNITY_BUILD OFF)
