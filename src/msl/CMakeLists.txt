execute_process(COMMAND llvm-config-22 --prefix OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND llvm-config-22 --link-static --libfiles frontendopenmp frontendhlsl option profiledata
                        bitreader windowsdriver
                OUTPUT_VARIABLE llvm_libraries COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_libraries UNIX_COMMAND "${llvm_libraries}")
set(clang_libraries Frontend Options Parse Serialization Sema AnalysisLifetimeSafety Analysis ASTMatchers APINotes Edit AST
                    Lex Basic Support)
list(TRANSFORM clang_libraries REPLACE ".+" "${llvm}/lib/libclang\\0.a")

# The token rewriter needs no Clang, so tests and the fuzzer link it alone.
add_library(gnomon-msl-rewriter STATIC front/rewriter.cpp front/vocabulary.cpp)
target_link_libraries(gnomon-msl-rewriter PUBLIC fmt::fmt)

# These include Clang's syntax tree, and take half as long to build with less optimisation.
set(clang_sources
    ast/calls.cpp ast/checks.cpp ast/conditions.cpp ast/expressions.cpp ast/initialisers.cpp ast/library.cpp
    ast/lowering.cpp ast/program.cpp ast/signature.cpp ast/statements.cpp ast/types.cpp
    front/diagnostics.cpp front/hooks.cpp front/unit.cpp)
set_source_files_properties(${clang_sources} PROPERTIES COMPILE_OPTIONS -O1)

add_executable(gnomon-msl ${clang_sources}
  command_line.cpp main.cpp reflection.cpp
  lower/buffer.cpp lower/builtins.cpp lower/interface.cpp lower/intrinsics.cpp lower/memory.cpp lower/object.cpp
  lower/operators.cpp lower/resource.cpp lower/textures.cpp lower/value.cpp
  spirv/builder.cpp spirv/fold.cpp spirv/prune.cpp spirv/write.cpp)
add_executable(Gnomon::Compiler ALIAS gnomon-msl)
target_include_directories(gnomon-msl SYSTEM PRIVATE ${llvm}/include)
target_link_libraries(gnomon-msl PRIVATE gnomon-metallib gnomon-msl-rewriter ${clang_libraries} ${llvm_libraries}
                      z zstd tinfo)
# Clang's headers must match its libraries, which have no assertions. A fixed address spares start-up the relocations.
file(RELATIVE_PATH lib_from_bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_compile_definitions(gnomon-msl PRIVATE NDEBUG)
target_compile_options(gnomon-msl PRIVATE -Wno-missing-field-initializers)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS
  "GNOMON_VERSION=\"${PROJECT_VERSION}\";GNOMON_STANDARD_LIBRARY=\"${lib_from_bin}/gnomon/metal_stdlib.pch\"")
target_link_options(gnomon-msl PRIVATE -no-pie LINKER:--gc-sections)

file(STRINGS front/hooks.cpp hooks REGEX "^GNOMON_HOOK")
list(TRANSFORM hooks REPLACE "^[^\"]*\"([^\"]*)\".*" "LINKER:--wrap=\\1")
target_link_options(gnomon-msl PRIVATE ${hooks})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS front/hooks.cpp)

set(standard_library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/gnomon/metal_stdlib.pch)
file(GLOB_RECURSE headers stdlib/*)
set_target_properties(gnomon-msl PROPERTIES EXPORT_NAME Compiler LINK_DEPENDS "${headers}")
add_custom_command(TARGET gnomon-msl POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/gnomon
  COMMAND gnomon-msl --precompile metal_stdlib -o ${standard_library}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/stdlib
  BYPRODUCTS ${standard_library} VERBATIM)

install(TARGETS gnomon-msl EXPORT GnomonTargets)
install(FILES ${standard_library} DESTINATION ${CMAKE_INSTALL_LIBDIR}/gnomon)
include(${PROJECT_SOURCE_DIR}/cmake/GnomonMetallib.cmake)
