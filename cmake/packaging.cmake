# What users of the library link, what `cmake --install` copies, and the .deb.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/kinetrace)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/kinetrace)

add_library(kinetrace_embedded INTERFACE)
add_library(kinetrace::kinetrace ALIAS kinetrace_embedded)
set_target_properties(kinetrace_embedded PROPERTIES EXPORT_NAME kinetrace)
target_link_libraries(kinetrace_embedded INTERFACE kinetrace::engine kinetrace::prepare)
target_include_directories(kinetrace_embedded INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib/include>)

install(TARGETS kinetrace_embedded kinetrace_engine kinetrace_kernels kinetrace_prepare kinetrace_latent
        kinetrace_pathway EXPORT kinetrace INCLUDES DESTINATION ${headers})
if(TARGET kinetrace_kernels_v3)
  install(TARGETS kinetrace_kernels_v3 LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/glibc-hwcaps/x86-64-v3)
endif()
install(DIRECTORY lib DESTINATION ${headers} FILES_MATCHING PATTERN *.hpp REGEX "/lib/include$" EXCLUDE)
install(FILES lib/include/kinetrace.hpp DESTINATION ${headers})

install(EXPORT kinetrace NAMESPACE kinetrace:: FILE kinetrace-targets.cmake DESTINATION ${package})
write_basic_package_version_file(kinetrace-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/kinetrace-config.cmake ${PROJECT_BINARY_DIR}/kinetrace-config-version.cmake
        DESTINATION ${package})

if(NOT KINETRACE_PROGRAM)
  return()
endif()

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(kinetrace PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
install(TARGETS kinetrace)
install(FILES schemas/kinetrace.fbs DESTINATION ${CMAKE_INSTALL_DATADIR}/kinetrace)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Kinetrace developers")
  set(CPACK_PACKAGE_DESCRIPTION
      "Takes each time point of a kinetic run as it comes, shows which species drives
which and how sure that is, and says which perturbation would teach the most.
This package has the kinetrace command and the C++ library.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libeigen3-dev, libboost-dev")
  include(CPack)
endif()
