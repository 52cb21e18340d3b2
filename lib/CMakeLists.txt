find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(Boost 1.71 REQUIRED CONFIG)

add_subdirectory(kernels)
kinetrace_library(engine FOLDERS core state network response effects kinases model kinetics refine belief predict maxent design engine
                  PUBLIC kinetrace::kernels Boost::headers PRIVATE Eigen3::Eigen)
# Position-independent code would otherwise inline none of its own functions, nor any square root.
target_compile_options(kinetrace_engine PRIVATE -fno-semantic-interposition -fno-math-errno)
kinetrace_library(prepare FOLDERS run prepare PUBLIC kinetrace::engine)
kinetrace_library(latent FOLDERS latent PUBLIC kinetrace::engine PRIVATE Eigen3::Eigen)
kinetrace_library(pathway FOLDERS pathway PUBLIC kinetrace::engine PRIVATE Eigen3::Eigen)
