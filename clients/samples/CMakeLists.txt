add_executable(find-tone find_tone.c)
target_link_libraries(find-tone PRIVATE solfft::solfft m)
set_target_properties(find-tone PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(find-tone PRIVATE -Wpedantic)
