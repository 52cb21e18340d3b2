kinetrace_tests(session kinetrace::session kinetrace::export kinetrace::json kinetrace::firmware_sim)
