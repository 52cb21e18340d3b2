# The engine on a bare Cortex-M7. This is a project of its own: cmake -S firmware_sim/cortex_m7 -B FOLDER
cmake_minimum_required(VERSION 3.22)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_CXX_COMPILER arm-none-eabi-g++)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(kinetrace_cortex_m7 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
find_path(EIGEN_HEADERS Eigen/Core PATHS /usr/include/eigen3 REQUIRED)
find_path(BOOST_HEADERS boost/circular_buffer.hpp PATHS /usr/include REQUIRED)

set(processor -mcpu=cortex-m7 -mthumb -mfpu=fpv5-d16 -mfloat-abi=hard)
# Boost lies beside the host's C library, so its folder must come after the compiler's own.
add_compile_options(${processor} -O2 -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-math-errno
                    -ffunction-sections -fdata-sections -Wall -Wno-psabi "SHELL:-idirafter ${BOOST_HEADERS}")
add_compile_definitions(NDEBUG)
include_directories(${root} ${root}/lib/include)
include_directories(SYSTEM ${EIGEN_HEADERS})

# The linker drops what step does not reach, such as refine.
file(GLOB kernel_sources CONFIGURE_DEPENDS ${root}/lib/kernels/*.cpp)
add_library(kernels STATIC ${kernel_sources})
set(folders core state network maxent design engine)
list(TRANSFORM folders REPLACE "(.+)" ${root}/lib/\\1/*.cpp)
file(GLOB engine_sources CONFIGURE_DEPENDS ${folders})
list(FILTER engine_sources EXCLUDE REGEX "design/(contrasts|draw_planner|own_options|suggest)")
add_library(engine STATIC ${engine_sources})

# Without the C++ runtime library and _sbrk, code that reached new, throw or malloc would not link.
add_executable(example example.cpp board.cpp)
target_link_libraries(example PRIVATE engine kernels m c gcc)
target_link_options(example PRIVATE ${processor} -nostdlib -Wl,--gc-sections -T ${PROJECT_SOURCE_DIR}/board.ld)
set_target_properties(example PROPERTIES SUFFIX .elf LINK_DEPENDS ${PROJECT_SOURCE_DIR}/board.ld)

enable_testing()
add_test(NAME finds_the_cascade
         COMMAND qemu-system-arm -machine mps2-an500 -nodefaults -nic none -display none -semihosting
                 -kernel $<TARGET_FILE:example>)
add_test(NAME has_no_heap
         COMMAND sh -c "symbols=$(${CMAKE_NM} example.elf) && ! echo \"$symbols\" | grep -E 'alloc_r|_sbrk|_Znwj|__cxa_throw'")
set_tests_properties(finds_the_cascade PROPERTIES TIMEOUT 120)
