# Each .cpp file is the program bench_NAME, which a script beside it runs next to its peers.
add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE kinetrace::cli kinetrace::zmq kinetrace::firmware_sim kinetrace::latent
                                              kinetrace::pathway kinetrace::open)
  kinetrace_warnings(bench_${name})
  add_dependencies(benchmarks bench_${name})
endforeach()
