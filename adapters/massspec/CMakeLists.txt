find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(ZLIB REQUIRED)

kinetrace_library(massspec PUBLIC kinetrace::layout PRIVATE OpenSSL::Crypto ZLIB::ZLIB)
