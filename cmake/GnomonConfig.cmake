# find_package(Gnomon) gives Gnomon::Metal, Gnomon::Render, Gnomon::Scene and gnomon_add_metallib().
include(${CMAKE_CURRENT_LIST_DIR}/GnomonTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/GnomonMetallib.cmake)
