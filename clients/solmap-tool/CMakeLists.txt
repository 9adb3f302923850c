add_executable(solmap-tool
  compile.cpp contest.cpp diff.cpp emit.cpp list.cpp main.cpp outline.cpp precompile.cpp
  rewrite.cpp selection.cpp show.cpp space.cpp tune.cpp validate.cpp verify.cpp)
target_link_libraries(solmap-tool
  PRIVATE solfft_command_line solfft_solution_map solfft_specification solfft_tuner)
