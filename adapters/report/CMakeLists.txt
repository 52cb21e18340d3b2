# The page is bundled into one generated .cpp file. Its packages go into the build folder, not the checkout.
find_program(KINETRACE_NODE NAMES node nodejs REQUIRED)
find_program(KINETRACE_NPM npm REQUIRED)

set(page ${CMAKE_CURRENT_SOURCE_DIR}/page)
set(manifests ${page}/package.json ${page}/package-lock.json)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS page/src/*)

add_custom_command(OUTPUT packages.stamp
                   COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
                   COMMAND ${KINETRACE_NPM} ci --omit=dev --prefer-offline --ignore-scripts --no-audit --no-fund
                           --loglevel=error
                   COMMAND ${CMAKE_COMMAND} -E touch packages.stamp
                   DEPENDS ${manifests}
                   COMMENT "Installing the page's packages")
add_custom_command(OUTPUT page.cpp
                   COMMAND ${KINETRACE_NODE} ${page}/bundle.mjs page.cpp
                   DEPENDS packages.stamp ${page}/bundle.mjs ${page_sources}
                   COMMENT "Bundling the page")

kinetrace_library(report PUBLIC kinetrace::common PRIVATE kinetrace::json nlohmann_json::nlohmann_json)
target_sources(kinetrace_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
