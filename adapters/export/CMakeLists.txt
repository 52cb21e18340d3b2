kinetrace_library(export PUBLIC kinetrace::session
                  PRIVATE kinetrace::json kinetrace::layout kinetrace::report nlohmann_json::nlohmann_json)
