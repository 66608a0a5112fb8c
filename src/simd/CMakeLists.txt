add_library(gnomon-simd INTERFACE)
target_include_directories(gnomon-simd INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_options(gnomon-simd INTERFACE -Wno-psabi)
install(TARGETS gnomon-simd EXPORT GnomonTargets)
